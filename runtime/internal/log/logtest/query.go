package logtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/sdk/abi"
)

var (
	modelTenants = []string{tenant, "other", log.SystemTenant}
	modelTypes   = []string{"a.x", "a.y", "b.x", "b", "memrt.skip"}
	patterns     = []string{"a.x", "a.*", "b*", "b", "*", "memrt.*", "none"}
)

// A model is the slow and obvious log: each tenant's events, in order.
type model map[string][]event.Event

func randomTime(random *rand.Rand) time.Time {
	return time.Unix(1_700_000_000+random.Int64N(600), random.Int64N(2)).UTC()
}

func randomEntity(random *rand.Rand) string { return fmt.Sprint("e", random.IntN(1+random.IntN(200))) }

func (m model) grow(f *fixture, random *rand.Rand) {
	name := modelTenants[random.IntN(1+random.IntN(len(modelTenants)))]
	batch := make([]event.Event, 1+random.IntN(40))
	for i := range batch {
		n := len(m[name]) + i
		e := withText(note(fmt.Sprint(n), randomEntity(random)), random.IntN(1+random.IntN(600)))
		e.TenantID, e.Type = name, modelTypes[n/100%len(modelTypes)]
		if n/300%2 == 1 { // Some stretches have one type, and others all.
			e.Type = modelTypes[random.IntN(len(modelTypes))]
		}
		e.Timestamp, e.RecordedAt = randomTime(random), time.Unix(1_700_000_000+int64(n/5), 0).UTC()
		if n%97 > 90 { // The clock runs ahead for a while.
			e.RecordedAt = e.RecordedAt.Add(time.Hour)
		}
		batch[i] = e
	}
	for i, ack := range must(f.log.Append(f.Context(), name, batch))(f) {
		if n := len(m[name]); n > 0 && ack.Offset <= m[name][n-1].Offset {
			f.Fatalf("offset %d follows %d", ack.Offset, m[name][n-1].Offset)
		}
		batch[i].Offset = ack.Offset
		m[name] = append(m[name], batch[i])
	}
}

func (m model) read(name string, filter log.Filter) (found []event.Event) {
	for _, e := range m[name] {
		fits := func(pattern string) bool { return abi.Match(pattern, e.Type) }
		if e.Offset > filter.After && (filter.Through == 0 || e.Offset <= filter.Through) &&
			(filter.EntityID == "" || e.EntityID == filter.EntityID) &&
			(len(filter.Types) == 0 || slices.ContainsFunc(filter.Types, fits)) &&
			!e.Timestamp.Before(filter.Since) && (filter.Until.IsZero() || !e.Timestamp.After(filter.Until)) {
			found = append(found, e)
		}
	}
	if filter.Reverse {
		slices.Reverse(found)
	}
	return found
}

func randomFilter(random *rand.Rand, head uint64) (filter log.Filter) {
	for _, narrow := range []func(){
		func() { filter.After = random.Uint64N(head + 2) },
		func() { filter.Through = random.Uint64N(head + 2) },
		func() { filter.EntityID = randomEntity(random) },
		func() { filter.Types = append(filter.Types, patterns[random.IntN(len(patterns))]) },
		func() { filter.Types = append(filter.Types, patterns[random.IntN(len(patterns))]) },
		func() { filter.Since = randomTime(random) },
		func() { filter.Until = randomTime(random) },
		func() { filter.Reverse = true },
	} {
		if random.IntN(3) == 0 {
			narrow()
		}
	}
	return filter
}

func (m model) compare(f *fixture, random *rand.Rand, name string) {
	ctx, events := f.Context(), m[name]
	head := events[len(events)-1].Offset
	f.equal("Head", must(f.log.Head(ctx, name))(f), head)
	filter := randomFilter(random, head)
	f.equal(fmt.Sprintf("Read %q %+v", name, filter), f.read(name, filter), m.read(name, filter))

	e := events[random.IntN(len(events))]
	f.equal("ByID", must(f.log.ByID(ctx, name, e.ID))(f), e)
	offset, at := random.Uint64N(head+2), randomTime(random)
	var count, offsetAt uint64
	got, err := f.log.ByOffset(ctx, name, offset)
	exists := false
	for _, e := range events {
		if e.Offset == offset {
			exists = true
			f.equal("ByOffset", got, e)
		}
		if e.Offset > filter.After && e.Offset <= offset {
			count++
		}
		if !e.RecordedAt.After(at) {
			offsetAt = e.Offset
		}
	}
	if !exists {
		f.is("ByOffset", err, log.ErrNotFound)
	}
	f.equal("Count", must(f.log.Count(ctx, name, filter.After, offset))(f), count)
	var typed uint64
	for e, err := range f.log.Read(ctx, name, log.Filter{Types: filter.Types}) {
		must(e, err)(f)
		typed++
	}
	f.equal("CountTypes", must(f.log.CountTypes(ctx, name, filter.Types...))(f), typed)
	var types []string
	for _, e := range events {
		if e.Offset > offset {
			types = append(types, e.Type)
		}
	}
	slices.Sort(types)
	f.equal("TypesAfter", must(f.log.TypesAfter(ctx, name, offset))(f), slices.Compact(types))
	f.equal("OffsetAt", must(f.log.OffsetAt(ctx, name, at))(f), offsetAt)
}

func testQueries(f *fixture) {
	random, m := rand.New(rand.NewPCG(1, 2)), model{}
	for range 2 {
		f.acrossReopen(func() {
			for range 50 {
				m.grow(f, random)
				for _, name := range modelTenants {
					if len(m[name]) > 0 {
						m.compare(f, random, name)
					}
				}
			}
		})
	}
	var done, total int64
	report := must(f.log.Verify(f.Context(), func(d, t int64) { done, total = d, t }))(f)
	f.equal("problems", len(report.Problems), 0)
	f.equal("verified events", int(report.Events), len(m[tenant])+len(m["other"])+len(m[log.SystemTenant]))
	f.equal("progress", []int64{done, total}, []int64{report.Bytes, report.Bytes})
}

func testReadIsASnapshot(f *fixture) {
	for i := range 300 {
		f.append(withText(note(fmt.Sprint(i), "e"), 50))
	}
	for _, filter := range []log.Filter{{}, {EntityID: "e"}, {Types: []string{"*"}}} {
		want := f.read(tenant, filter)
		var got []event.Event
		for e, err := range f.log.Read(f.Context(), tenant, filter) {
			f.check(err)
			got = append(got, e)
			if len(got)%100 == 1 {
				f.append(note(event.NewID(), "e"))
				f.read(tenant, filter)
			}
		}
		f.equal("events", got, want)
		for _, err := range f.log.Read(f.Context(), tenant, filter) {
			f.check(err)
			break // The runtime panics if the sequence goes on.
		}
	}
}
