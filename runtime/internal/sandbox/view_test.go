package sandbox

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/memrt/memrt/sdk/abi"
)

func TestViewsArePrivateAndParallel(t *testing.T) {
	onEveryPath(t, func(t *testing.T, p path) {
		instance := start(t, p.of(t, goGuest(t)), Config{})
		ask(t, instance, "hoard 2")
		ask(t, instance, "note a")
		before := imageOf(t, instance)
		requests := []string{"note a", "note a", "scatter 1", "hoard 3", "sum", "random", "now"}
		want := askView(t, instance, requests...)
		equal(t, "calls on one view", want[:3], "2 3")

		var group sync.WaitGroup
		for range maxIdleViews() + 2 {
			group.Go(func() {
				for range 3 {
					equal(t, "a parallel view", askView(t, instance, requests...), want)
					equal(t, "a parallel image", bytes.Equal(imageOf(t, instance), before), true)
				}
			})
		}
		group.Wait()
		equal(t, "the image is unchanged", bytes.Equal(imageOf(t, instance), before), true)
	})
}

// Whatever a pooled view did before, and for whichever instance, it starts with
// the same bytes as the instance and has only zeros to grow into.
func TestAViewStartsFromExactlyTheInstance(t *testing.T) {
	onEveryPath(t, func(t *testing.T, p path) {
		module := p.of(t, goGuest(t))
		var instances []*Instance
		for n := range maxIdleViews() + 1 {
			instances = append(instances, start(t, module, Config{Seed: uint64(n % 4 / 3), MemoryBytes: uint64(100+n) << 20}))
			ask(t, instances[n], "hoard 1")
		}
		random := rand.New(rand.NewPCG(1, 2))
		for step := range 200 {
			instance := instances[random.IntN(1+random.IntN(len(instances)))*random.IntN(2)]
			request := []string{"note a", "note a", fmt.Sprint("scatter ", step), "index 20", "hoard 1"}[random.IntN(5)]
			if random.IntN(6) == 0 {
				ask(t, instance, request)
			}
			view, err := instance.View(t.Context())
			check(t, err)
			size, held := instance.state.memoryBytes, view.slot.memory.held()
			room := held[size:min(size+6<<20, len(held))]
			if !bytes.Equal(held[:size], memoryOf(t, instance)) || bytes.Count(room, []byte{0}) != len(room) {
				t.Fatalf("step %d: the view's memory differs", step)
			}
			equal(t, "size", uint64(view.slot.machine.module.Memory().Size()), instance.MemoryBytes())
			// Some calls run out of fuel half way.
			_, _ = view.Call(t.Context(), abi.ExportQuery, []byte(request), 1<<(10+random.IntN(20)))
			view.Release()
		}
		equal(t, "idle views are bounded", len(module.views.idle) <= maxIdleViews(), true)
	})
}

func TestViewsStayExactPastEveryBound(t *testing.T) {
	instance := start(t, goGuest(t), Config{})
	for _, growth := range []string{"hoard 1", "hoard 20", "huge 300"} {
		for range 300 {
			equal(t, "note", askView(t, instance, "note a"), "1")
		}
		askView(t, instance, "note a", growth)
		equal(t, "after "+growth, askView(t, instance, "note a", "hoard 1", "peek 1"), "1 1 200")
	}
}

func TestAViewGivesUpPagesThatQueriesNoLongerWrite(t *testing.T) {
	if privatePages() == nil {
		t.Skip("the system does not list private pages")
	}
	instance := start(t, goGuest(t), Config{})
	privateBytes := func() (total int) {
		spans, err := privatePages()(nil, instance.module.views.idle[0].memory.held())
		check(t, err)
		for _, s := range spans {
			total += s.end - s.start
		}
		return total
	}
	askView(t, instance, "hoard 4", "note a")
	askView(t, instance, "note a")
	before := privateBytes()
	for range 100 {
		equal(t, "note", askView(t, instance, "note a"), "1")
	}
	if after := privateBytes(); before < 4<<20 || after > 1<<20 {
		t.Errorf("the view's own pages went from %d bytes to %d", before, after)
	}
	equal(t, "the pages are as new", askView(t, instance, "hoard 4", "sum"), ask(t, instance, "hoard 4")+" "+ask(t, instance, "sum"))
}

// The instance grows between views, so that a mapped one is in many pieces when
// it moves.
func TestMemoryKeepsItsContentWhenItMoves(t *testing.T) {
	onEveryPath(t, func(t *testing.T, p path) {
		instance := start(t, p.of(t, goGuest(t)), Config{})
		for range 3 {
			for range 3 {
				ask(t, instance, "hoard 4")
				equal(t, "sum", askView(t, instance, "sum"), ask(t, instance, "sum"))
			}
			requests := []string{"scatter 1", "hoard 2", "huge 150", "scatter 2", "huge 300", "hoard 1", "sum"}
			before := imageOf(t, instance)
			got := askView(t, instance, requests...)
			equal(t, "idle views", len(instance.module.views.idle), 0)
			equal(t, "the image is unchanged", bytes.Equal(imageOf(t, instance), before), true)

			twin := restore(t, instance.module, Config{}, bytes.NewReader(before))
			for n, request := range requests {
				requests[n] = ask(t, twin, request)
			}
			equal(t, "a view that moved twice", got, strings.Join(requests, " "))
			check(t, twin.Close())
		}
	})
}

func TestAReleasedViewIsDead(t *testing.T) {
	instance := start(t, compile(t, "", guestSections(emptyReply).wasm()), Config{})
	view, err := instance.View(t.Context())
	check(t, err)
	view.Release()
	view.Release()
	_, err = view.Call(t.Context(), abi.ExportQuery, nil, plentyFuel)
	equal(t, "error", err, errClosed)
	equal(t, "idle views", len(instance.module.views.idle), 1)
}
