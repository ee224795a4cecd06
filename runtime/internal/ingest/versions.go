package ingest

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
)

// widenVersions turns a batch's expected versions from the caller's into the log's.
func (s *Service) widenVersions(ctx context.Context, tenant string, batch []event.Event) (err error) {
	unseen := map[string]uint64{}
	for i := range batch {
		e := &batch[i]
		if e.ExpectedVersion == nil {
			continue
		}
		if _, counted := unseen[e.EntityID]; !counted {
			if unseen[e.EntityID], err = access.View(ctx, s.Log, tenant).Unseen(ctx, e.EntityID); err != nil {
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
