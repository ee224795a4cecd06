package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/internal/parts"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// foreignFile is another system's file, whose events are appended as new ones.
type foreignFile struct {
	format   foreign.Format
	batches  []batch
	warnings []string
}

func readForeign(ctx context.Context, in io.Reader, format foreign.Format, into string) (Import, error) {
	converted, err := foreign.Convert(format, in)
	if err != nil {
		return nil, err
	}
	if err := redactRecords(ctx, &converted); err != nil {
		return nil, err
	}
	byTenant := map[string][]foreign.Record{}
	for _, r := range converted.Records {
		tenant := r.TenantID
		r.TenantID = ""
		byTenant[tenant] = append(byTenant[tenant], r)
	}
	if len(byTenant) > 1 && into != "" {
		return nil, tooManyTenants(len(byTenant))
	}
	f := foreignFile{format: format, warnings: converted.Warnings}
	for _, tenant := range slices.Sorted(maps.Keys(byTenant)) {
		f.batches = append(f.batches, cutBatches(cmp.Or(into, tenant), byTenant[tenant])...)
	}
	return f, nil
}

func (f foreignFile) Check(ctx context.Context, memory owner.Memory) (Total, error) {
	expected := Total{Warnings: f.warnings}
	for _, b := range f.batches {
		if f.format == foreign.MCPMemory {
			if err := b.keepStoredDates(ctx, memory); err != nil {
				return expected, err
			}
		}
		records := slices.Concat(b.targets, b.records)
		checked, err := memory.CheckAppend(ctx, runtime.CheckAppendRequest{Tenant: b.tenant, Events: eventsOf(records), Earlier: len(b.targets)})
		if err != nil {
			return expected, atRecord(err, records)
		}
		expected.add(checked)
	}
	return expected, nil
}

func (f foreignFile) Store(ctx context.Context, memory owner.Memory) (Total, error) {
	total := Total{Warnings: f.warnings}
	for _, b := range f.batches {
		err := parts.Store(eventsOf(b.records), func(part []event.Event) error {
			stored, err := memory.Append(ctx, b.tenant, part...)
			total.add(stored)
			return err
		})
		if err != nil {
			return total, atRecord(err, b.records)
		}
	}
	return total, nil
}

// redactRecords keeps the ids, so that a repeat is known whatever an earlier import redacted.
func redactRecords(ctx context.Context, converted *foreign.Converted) error {
	changed, firstLine := 0, 0
	for i := range converted.Records {
		r := &converted.Records[i]
		before := r.Event
		if err := cmp.Or(ctx.Err(), runtime.RedactImported(&r.Event)); err != nil {
			return &event.LineError{Line: r.Line, Err: err}
		}
		if !r.Repeats(&before) {
			changed, firstLine = changed+1, cmp.Or(firstLine, r.Line)
		}
	}
	if changed > 0 {
		converted.Warnings = append(converted.Warnings, fmt.Sprintf(
			"events with secrets in them: %d, such as on line %d. The new ones are stored without those", changed, firstLine))
	}
	return nil
}

// batch is one append.
type batch struct {
	tenant  string
	records []foreign.Record
	// targets are the events of earlier batches that these correct or retract.
	targets   []foreign.Record
	sizeBytes int
}

// keepStoredDates takes the dates off the events that the store has. Their ids do not depend
// on a date, which a file may gain or change, and with another date they would conflict.
func (b *batch) keepStoredDates(ctx context.Context, memory owner.Memory) error {
	states, err := b.states(ctx, memory)
	for i, state := range states {
		if state != runtime.HistoryNew {
			b.records[i].Timestamp = time.Time{}
		}
	}
	return err
}

// states says of each record whether the store has, or has had, its id.
func (b *batch) states(ctx context.Context, memory owner.Memory) ([]runtime.HistoryState, error) {
	request := runtime.CheckHistoryRequest{Tenant: b.tenant}
	for _, r := range b.records {
		request.Items = append(request.Items, runtime.HistoryItem{ID: r.ID})
	}
	checked, err := memory.CheckHistory(ctx, request)
	return checked.States, err
}

// cutBatches fills batches to half the limits, which leaves room for their targets.
func cutBatches(tenant string, records []foreign.Record) []batch {
	batches, start, places := []batch{{tenant: tenant}}, 0, make(map[string]int, len(records))
	for i, r := range records {
		sizeBytes := r.Size()
		target, corrects := places[supersededID(&r.Event)]
		if corrects {
			sizeBytes += records[target].Size()
		}
		b := &batches[len(batches)-1]
		if i > start && (i-start == event.MaxBatchEvents/2 || b.sizeBytes+sizeBytes > event.MaxBatchBytes/2) {
			batches, start = append(batches, batch{tenant: tenant}), i
			b = &batches[len(batches)-1]
		}
		if corrects && target < start {
			b.targets = append(b.targets, records[target])
		}
		b.records, b.sizeBytes, places[r.ID] = records[start:i+1], b.sizeBytes+sizeBytes, i
	}
	return batches
}

func supersededID(e *event.Event) string {
	var payload event.MemoryRetracted
	if e.Type == event.TypeMemoryCorrected || e.Type == event.TypeMemoryRetracted {
		_ = json.Unmarshal(e.Payload, &payload) // Admission says what is wrong with it.
	}
	return payload.Supersedes
}

// atRecord names the line of a refused event, and its id, since a file may be one line.
func atRecord(err error, records []foreign.Record) error {
	if refusal, ok := errors.AsType[*event.Error](err); ok {
		r := records[min(refusal.Index, len(records)-1)]
		return fmt.Errorf("line %d, event %.80q: %w", r.Line, r.ID, refusal)
	}
	return err
}

func eventsOf(records []foreign.Record) (events []event.Event) {
	for _, r := range records {
		events = append(events, r.Event)
	}
	return events
}
