package projection

import (
	"context"
	"iter"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// A batch shuts queries out while it is applied, so it is kept short.
const (
	batchEvents = 256
	batchBytes  = 256 << 10
	// rowsBatchEvents is more, since a batch of rows also pays for a commit and for resetting a view.
	rowsBatchEvents = 1024
)

// readAheadEvents is the backlog past which the log is read and bound on another
// core while the plugin folds.
const readAheadEvents = 16 * batchEvents

// batch holds bound events on their way into a plugin.
type batch struct {
	entries []entry
	records []byte
	present []int
	record  bind.Record
	// met follows the manifest's reads, as far as this batch. The batches of one run share it.
	met []MetTypes
	// through is the offset up to which it covers the log.
	through uint64
}

// entry is one event of a type that the plugin declares.
type entry struct {
	offset                uint64
	id, eventType, entity string
	read                  *bind.Read
	// fits means that the event was bound. Its record and the fields that it has
	// lie at these spans of the batch. Any other entry's spans are empty.
	fits            bool
	record, present span
	// letter is set once the event is known to be a dead letter.
	letter *Letter
	// misfit is why it could not be bound.
	misfit *bind.Mismatch
	// clashes marks a misfit that a wildcard passes over, although it has the declared fields.
	clashes bool
}

type span struct{ start, end int }

func (e *entry) markDead(kind, field, reason string) { e.letter = e.describe(kind, field, reason) }

func (e *entry) describe(kind, field, reason string) *Letter {
	return &Letter{Offset: e.offset, EventID: e.id, EventType: e.eventType, Kind: kind, Field: field, Reason: reason}
}

// batches yields the log in (after, through] as batches, the last of which may be
// empty. A batch stays valid until the one after the next is asked for.
func (f *fold) batches(ctx context.Context, after, through uint64) iter.Seq2[*batch, error] {
	return f.batchesOf(ctx, f.engine.Log.Read(ctx, f.tenant, log.Filter{After: after, Through: through, Types: f.plugin.Patterns()}), through)
}

func (f *fold) batchesOf(ctx context.Context, events iter.Seq2[event.Event, error], through uint64) iter.Seq2[*batch, error] {
	met := f.metTypes()
	return func(yield func(*batch, error) bool) {
		b, spare := &batch{met: met}, &batch{met: met}
		for e, err := range events {
			full := false
			if err == nil {
				full, err = f.add(ctx, b, &e)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if full {
				b.through = e.Offset
				if !yield(b, nil) {
					return
				}
				b, spare = spare, b
				b.entries, b.records, b.present = b.entries[:0], b.records[:0], b.present[:0]
			}
		}
		b.through = through
		yield(b, nil)
	}
}

// recordsOf returns the records of consecutive entries, and how many there are.
func (b *batch) recordsOf(entries []entry) (records []byte, count int) {
	for i := range entries {
		if entries[i].fits {
			count++
		}
	}
	return b.records[entries[0].record.start:entries[len(entries)-1].record.end], count
}

// add binds an event into the batch, and reports whether the batch must end there.
func (f *fold) add(ctx context.Context, b *batch, e *event.Event) (full bool, err error) {
	read := f.plugin.Match(e.Type)
	if _, withheld := slices.BinarySearch(f.withheld, e.Offset); read == nil || withheld {
		return false, nil
	}
	if other, err := f.embedsOtherText(ctx, e); other || err != nil {
		return false, err
	}
	next := entry{offset: e.Offset, id: e.ID, eventType: e.Type, entity: e.EntityID, read: read}
	next.record.start, next.present.start = len(b.records), len(b.present)
	if _, skipped := slices.BinarySearch(f.skips, e.Offset); skipped {
		next.markDead(KindSkipped, "", "an operator skipped it")
	} else if err := f.bind(ctx, b, &next, e); err != nil {
		return false, err
	}
	next.record.end, next.present.end = len(b.records), len(b.present)
	b.entries = append(b.entries, next)
	return len(b.entries) >= f.batchEvents || len(b.records) >= batchBytes || next.letter != nil && f.halts(next.letter), nil
}

func (f *fold) bind(ctx context.Context, b *batch, next *entry, e *event.Event) (err error) {
	bound := Bindable(e)
	if next.read.NeedsText {
		if bound.Text, err = (texts{given: f.given, nodes: f.nodes}).of(ctx, f.engine.Log, f.tenant, e); err != nil {
			return err
		}
	}
	next.misfit = next.read.Bind(&b.record, &bound)
	if next.misfit == nil {
		next.fits = true
		b.records = append(b.records, b.record.Bytes()...)
		b.present = append(b.present, b.record.Present()...)
	} else {
		b.judgeMisfit(next, e.Payload)
	}
	if next.read.Watches() {
		b.met[next.read.Index] = b.met[next.read.Index].after(next)
	}
	return nil
}

// Bindable returns an event as the binder takes it, less its recall text.
func Bindable(e *event.Event) bind.Event {
	return bind.Event{
		ID: e.ID, Type: e.Type, EntityID: e.EntityID, Offset: e.Offset,
		Timestamp: e.Timestamp, RecordedAt: e.RecordedAt, Payload: e.Payload, Metadata: e.Metadata,
		Stamp: bind.Stamp{Standing: string(e.Stamp.Standing), Source: e.Stamp.Source, Writer: e.Stamp.Writer, Route: e.Stamp.Route},
	}
}
