package sandbox

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
	"github.com/memrt/memrt/sdk/abi"
)

// startRewritten starts the Go guest with parts of the rewrite turned off.
func startRewritten(b *testing.B, options rewrite.Options) *Instance {
	wasm := guestWasm(b)
	source, err := rewrite.Rewrite(wasm, options)
	check(b, err)
	p, err := compileProgram(b.Context(), source, source.Wasm, "")
	check(b, err)
	module := newModule(newEngine(b, ""), p, moduleHash{})
	b.Cleanup(func() { check(b, module.Close()) })
	return start(b, module, Config{})
}

// BenchmarkMetering runs the same work in turn on three builds of one module,
// and reports median ratios. "metered/unmetered" is against the code as it was
// built. "metered/unchecked" is against code with direct jumps and no fuel, so
// it is the cost of the checks alone.
func BenchmarkMetering(b *testing.B) {
	metered := startRewritten(b, rewrite.Options{})
	unmetered := startRewritten(b, rewrite.Options{NoFuel: true, NoShortcuts: true})
	unchecked := startRewritten(b, rewrite.Options{NoFuel: true})
	for _, request := range []string{"index 500", "json 300", "sort 20000", "scan 200", "fibonacci 26"} {
		b.Run(strings.Fields(request)[0], func(b *testing.B) {
			seconds := func(instance *Instance) float64 {
				start := time.Now()
				ask(b, instance, request)
				return time.Since(start).Seconds()
			}
			var toUnmetered, toUnchecked, fuelRates []float64
			for b.Loop() {
				fuel := metered.FuelUsed()
				before, took, after := seconds(unmetered), seconds(metered), seconds(unchecked)
				toUnmetered, toUnchecked = append(toUnmetered, took/before), append(toUnchecked, took/after)
				fuelRates = append(fuelRates, float64(metered.FuelUsed()-fuel)/took/1e9)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(toUnmetered), "metered/unmetered")
			b.ReportMetric(median(toUnchecked), "metered/unchecked")
			b.ReportMetric(median(fuelRates), "Gfuel/s")
		})
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

func BenchmarkCompile(b *testing.B) {
	wasm := guestWasm(b)
	load := func(dir string) { check(b, compile(b, dir, wasm).Close()) }
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			load(b.TempDir())
		}
	})
	b.Run("warm", func(b *testing.B) {
		dir := b.TempDir()
		load(dir)
		for b.Loop() {
			load(dir)
		}
	})
}

func BenchmarkStart(b *testing.B) {
	module := goGuest(b)
	for b.Loop() {
		instance, err := module.Start(b.Context(), Config{})
		check(b, err)
		check(b, instance.Close())
	}
}

// BenchmarkGrowth times an instance that fills 256 MiB.
func BenchmarkGrowth(b *testing.B) {
	for _, p := range []path{inRAM, onDisk, noFile} {
		b.Run(string(p), func(b *testing.B) {
			module := p.of(b, goGuest(b))
			for b.Loop() {
				instance := start(b, module, Config{})
				ask(b, instance, "hoard 256")
				check(b, instance.Close())
			}
		})
	}
}

// BenchmarkView times a query on a view of 50 MiB, with its View and Release.
func BenchmarkView(b *testing.B) {
	for _, c := range []struct {
		name, write, query string
		path               path
	}{
		{name: "small", query: "note a"},
		{name: "after a write", write: "note b", query: "note a"},
		{name: "scattered reads", query: "peek #"},
		{name: "scattered writes", query: "scatter #"},
		{name: "growing", query: "huge 5"},
		{name: "on disk", query: "note a", path: onDisk},
		{name: "no file", query: "note a", path: noFile},
	} {
		b.Run(c.name, func(b *testing.B) {
			instance := start(b, cmp.Or(c.path, inRAM).of(b, goGuest(b)), Config{})
			ask(b, instance, "hoard 48")
			var micros []float64
			for n := 0; b.Loop(); n++ {
				if c.write != "" {
					ask(b, instance, c.write)
				}
				start := time.Now()
				askView(b, instance, strings.Replace(c.query, "#", strconv.Itoa(n), 1))
				micros = append(micros, time.Since(start).Seconds()*1e6)
			}
			b.ReportMetric(median(micros), "median-µs")
			b.ReportMetric(micros[len(micros)*99/100], "p99-µs")
		})
	}
}

// BenchmarkCall times one of many calls on a view.
func BenchmarkCall(b *testing.B) {
	view, err := start(b, compile(b, "", guestSections(emptyReply).wasm()), Config{}).View(b.Context())
	check(b, err)
	defer view.Release()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := view.Call(b.Context(), abi.ExportQuery, nil, plentyFuel); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkTurns times a query on each of many small instances in turn.
func BenchmarkTurns(b *testing.B) {
	module, instances := goGuest(b), make([]*Instance, 100)
	for n := range instances {
		instances[n] = start(b, module, Config{})
		ask(b, instances[n], "index 10")
	}
	for n := 0; b.Loop(); n++ {
		askView(b, instances[n%len(instances)], "note a")
	}
}

func BenchmarkImage(b *testing.B) {
	instance := start(b, goGuest(b), Config{})
	ask(b, instance, "hoard 48")
	image := imageOf(b, instance)
	b.Run("pause", func(b *testing.B) {
		for b.Loop() {
			snapshot, err := instance.Snapshot()
			check(b, err)
			ask(b, instance, "note a")
			snapshot.Close()
		}
	})
	b.Run("write", func(b *testing.B) {
		b.SetBytes(int64(instance.MemoryBytes()))
		for b.Loop() {
			imageOf(b, instance)
		}
	})
	b.Run("restore", func(b *testing.B) {
		b.SetBytes(int64(instance.MemoryBytes()))
		for b.Loop() {
			restored, err := instance.module.Restore(b.Context(), Config{}, bytes.NewReader(image))
			check(b, err)
			check(b, restored.Close())
		}
	})
}
