package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// batcher cuts an input into atomic batches, and keeps account of what is stored.
type batcher struct {
	memory owner.Memory
	tenant string
	// skip counts the events that are still to be passed over.
	skip int

	held      []heldRecord
	heldBytes int
	heldTicks int

	// done counts the input's first events, all of which are stored or were
	// skipped. doneLine is where the last of them begins.
	done, doneLine int
	// doubt is a batch that failed with no verdict from the store.
	doubt    []*heldRecord
	total    runtime.Appended
	progress atomic.Uint64
}

type heldRecord struct {
	record
	stored bool
}

func (b *batcher) add(ctx context.Context, next record) error {
	if b.skip > 0 {
		b.skip, b.done, b.doneLine = b.skip-1, b.done+1, next.line
		return nil
	}
	// An id that is filled in later counts towards the batch too.
	const idBytes = 64
	bytes := next.event.Size() + idBytes
	if len(b.held) == event.MaxBatchEvents || b.heldBytes+bytes > event.MaxBatchBytes {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	b.held, b.heldBytes = append(b.held, heldRecord{record: next}), b.heldBytes+bytes
	return nil
}

func (b *batcher) finish(ctx context.Context) error {
	if b.skip > 0 {
		return fmt.Errorf("--skip %d is past the end of the input, which has %s", b.done+b.skip, count(b.done, "event"))
	}
	return b.flush(ctx)
}

func (b *batcher) flush(ctx context.Context) (err error) {
	for _, batch := range b.split() {
		if err = b.store(ctx, batch); err != nil {
			break
		}
	}
	for len(b.held) > 0 && b.held[0].stored {
		b.done, b.doneLine, b.held = b.done+1, b.held[0].line, b.held[1:]
	}
	b.heldBytes, b.heldTicks = 0, 0
	return err
}

// split gives each tenant of the held events its own batches. Events with ids
// can be sent twice, so they are gathered into one batch a tenant. Others keep
// their order, so that a failure leaves just the start of the input stored.
func (b *batcher) split() (batches [][]*heldRecord) {
	gather := !slices.ContainsFunc(b.held, func(r heldRecord) bool { return r.event.ID == "" })
	open := map[string]int{}
	for i := range b.held {
		tenant := cmp.Or(b.tenant, b.held[i].event.TenantID, event.DefaultTenant)
		at, ok := open[tenant]
		if !ok || !gather && at != len(batches)-1 {
			at, open[tenant], batches = len(batches), len(batches), append(batches, nil)
		}
		batches[at] = append(batches[at], &b.held[i])
	}
	return batches
}

func (b *batcher) store(ctx context.Context, batch []*heldRecord) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	events := make([]event.Event, len(batch))
	for i, r := range batch {
		events[i] = r.event
	}
	// Ctrl-C waits for the verdict, or nobody would know what was stored.
	appended, err := b.memory.Append(context.WithoutCancel(ctx), b.tenant, events...)
	var refusal *event.Error
	switch {
	case errors.As(err, &refusal):
		refused := batch[min(refusal.Index, len(batch)-1)]
		if err = (&event.LineError{Line: refused.line, Err: refusal}); needsItsStore(&refused.event) {
			return fmt.Errorf("%w\n%s", err, copyAdvice)
		}
		return err
	case errors.Is(err, runtime.ErrInvalid), errors.Is(err, runtime.ErrTooLarge), errors.Is(err, runtime.ErrConflict):
		return err
	case err != nil:
		b.doubt = batch
		return err
	}
	for _, r := range batch {
		r.stored = true
	}
	b.total.Appended += appended.Appended
	b.total.Duplicates += appended.Duplicates
	b.total.LastOffset = max(b.total.LastOffset, appended.LastOffset)
	b.progress.Add(uint64(len(batch)))
	return nil
}

const copyAdvice = `This event was listed from a store. Append cannot carry approved records, or a correction whose target was forgotten or left out.
To copy a tenant whole, use 'memrt export FILE', and 'memrt import FILE' into an empty one.`

// needsItsStore reports whether a listed event rests on what append does not copy.
func needsItsStore(e *event.Event) bool {
	return e.Offset != 0 && (e.EntityID == event.RecordsEntity || e.Type == event.TypeMemoryCorrected || e.Type == event.TypeMemoryRetracted)
}

// account says, after a failure, what is stored and how to go on.
func (b *batcher) account() string {
	stored := int(b.progress.Load())
	if stored == 0 && b.doubt == nil {
		return "Nothing was stored by this run."
	}
	var lines []string
	if b.done > 0 {
		lines = append(lines, fmt.Sprintf("Stored: the first %s, up to the one on line %d.", count(b.done, "event"), b.doneLine))
	}
	if later := len(slices.DeleteFunc(slices.Clone(b.held), func(r heldRecord) bool { return !r.stored })); later > 0 {
		lines = append(lines, fmt.Sprintf("Also stored: %s of other tenants, whose ids make a second try harmless.", count(later, "later event")))
	}
	if b.doubt != nil {
		lines = append(lines, fmt.Sprintf("In doubt: the %s from line %d to line %d, all stored or none. Those with ids are safe to send again; look for the others with 'memrt events --reverse'.",
			count(len(b.doubt), "event"), b.doubt[0].line, b.doubt[len(b.doubt)-1].line))
	}
	lines = append(lines, "Not stored: the rest.")
	if b.done > 0 {
		lines = append(lines, fmt.Sprintf("To resume without duplicates, append the same input with --skip %d.", b.done))
	}
	return strings.Join(lines, "\n")
}
