package appender

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/internal/parts"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

type heldRecord struct {
	record
	stored bool
}

func (a *Appender) add(ctx context.Context, next record) error {
	if next.err != nil {
		return next.err
	}
	if a.outcome.Done < a.Skip {
		a.outcome.Done, a.outcome.DoneLine = a.outcome.Done+1, next.line
		return nil
	}
	// An id that is filled in later counts towards the batch too.
	const idBytes = 64
	bytes := next.event.Size() + idBytes
	if len(a.held) == event.MaxBatchEvents || a.heldBytes+bytes > event.MaxBatchBytes {
		if err := a.flush(ctx); err != nil {
			return err
		}
	}
	a.held, a.heldBytes = append(a.held, heldRecord{record: next}), a.heldBytes+bytes
	return nil
}

func (a *Appender) flush(ctx context.Context) (err error) {
	for _, batch := range a.split() {
		if err = parts.Store(batch, func(part []*heldRecord) error { return a.store(ctx, part) }); err != nil {
			break
		}
	}
	for len(a.held) > 0 && a.held[0].stored {
		a.outcome.Later--
		a.outcome.Done++
		a.outcome.DoneLine, a.held = a.held[0].line, a.held[1:]
	}
	a.heldBytes, a.heldTicks = 0, 0
	return err
}

// split gives each tenant of the held events its own batches. Events with ids
// can be sent twice, so they are gathered into one batch a tenant. Others keep
// their order, so that a failure leaves just the start of the input stored.
func (a *Appender) split() (batches [][]*heldRecord) {
	gather := !slices.ContainsFunc(a.held, func(r heldRecord) bool { return r.event.ID == "" })
	open := map[string]int{}
	for i := range a.held {
		tenant := cmp.Or(a.Tenant, a.held[i].event.TenantID, event.DefaultTenant)
		at, ok := open[tenant]
		if !ok || !gather && at != len(batches)-1 {
			at, open[tenant], batches = len(batches), len(batches), append(batches, nil)
		}
		batches[at] = append(batches[at], &a.held[i])
	}
	return batches
}

func (a *Appender) store(ctx context.Context, batch []*heldRecord) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	events := make([]event.Event, len(batch))
	for i, r := range batch {
		events[i] = r.event
	}
	// Ctrl-C waits for the verdict, or nobody would know what was stored.
	appended, err := a.Memory.Append(context.WithoutCancel(ctx), a.Tenant, events...)
	var refusal *event.Error
	switch {
	case errors.As(err, &refusal):
		refused := batch[min(refusal.Index, len(batch)-1)]
		err = &event.LineError{Line: refused.line, Err: refusal}
		if needsItsStore(&refused.event) {
			return fmt.Errorf("%w\n%s", err, copyAdvice)
		}
		return err
	case errors.Is(err, runtime.ErrInvalid), errors.Is(err, runtime.ErrTooLarge), errors.Is(err, runtime.ErrConflict):
		return err
	case err != nil:
		for _, r := range batch {
			a.outcome.DoubtLines = append(a.outcome.DoubtLines, r.line)
		}
		return err
	}
	for _, r := range batch {
		r.stored = true
	}
	a.outcome.Later += len(batch)
	a.outcome.Total.Appended += appended.Appended
	a.outcome.Total.Duplicates += appended.Duplicates
	a.outcome.Total.LastOffset = max(a.outcome.Total.LastOffset, appended.LastOffset)
	a.stored.Add(uint64(len(batch)))
	return nil
}

const copyAdvice = `This event was listed from a store. Append cannot carry approved records, or a correction whose target was forgotten or left out.
To copy a tenant whole, use 'memrt export FILE', and 'memrt import FILE' into an empty one.`

// needsItsStore reports whether a listed event rests on what append does not copy.
func needsItsStore(e *event.Event) bool {
	return e.Offset != 0 && (e.EntityID == event.RecordsEntity || e.Type == event.TypeMemoryCorrected || e.Type == event.TypeMemoryRetracted)
}
