package memories

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/plainjson"
)

const (
	// typeCall records a call that had an idempotency key. It is derived from the memories that the
	// call stored, so it is erased with any of them, and a late retry then finds its id forgotten.
	typeCall   = "memrt.memories.added"
	callEntity = "memrt:memories"
	callFormat = 1
)

// call is the payload of that event.
type call struct {
	Format int `json:"format"`
	// Turns counts those that were sent.
	Turns int `json:"turns"`
}

func (a *addition) callID() string {
	return fmt.Sprintf("%s:%.16x", callEntity, sha256.Sum256([]byte(a.request.IdempotencyKey)))
}

func (a *addition) newCall(ids []string) event.Event {
	return event.Event{
		ID: a.callID(), Type: typeCall, EntityID: callEntity,
		Payload: plainjson.Of(call{callFormat, len(a.turns)}), Metadata: plainjson.Of(map[string]any{event.DerivedFrom: ids}),
	}
}

// earlierTry returns what a call with the same key has stored. It refuses a key that was used for other messages.
func (a *addition) earlierTry(ctx context.Context) (ids []string, found bool, _ error) {
	if a.request.IdempotencyKey == "" {
		return nil, false, nil
	}
	e, err := a.Log.ByID(ctx, a.request.Tenant, a.callID())
	switch {
	case errors.Is(err, log.ErrForgotten):
		return []string{}, true, nil
	case errors.Is(err, fault.ErrNotFound):
		return nil, false, nil
	case err != nil:
		return nil, false, err
	}
	var earlier call
	if err := log.Decode(&e, &earlier, callFormat); err != nil {
		return nil, false, err
	}
	sent := map[digest]bool{}
	for i := range a.turns {
		sent[digestOf(&a.turns[i])] = true
	}
	ids, same := erasure.Sources(&e), earlier.Turns == len(a.turns)
	view := access.View(ctx, a.Log, a.request.Tenant)
	for i := 0; same && i < len(ids); i++ {
		stored, err := view.ByID(ctx, ids[i])
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, false, err
		}
		same = errors.Is(err, log.ErrForgotten) || sent[digestOf(&stored)] && (a.request.SessionID == "" || stored.EntityID == a.entity)
	}
	if !same {
		return nil, false, fault.Conflict("idempotency_key was used for other messages: give each call a new one, and the same only to its retries")
	}
	return ids, true, nil
}
