package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// importForeign appends another system's file, once the store has passed all of it.
func (a *app) importForeign(ctx context.Context, file *os.File, format foreign.Format, dryRun bool) (imported, error) {
	converted, err := interruptible(ctx, func() (foreign.Converted, error) { return foreign.Convert(format, fromStart(file)) })
	if err != nil {
		return imported{}, nothingImported(err)
	}
	if err := redactRecords(ctx, &converted); err != nil {
		return imported{}, nothingImported(err)
	}
	batches, err := a.foreignBatches(converted.Records)
	if err != nil {
		return imported{}, nothingImported(err)
	}
	expected := imported{Warnings: converted.Warnings}
	for _, b := range batches {
		request := runtime.CheckAppendRequest{Tenant: b.tenant, Events: eventsOf(b.targets, b.records), Earlier: len(b.targets)}
		checked, err := call(ctx, a, owner.Memory.CheckAppend, request)
		if err != nil {
			return imported{}, nothingImported(atRecord(err, slices.Concat(b.targets, b.records)))
		}
		expected.add(checked)
	}
	if dryRun {
		return expected, nil
	}
	memory, err := a.memory(ctx)
	if err != nil {
		return imported{}, err
	}
	total := imported{Warnings: converted.Warnings}
	for _, b := range batches {
		stored, err := memory.Append(ctx, b.tenant, eventsOf(b.records)...)
		if err != nil {
			return total, total.cutShort(atRecord(err, b.records))
		}
		total.add(stored)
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

// foreignBatch is one append.
type foreignBatch struct {
	tenant  string
	records []foreign.Record
	// targets are the events of earlier batches that these correct or retract.
	targets   []foreign.Record
	sizeBytes int
}

func (a *app) foreignBatches(records []foreign.Record) (batches []foreignBatch, err error) {
	byTenant := map[string][]foreign.Record{}
	for _, r := range records {
		tenant := r.TenantID
		r.TenantID = ""
		byTenant[tenant] = append(byTenant[tenant], r)
	}
	if len(byTenant) > 1 && a.tenant != "" {
		return nil, tooManyTenants(len(byTenant))
	}
	for _, tenant := range slices.Sorted(maps.Keys(byTenant)) {
		batches = append(batches, cutBatches(cmp.Or(a.tenant, tenant), byTenant[tenant])...)
	}
	return batches, nil
}

// cutBatches fills batches to half the limits, which leaves room for their targets.
func cutBatches(tenant string, records []foreign.Record) []foreignBatch {
	batches, start, places := []foreignBatch{{tenant: tenant}}, 0, make(map[string]int, len(records))
	for i, r := range records {
		sizeBytes := r.Size()
		target, corrects := places[supersededID(&r.Event)]
		if corrects {
			sizeBytes += records[target].Size()
		}
		b := &batches[len(batches)-1]
		if i > start && (i-start == event.MaxBatchEvents/2 || b.sizeBytes+sizeBytes > event.MaxBatchBytes/2) {
			batches, start = append(batches, foreignBatch{tenant: tenant}), i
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

func eventsOf(lists ...[]foreign.Record) (events []event.Event) {
	for _, records := range lists {
		for _, r := range records {
			events = append(events, r.Event)
		}
	}
	return events
}

// atRecord names the line of a refused event, and its id, since a file may be one line.
func atRecord(err error, records []foreign.Record) error {
	if refusal, ok := errors.AsType[*event.Error](err); ok {
		r := records[min(refusal.Index, len(records)-1)]
		return fmt.Errorf("line %d, event %.80q: %w", r.Line, r.ID, refusal)
	}
	return err
}
