package logtest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	writers = 16
	// pause gives a call that must block the chance to return wrongly.
	pause = 20 * time.Millisecond
)

func (f *fixture) blockedWait(ctx context.Context, after uint64) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f.log.Wait(ctx, tenant, after) }()
	f.stillBlocked(done)
	return done
}

func (f *fixture) stillBlocked(done <-chan error) {
	f.Helper()
	select {
	case err := <-done:
		f.Fatalf("Wait returned early: %v", err)
	case <-time.After(pause):
	}
}

func testWait(f *fixture) {
	ctx, cancel := context.WithCancel(f.Context())
	leaver, done := f.blockedWait(ctx, 0), f.blockedWait(f.Context(), 0)
	cancel()
	f.is("a cancelled Wait", <-leaver, context.Canceled)
	must(f.log.Append(f.Context(), "other", []event.Event{note("a", "e")}))(f)
	f.stillBlocked(done)
	head := f.append(note("a", "e"))[0].Offset
	f.check(<-done)
	f.check(f.log.Wait(f.Context(), tenant, head-1))

	done = f.blockedWait(f.Context(), head)
	f.append(note("a", "e"))
	f.stillBlocked(done)
	f.append(note("b", "e"))
	f.check(<-done)
}

// everyCallFails checks each call that takes a context.
func (f *fixture) everyCallFails(ctx context.Context, want error) {
	errs := map[string]error{"Read": nil, "Sync": f.log.Sync(ctx), "Wait": f.log.Wait(ctx, tenant, 1<<60)}
	_, errs["Append"] = f.log.Append(ctx, tenant, []event.Event{note("late", "e")})
	_, errs["Head"] = f.log.Head(ctx, tenant)
	_, errs["ByID"] = f.log.ByID(ctx, tenant, "a")
	_, errs["ByOffset"] = f.log.ByOffset(ctx, tenant, 1)
	_, errs["Count"] = f.log.Count(ctx, tenant, 0, 1)
	_, errs["OffsetAt"] = f.log.OffsetAt(ctx, tenant, time.Now())
	_, errs["Tenants"] = f.log.Tenants(ctx)
	_, errs["Verify"] = f.log.Verify(ctx, nil)
	for _, err := range f.log.Read(ctx, tenant, log.Filter{}) {
		errs["Read"] = err
	}
	for name, err := range errs {
		f.is(name, err, want)
	}
}

func testCancel(f *fixture) {
	f.append(note("a", "e"))
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	f.everyCallFails(ctx, context.Canceled)
	f.equal("ids", f.ids(tenant), "a")
}

func testClose(f *fixture) {
	done := f.blockedWait(f.Context(), 1<<60)
	var acked atomic.Int64
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for {
				if _, err := f.log.Append(f.Context(), tenant, []event.Event{note(event.NewID(), "e")}); err != nil {
					if !errors.Is(err, log.ErrClosed) {
						f.Error(err)
					}
					return
				}
				acked.Add(1)
			}
		})
	}
	f.check(f.log.Wait(f.Context(), tenant, writers))
	f.check(f.log.Close())
	group.Wait()
	f.is("Wait", <-done, log.ErrClosed)
	f.everyCallFails(f.Context(), log.ErrClosed)
	f.log = must(f.open())(f)
	f.equal("events", len(f.read(tenant, log.Filter{})), int(acked.Load()))
}

// race appends a batch from each writer at once, and returns the answers.
func (f *fixture) race(eventOf func(writer int) event.Event) (acks []event.Ack, conflicts int) {
	var mu sync.Mutex
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			got, err := f.log.Append(f.Context(), tenant, []event.Event{eventOf(writer)})
			mu.Lock()
			defer mu.Unlock()
			acks = append(acks, got...)
			if errors.Is(err, event.ErrConflict) {
				conflicts++
			} else if err != nil {
				f.Error(err)
			}
		})
	}
	group.Wait()
	return acks, conflicts
}

func testRacingRetries(f *fixture) {
	for round := range 20 {
		acks, conflicts := f.race(func(writer int) event.Event { return note(fmt.Sprint(round), fmt.Sprint(writer%2)) })
		originals := 0
		for _, ack := range acks {
			f.equal("offset", ack.Offset, acks[0].Offset)
			if !ack.Duplicate {
				originals++
			}
		}
		f.equal("originals and conflicts", []int{originals, conflicts}, []int{1, writers / 2})
	}
	f.equal("events", len(f.read(tenant, log.Filter{})), 20)
}

func testRacingExpectedOffsets(f *fixture) {
	var head uint64
	for range 20 {
		acks, conflicts := f.race(func(int) event.Event { return expecting(note(event.NewID(), "e"), head) })
		f.equal("winners and conflicts", []int{len(acks), conflicts}, []int{1, writers - 1})
		head = acks[0].Offset
	}
}

func testFollowerMissesNothing(f *fixture) {
	const batches, batchEvents = 20, 3
	var group sync.WaitGroup
	defer group.Wait()
	for writer := range writers {
		group.Go(func() {
			for range batches {
				entity := fmt.Sprint(writer)
				batch := []event.Event{note(event.NewID(), entity), note(event.NewID(), entity), note(event.NewID(), entity)}
				if _, err := f.log.Append(f.Context(), modelTenants[writer%2], batch); err != nil {
					f.Error(err)
				}
			}
		})
	}
	ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
	defer cancel()
	var seen []event.Event
	for after := uint64(0); len(seen) < writers/2*batches*batchEvents; after = seen[len(seen)-1].Offset {
		f.check(f.log.Wait(ctx, tenant, after))
		seen = append(seen, f.read(tenant, log.Filter{After: after})...)
		f.equal("events of a partly visible batch", len(seen)%batchEvents, 0)
	}
	group.Wait()
	f.equal("what was followed", seen, f.read(tenant, log.Filter{}))
	for i := 1; i < len(seen); i++ {
		if seen[i].RecordedAt.Before(seen[i-1].RecordedAt) {
			f.Fatalf("RecordedAt goes back at offset %d", seen[i].Offset)
		}
	}
}
