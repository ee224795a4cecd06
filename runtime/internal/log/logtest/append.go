package logtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

func testEmpty(f *fixture) {
	ctx, id := f.Context(), f.log.ID()
	f.equal("acks of an empty batch", len(f.append()), 0)
	f.acrossReopen(func() {
		f.equal("ID", f.log.ID(), id)
		f.equal("Head", must(f.log.Head(ctx, tenant))(f), uint64(0))
		f.equal("Count", must(f.log.Count(ctx, tenant, 0, 9))(f), uint64(0))
		f.equal("OffsetAt", must(f.log.OffsetAt(ctx, tenant, time.Now()))(f), uint64(0))
		f.equal("Tenants", len(must(f.log.Tenants(ctx))(f)), 0)
		f.equal("Read", f.ids(tenant), "")
		f.check(f.log.Sync(ctx))
		_, err := f.log.ByID(ctx, tenant, "a")
		f.is("ByID", err, log.ErrNotFound)
	})
	other := must(f.backend(f.T)())(f)
	defer other.Close()
	if other.ID() == id {
		f.Fatalf("two logs have the ID %q", id)
	}
}

func testRoundTrip(f *fixture) {
	in := expecting(note("a", "e"), 0)
	in.Payload, in.Metadata = []byte(`{"n":123456789012345678901234567890}`), []byte(`{"source":"é"}`)
	in.TenantID, in.Offset = "ignored", 999
	batch, before := []event.Event{in}, time.Now()
	ack := f.append(batch...)[0]
	f.equal("the caller's batch", batch[0], in)

	want := in
	want.TenantID, want.Offset, want.ExpectedOffset = tenant, ack.Offset, nil
	want.RecordedAt = must(f.log.ByID(f.Context(), tenant, "a"))(f).RecordedAt.UTC()
	want.Timestamp = want.RecordedAt
	if ack.Offset == 0 || ack.Duplicate || ack.ID != "a" || want.RecordedAt.Sub(before).Abs() > time.Hour {
		f.Fatalf("got %+v, recorded at %s", ack, want.RecordedAt)
	}
	want.Payload = slices.Clone(in.Payload)
	clear(in.Payload) // The caller may reuse its buffers.
	f.acrossReopen(func() {
		f.equal("Read", f.read(tenant, log.Filter{}), []event.Event{want})
	})
}

func testNames(f *fixture) {
	names := []string{
		"../../up", "a/b", "A/B", ".", "nul\x00\n", "人工智能", "\u00e9", "e\u0301", "*", "vt-firmware",
		strings.Repeat("n", event.MaxNameBytes), log.SystemTenant,
	}
	for _, name := range names {
		e := note("id", name)
		e.Type = name
		f.equal("a duplicate in another tenant", must(f.log.Append(f.Context(), name, []event.Event{e}))(f)[0].Duplicate, false)
		if name != "" {
			f.append(note(name, name))
		}
	}
	names[len(names)-1] = tenant
	f.acrossReopen(func() {
		f.equal("Tenants", must(f.log.Tenants(f.Context()))(f), slices.Sorted(slices.Values(names)))
		f.equal("the system tenant", f.ids(log.SystemTenant), "id")
		for _, name := range names[:len(names)-1] {
			f.equal("type", must(f.log.ByID(f.Context(), name, "id"))(f).Type, name)
			byID := must(f.log.ByID(f.Context(), tenant, name))(f)
			f.equal("entity", f.read(tenant, log.Filter{EntityID: name}), []event.Event{byID})
		}
	})
}

func testTimes(f *fixture) {
	times := []time.Time{
		time.Date(1, 1, 1, 0, 0, 0, 1, time.UTC),
		time.Date(1969, 12, 31, 23, 59, 59, 5, time.UTC),
		time.Date(2024, 2, 29, 1, 2, 3, 4, time.FixedZone("", 5*3600)),
		time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC),
	}
	for i, at := range times {
		e := note(fmt.Sprint(i), "e")
		e.Timestamp, e.RecordedAt = at, at
		f.append(e)
	}
	f.acrossReopen(func() {
		for _, at := range times {
			found := f.read(tenant, log.Filter{Since: at, Until: at})
			f.equal("events at "+at.String(), len(found), 1)
			f.equal("times", []time.Time{found[0].Timestamp, found[0].RecordedAt}, []time.Time{at.UTC(), at.UTC()})
		}
	})
}

func testTimeStepsBack(f *fixture) {
	ctx, noon := f.Context(), time.Date(2025, 6, 1, 12, 0, 0, 0, time.UTC)
	future := noon.AddDate(74, 0, 0)
	for i, step := range []struct{ given, want time.Time }{
		{noon, noon},
		{noon.Add(-time.Second), noon}, // Skew.
		{time.Unix(5, 0), noon},        // A clock that is not set.
		{future, future},
		{noon.Add(time.Hour), noon.Add(time.Hour)},
		{noon.Add(2 * time.Hour), noon.Add(2 * time.Hour)},
		{future, future},
	} {
		e := withText(note(fmt.Sprint(i), "e"), 600)
		e.RecordedAt = step.given
		f.append(e)
		f.equal("the time of "+e.ID, must(f.log.ByID(ctx, tenant, e.ID))(f).RecordedAt, step.want)
	}
	before := time.Now()
	f.append(note("now", "e"))
	after := time.Now()
	f.acrossReopen(func() {
		if e := must(f.log.ByID(ctx, tenant, "now"))(f); e.RecordedAt.Before(before) || e.Timestamp.After(after) {
			f.Fatalf("an event of %s is dated %s", before, e.RecordedAt)
		}
		for at, want := range map[time.Time]uint64{noon.Add(-1): 0, noon: 3, noon.Add(time.Hour): 5, noon.Add(3 * time.Hour): 6, after: 8, future: 8} {
			f.equal("OffsetAt "+at.String(), must(f.log.OffsetAt(ctx, tenant, at))(f), want)
		}
		f.equal("problems", len(must(f.log.Verify(ctx, nil))(f).Problems), 0)
	})
}

func testValidity(f *fixture) {
	dated := note("a", "e")
	dated.ValidTo = time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)
	both := dated
	both.ID, both.ValidFrom = "b", time.Date(1969, 1, 1, 0, 0, 0, 0, time.UTC)
	sent := []event.Event{dated, both, note("c", "e")}
	f.append(sent...)
	f.acrossReopen(func() {
		for i, e := range f.read(tenant, log.Filter{}) {
			f.equal("the dates of "+e.ID, []time.Time{e.ValidFrom, e.ValidTo}, []time.Time{sent[i].ValidFrom, sent[i].ValidTo})
		}
		f.equal("a retry", f.append(both)[0].Duplicate, true)
		f.refuses(event.ErrConflict, 0, "id", note("a", "e"))
	})
}

func testLargeEvent(f *fixture) {
	large := withText(note("large", "e"), 4<<20)
	f.append(large)
	f.append(note("small", "e"))
	f.acrossReopen(func() {
		f.equal("ids", f.ids(tenant), "large small")
		f.equal("payload", string(must(f.log.ByID(f.Context(), tenant, "large"))(f).Payload), string(large.Payload))
	})
}

func testBounds(f *fixture) {
	ok, long := note("ok", "e"), strings.Repeat("n", event.MaxNameBytes+1)
	f.refuses(event.ErrInvalid, 1, "id", ok, note("", "e"))
	f.refuses(event.ErrTooLarge, 1, "id", ok, note(long, "e"))
	f.refuses(event.ErrTooLarge, 0, "entity_id", note("a", long))
	f.refuses(event.ErrTooLarge, 0, "", withText(ok, event.MaxBytes))
	f.refuses(event.ErrTooLarge, 2, "", slices.Repeat([]event.Event{withText(ok, event.MaxBatchBytes/3)}, 3)...)
	f.refuses(event.ErrTooLarge, event.MaxBatchEvents, "", slices.Repeat([]event.Event{ok}, event.MaxBatchEvents+1)...)
	ok.Timestamp = time.Date(9999, 12, 31, 23, 0, 0, 0, time.FixedZone("", -2*3600))
	f.refuses(event.ErrInvalid, 0, "timestamp", ok)
}

func testDuplicates(f *fixture) {
	first := f.append(note("a", "e"), note("a", "e"), note("b", "e"))
	a := event.Ack{ID: "a", Offset: first[0].Offset, Duplicate: true}
	f.equal("a duplicate within the batch", first[1], a)
	respelt := note("a", "e")
	respelt.Payload = []byte(`{"b":2.0,"a":1}`)
	f.acrossReopen(func() {
		f.equal("other spelling", f.append(respelt), []event.Ack{a})
		f.equal("a retry with a stale offset", f.append(expecting(note("a", "e"), 0)), []event.Ack{a})
		f.equal("an event read back", f.append(must(f.log.ByID(f.Context(), tenant, "a"))(f)), []event.Ack{a})
	})
	f.equal("beside a fresh event", f.append(note("c", "e"), note("a", "e"))[1], a)
	f.equal("ids", f.ids(tenant), "a b c")
}

func testConflictingID(f *fixture) {
	f.append(note("a", "e"))
	f.acrossReopen(func() {
		for _, change := range []func(*event.Event){
			func(e *event.Event) { e.Type = "other" },
			func(e *event.Event) { e.EntityID = "other" },
			func(e *event.Event) { e.Payload = []byte(`{}`) },
			func(e *event.Event) { e.Metadata = []byte(`{"a":1}`) },
			func(e *event.Event) { e.Timestamp = time.Unix(1, 0) },
		} {
			e := note("a", "e")
			change(&e)
			f.refuses(event.ErrConflict, 1, "id", note("b", "e"), e)
		}
		f.refuses(event.ErrConflict, 1, "id", note("b", "e"), note("b", "other"))
	})
	f.equal("the id of a refused event is free", f.append(note("b", "third"))[0].Duplicate, false)
}

func testExpectedOffset(f *fixture) {
	const field = "expected_offset"
	a := f.append(expecting(note("a", "e"), 0))[0]
	b := f.append(expecting(note("b", "e"), a.Offset))[0]
	other := f.append(expecting(note("c", "other"), 0))[0]
	f.acrossReopen(func() {
		f.refuses(event.ErrConflict, 0, field, expecting(note("d", "e"), 0))
		f.refuses(event.ErrConflict, 1, field, note("x", "x"), expecting(note("d", "e"), b.Offset-1))
		f.refuses(event.ErrConflict, 1, field, note("x", "e"), expecting(note("d", "e"), b.Offset))
		f.refuses(event.ErrConflict, 1, field, expecting(note("x", "new"), 0), expecting(note("d", "new"), 0))
	})
	f.append(expecting(note("d", "e"), other.Offset), note("e", "e"))
	must(f.log.Append(f.Context(), "elsewhere", []event.Event{expecting(note("f", "e"), 0)}))(f)
	f.equal("ids", f.ids(tenant), "a b c d e")
}
