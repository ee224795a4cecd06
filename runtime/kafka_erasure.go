package runtime

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	kafkalog "github.com/memrt/memrt/runtime/internal/log/kafka"
)

// maxOvertakes bounds how often a write is made again because another daemon's came first.
const maxOvertakes = 10

// errOvertaken never comes from a local log, whose one writer holds a lock instead.
var errOvertaken = kafkalog.ErrOvertaken

// basis returns a tenant's head, for appendOn. Unlike a read, it fails where that might be stale.
func (s *Store) basis(ctx context.Context, tenant string) (uint64, error) {
	if l := s.kafkaLog(); l != nil {
		return l.CurrentHead(ctx, tenant)
	}
	return s.log.Head(ctx, tenant)
}

// appendOn appends a batch that was made from a tenant's events up to an offset, or fails with errOvertaken.
func (s *Store) appendOn(ctx context.Context, tenant string, basis uint64, batch []event.Event) ([]event.Ack, error) {
	if l := s.kafkaLog(); l != nil {
		return l.AppendOn(ctx, tenant, basis, batch)
	}
	return s.log.Append(ctx, tenant, batch)
}

// untilFirst repeats a write while other daemons overtake it.
func untilFirst[T any](write func() (T, error)) (result T, err error) {
	for range maxOvertakes {
		if result, err = write(); !errors.Is(err, errOvertaken) {
			return result, err
		}
	}
	return result, fail(ErrUnavailable, "other daemons changed the same events %d times in a row: try again, through the daemon that owns the tenant", maxOvertakes)
}

// discardRefused erases what a topic has of a tenant's refused writes. A local log never stores them.
func (s *Store) discardRefused(ctx context.Context, tenant string) error {
	if l := s.kafkaLog(); l != nil {
		return l.Discard(ctx, tenant)
	}
	return nil
}
