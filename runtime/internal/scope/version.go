package scope

import (
	"context"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Unseen counts an entity's events that the view leaves out. The versions that its
// caller sends and is told leave them out too.
func (v *View) Unseen(ctx context.Context, entityID string) (uint64, error) {
	offsets, err := v.unseenOffsets(ctx, entityID)
	return uint64(len(offsets)), err
}

func (v *View) unseenOffsets(ctx context.Context, entityID string) (unseen []uint64, _ error) {
	if len(v.projects) == 0 {
		return nil, nil
	}
	for e, err := range v.log.Read(ctx, v.tenant, log.Filter{EntityID: entityID}) {
		if err != nil {
			return nil, err
		}
		seen, err := v.Sees(ctx, &e)
		if err != nil {
			return nil, err
		}
		if !seen && !log.IsStandIn(&e) {
			unseen = append(unseen, e.Offset)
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

// Versions returns the version that each stored event gave its entity, as the view's
// caller counts. An empty event has 0.
func (v *View) Versions(ctx context.Context, events []event.Event) ([]uint64, error) {
	places := map[string][]int{}
	for i := range events {
		if events[i].Offset != 0 {
			places[events[i].EntityID] = append(places[events[i].EntityID], i)
		}
	}
	all := make([]uint64, len(events))
	for entityID, own := range places {
		offsets := make([]uint64, len(own))
		for i, place := range own {
			offsets[i] = events[place].Offset
		}
		versions, err := v.log.VersionsAt(ctx, v.tenant, entityID, offsets)
		if err != nil {
			return nil, err
		}
		unseen, err := v.unseenOffsets(ctx, entityID)
		if err != nil {
			return nil, err
		}
		for i, place := range own {
			before, _ := slices.BinarySearch(unseen, offsets[i])
			all[place] = versions[i] - min(versions[i], uint64(before))
		}
	}
	return all, nil
}
