package runtime

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/log"
)

// again follows the id of an embedding that was erased while its source stayed,
// since a forgotten id is never stored twice.
const again = "+"

// beginTurn notes what had been erased before the embedder read any text.
func (s enriched) beginTurn(ctx context.Context, tenant string) error {
	lastReceipt, err := s.log.Purge(ctx, tenant)
	s.erasure.of(tenant).embedding.Store(lastReceipt)
	return err
}

func (s enriched) Has(ctx context.Context, tenant, id string) (bool, error) {
	_, stored, err := s.usableID(ctx, tenant, id)
	return stored, err
}

func (s enriched) usableID(ctx context.Context, tenant, id string) (usable string, stored bool, err error) {
	for ; ; id += again {
		switch _, err := s.log.ByID(ctx, tenant, id); {
		case errors.Is(err, log.ErrForgotten):
		case errors.Is(err, ErrNotFound):
			return id, false, nil
		default:
			return id, err == nil, err
		}
	}
}

// Append drops vectors that an erasure has overtaken. Those that are still
// wanted are missing at the next turn.
func (s enriched) Append(ctx context.Context, tenant string, derived []event.Event) error {
	t := s.erasure.of(tenant)
	t.planning.RLock()
	defer t.planning.RUnlock()
	lastReceipt, err := s.log.Purge(ctx, tenant)
	if err != nil {
		return err
	}
	if lastReceipt != t.embedding.Load() {
		return embedding.ErrOvertaken
	}
	if len(derived) == 0 {
		return nil
	}
	for i := 0; i < len(derived) && lastReceipt != 0; i++ {
		if derived[i].ID, _, err = s.usableID(ctx, tenant, derived[i].ID); err != nil {
			return err
		}
	}
	if _, err = s.appendOn(ctx, tenant, lastReceipt, derived); errors.Is(err, errOvertaken) {
		return embedding.ErrOvertaken
	} else if err == nil && s.follower != nil {
		s.follower.Notify(tenant)
	}
	return err
}
