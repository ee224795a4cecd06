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

func secret(letter rune) string { return fmt.Sprintf("\xff\xfe\xfd%c!?", letter) }

// The guest searches all of its memory for what others, or its own views, have left.
func TestNoInstanceSeesAnothersBytes(t *testing.T) {
	onEveryPath(t, func(t *testing.T, p path) {
		module := p.of(t, goGuest(t))
		instances := map[rune]*Instance{}
		const letters = "abcdefg"
		wantOnly := func(instance *Instance, want string) {
			t.Helper()
			equal(t, "secrets in a view", askView(t, instance, "secrets"), want)
		}
		for round := range 2 {
			for _, letter := range letters {
				if round == 0 {
					instances[letter] = start(t, module, Config{})
					askView(t, instances[letter], "spread "+secret('V'))
					wantOnly(instances[letter], "")
				}
				ask(t, instances[letter], "spread "+secret(letter))
				askView(t, instances[letter], "spread "+secret('V'))
			}
			for _, letter := range letters {
				wantOnly(instances[letter], string(letter))
			}
		}
		for _, letter := range letters {
			equal(t, "it is still small", instances[letter].base != nil, true)
		}

		equal(t, "secrets in a new instance on an old slot", ask(t, start(t, module, Config{}), "secrets"), "")
		wantOnly(instances['g'], "g")

		// One fails half way, and an erasure closes others, on a slot and off one.
		_, err := instances['b'].Call(t.Context(), abi.ExportQuery, []byte("panic "+secret('b')), plentyFuel)
		wantFault(t, err, Trap, "panic")
		check(t, instances['a'].Close())
		check(t, instances['g'].Close())
		for range leastSlots + 1 {
			equal(t, "secrets in a new instance", ask(t, start(t, module, Config{}), "secrets"), "")
		}
		equal(t, "secrets in an old instance", ask(t, instances['c'], "secrets"), "c")
	})
}

// Each small instance has a twin that was restored, and so has a slot of its own.
func TestTakingTurnsChangesNoByte(t *testing.T) {
	module := goGuest(t)
	var workers sync.WaitGroup
	for seed := range uint64(3) {
		var instances, twins []*Instance
		for range 4 {
			instance := start(t, module, Config{})
			instances, twins = append(instances, instance), append(twins, restore(t, module, Config{}, bytes.NewReader(imageOf(t, instance))))
		}
		workers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for step := range 80 {
				n := random.IntN(len(instances))
				request := []string{"note a", "random", "now", "index 5", "goroutines 3", "huge 1"}[random.IntN(6)]
				if step%30 == 29 {
					request = []string{"index 900", "hoard 9"}[step/30]
				}
				if random.IntN(2) == 0 {
					equal(t, request+" on a view", askView(t, instances[n], request), askView(t, twins[n], request))
				} else {
					equal(t, request, ask(t, instances[n], request), ask(t, twins[n], request))
				}
			}
			for n := range instances {
				equal(t, "the memories are equal", bytes.Equal(memoryOf(t, instances[n]), memoryOf(t, twins[n])), true)
				equal(t, "fuel", instances[n].FuelUsed(), twins[n].FuelUsed())
			}
		})
	}
	workers.Wait()
}

func TestSmallInstancesHoldLittle(t *testing.T) {
	module := goGuest(t)
	large, grown := start(t, module, Config{}), start(t, module, Config{})
	askView(t, large, "note a")
	equal(t, "what a fresh instance holds", large.HeldBytes(), 0)
	ask(t, large, "sort 200000")
	ask(t, grown, "huge 9")

	// A burst of views needs a slot for each, and most are given up afterwards.
	var small []*Instance
	var views []*View
	for range maxSlots() + 5 {
		instance := start(t, module, Config{})
		ask(t, instance, "note a")
		view, err := instance.View(t.Context())
		check(t, err)
		small, views = append(small, instance), append(views, view)
	}
	for _, view := range views {
		view.Release()
	}
	equal(t, "slots", len(module.slots.holders), maxSlots())
	if held := small[0].HeldBytes(); held == 0 || held > 16<<10 {
		t.Errorf("a small instance holds %d bytes", held)
	}
	equal(t, "what one with many changes holds", large.HeldBytes(), large.MemoryBytes())
	equal(t, "what one that has grown holds", grown.HeldBytes(), grown.MemoryBytes())

	for _, instance := range small {
		check(t, instance.Close())
	}
	equal(t, "slots at the end", len(module.slots.holders), 0)
	equal(t, "what all hold", module.engine.HeldBytes(), large.HeldBytes()+grown.HeldBytes())
	equal(t, "arenas at the end", len(arenas.open), 0)
}

func TestEveryStartIsAsIfTheFirst(t *testing.T) {
	module := goGuest(t)
	for range 2 {
		_, err := module.Start(t.Context(), Config{MemoryBytes: uint64(module.program.minBytes())})
		wantFault(t, err, OutOfMemory, "more than its")
		var log strings.Builder
		start(t, module, Config{Log: &log})
		equal(t, "what it printed as it started", log.String(), "started\n")
	}
}
