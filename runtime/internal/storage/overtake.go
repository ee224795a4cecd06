package storage

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	kafkalog "github.com/memrt/memrt/runtime/internal/log/kafka"
)

// maxOvertakes bounds how often a write is made again because another daemon's came first.
const maxOvertakes = 10

// ErrOvertaken never comes from a local log, whose one writer holds a lock instead.
var ErrOvertaken = kafkalog.ErrOvertaken

// Basis returns a tenant's head, for AppendOn. Unlike a read, it fails where that might be stale.
func (l *Log) Basis(ctx context.Context, tenant string) (uint64, error) {
	if l.topic != nil {
		return l.topic.CurrentHead(ctx, tenant)
	}
	return l.Head(ctx, tenant)
}

// AppendOn appends a batch that was made from a tenant's events up to an offset, or fails with ErrOvertaken.
func (l *Log) AppendOn(ctx context.Context, tenant string, basis uint64, batch []event.Event) ([]event.Ack, error) {
	if l.topic != nil {
		return l.topic.AppendOn(ctx, tenant, basis, batch)
	}
	return l.Append(ctx, tenant, batch)
}

// UntilFirst repeats a write while other daemons overtake it.
func UntilFirst[T any](write func() (T, error)) (result T, err error) {
	for range maxOvertakes {
		if result, err = write(); !errors.Is(err, ErrOvertaken) {
			return result, err
		}
	}
	return result, fault.Unavailable("other daemons changed the same events %d times in a row: try again, through the daemon that owns the tenant", maxOvertakes)
}

// DiscardRefused erases what a topic has of a tenant's refused writes. A local log never stores them.
func (l *Log) DiscardRefused(ctx context.Context, tenant string) error {
	if l.topic != nil {
		return l.topic.Discard(ctx, tenant)
	}
	return nil
}
