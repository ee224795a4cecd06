package scope

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/log"
)

// Unseen counts an entity's events that the view leaves out. The versions that its
// caller sends and is told leave them out too.
func (v *View) Unseen(ctx context.Context, entityID string) (unseen uint64, _ error) {
	if len(v.projects) == 0 {
		return 0, nil
	}
	for e, err := range v.log.Read(ctx, v.tenant, log.Filter{EntityID: entityID}) {
		if err != nil {
			return 0, err
		}
		seen, err := v.Sees(ctx, &e)
		if err != nil {
			return 0, err
		}
		if !seen && !log.IsStandIn(&e) {
			unseen++
		}
	}
	return unseen, nil
}

// Version returns the version of an entity that the view's caller would have to expect.
func (v *View) Version(ctx context.Context, entityID string) (uint64, error) {
	version, err := v.log.Version(ctx, v.tenant, entityID)
	if err != nil {
		return 0, err
	}
	unseen, err := v.Unseen(ctx, entityID)
	return version - min(version, unseen), err
}
