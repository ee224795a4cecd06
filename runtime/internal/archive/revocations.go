package archive

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/revoked"
)

// applyRevocations ends those of a log's tokens that the receipts or this machine know to be revoked.
func applyRevocations(ctx context.Context, l log.Log, receipts []event.Event) error {
	given := map[string][]event.Event{}
	for _, e := range receipts {
		if access.IsRevocation(&e) {
			given[e.EntityID] = append(given[e.EntityID], e)
		}
	}
	for made, err := range l.Read(ctx, log.SystemTenant, log.Filter{Types: []string{access.TypeTokenCreated}}) {
		if err != nil {
			return err
		}
		revocations := given[made.EntityID]
		if kept, err := revoked.Of(made.EntityID); err != nil {
			return err
		} else if kept != nil {
			revocations = append(revocations, *kept)
		}
		for i := range revocations {
			revocations[i].Offset = 0 // One that the log has already is a duplicate.
		}
		if _, err := l.Append(ctx, log.SystemTenant, revocations); err != nil {
			return err
		}
	}
	return nil
}
