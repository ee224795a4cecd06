package runtime

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// unseenEvents counts an entity's events that are outside the caller's projects.
// The versions that the caller sends and is told leave them out.
func (s *Store) unseenEvents(ctx context.Context, tenant, entityID string) (unseen uint64, _ error) {
	if len(callerOf(ctx).Projects) == 0 {
		return 0, nil
	}
	view := s.view(ctx, tenant)
	for e, err := range s.log.Read(ctx, tenant, log.Filter{EntityID: entityID}) {
		if err != nil {
			return 0, err
		}
		seen, err := view.Sees(ctx, &e)
		if err != nil {
			return 0, err
		}
		if !seen && !log.IsStandIn(&e) {
			unseen++
		}
	}
	return unseen, nil
}

// entityVersion returns the version that the caller would have to expect.
func (s *Store) entityVersion(ctx context.Context, tenant, entityID string) (uint64, error) {
	version, err := s.log.Version(ctx, tenant, entityID)
	if err != nil {
		return 0, err
	}
	unseen, err := s.unseenEvents(ctx, tenant, entityID)
	return version - min(version, unseen), err
}

// widenVersions turns a batch's expected versions from the caller's into the log's.
func (s *Store) widenVersions(ctx context.Context, tenant string, batch []event.Event) (err error) {
	unseen := map[string]uint64{}
	for i := range batch {
		e := &batch[i]
		if e.ExpectedVersion == nil {
			continue
		}
		if _, counted := unseen[e.EntityID]; !counted {
			if unseen[e.EntityID], err = s.unseenEvents(ctx, tenant, e.EntityID); err != nil {
				return err
			}
		}
		e.ExpectedVersion = new(*e.ExpectedVersion + unseen[e.EntityID])
	}
	return nil
}

// answerVersions gives the outcome of an append in the versions that its writer sent.
func answerVersions(sent []event.Event, acks []event.Ack, err error) error {
	if refusal, ok := errors.AsType[*event.Error](err); ok && refusal.Versions != nil {
		e, judged := &sent[refusal.Index], *refusal.Versions
		if unseen := judged.Expected - *e.ExpectedVersion; unseen > 0 {
			return event.Versions{Expected: *e.ExpectedVersion, Current: judged.Current - min(judged.Current, unseen)}.Conflict(refusal.Index, e.EntityID)
		}
	}
	for i := range acks {
		if expected := sent[i].ExpectedVersion; expected != nil {
			acks[i].Version = *expected + 1
		}
	}
	return err
}
