package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/sdk/abi"
)

const plentyFuel = 60 * FuelPerSecond

func guestWasm(t testing.TB) []byte { return plugintest.Build(t, "testdata/guest", "") }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func newEngine(t testing.TB, cacheDir string) *Engine {
	t.Helper()
	engine := NewEngine(cacheDir)
	t.Cleanup(func() { check(t, engine.Close()) })
	return engine
}

func compile(t testing.TB, cacheDir string, wasm []byte) *Module {
	t.Helper()
	module, err := newEngine(t, cacheDir).Compile(t.Context(), wasm)
	check(t, err)
	return module
}

// goGuest compiles testdata/guest.
func goGuest(t testing.TB) *Module {
	t.Helper()
	return compile(t, filepath.Join(plugintest.CacheDir(), "compiled"), guestWasm(t))
}

func start(t testing.TB, module *Module, config Config) *Instance {
	t.Helper()
	instance, err := module.Start(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, instance.Close()) })
	return instance
}

type caller interface {
	Call(ctx context.Context, export string, request []byte, fuel uint64) ([]byte, error)
}

func ask(t testing.TB, guest caller, request string) string {
	t.Helper()
	reply, err := guest.Call(t.Context(), abi.ExportQuery, []byte(request), plentyFuel)
	check(t, err)
	return string(reply)
}

// askView sends requests to one view and joins the replies.
func askView(t testing.TB, instance *Instance, requests ...string) string {
	t.Helper()
	view, err := instance.View(t.Context())
	check(t, err)
	defer view.Release()
	replies := make([]string, len(requests))
	for n, request := range requests {
		replies[n] = ask(t, view, request)
	}
	return strings.Join(replies, " ")
}

func wantFault(t testing.TB, err error, kind FaultKind, reason string) {
	t.Helper()
	fault, ok := errors.AsType[*Fault](err)
	if !ok || fault.Kind != kind || !strings.Contains(fault.Reason, reason) || strings.Contains(fault.Reason, "\n") {
		t.Errorf("got %v, want one line of %v with %q", err, kind, reason)
	}
}

// path is where a guest's memory lies, which decides how views are made.
type path string

const (
	inRAM  path = "in RAM"
	onDisk path = "on disk"
	noFile path = "no file"
)

// of puts a module that has no instance yet on the path.
func (p path) of(t testing.TB, module *Module) *Module {
	module.engine.noRAMFiles = p != inRAM
	if p == onDisk {
		module.engine.unfiledBytes = 0
	}
	if p != noFile {
		module.engine.MemoryDir = t.TempDir()
	}
	return module
}

func onEveryPath(t *testing.T, test func(*testing.T, path)) {
	for _, p := range []path{inRAM, onDisk, noFile} {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

// memoryOf returns a copy of an instance's memory.
func memoryOf(t testing.TB, instance *Instance) []byte {
	t.Helper()
	memory, done, err := instance.memory(t.Context())
	check(t, err)
	defer done()
	return bytes.Clone(memory.bytes[:instance.MemoryBytes()])
}

func TestCallsKeepState(t *testing.T) {
	instance := start(t, goGuest(t), Config{})
	ask(t, instance, "note a")
	used := instance.FuelUsed()
	equal(t, "second note", ask(t, instance, "note a"), "2")
	if used == 0 || instance.FuelUsed() <= used {
		t.Errorf("fuel used went from %d to %d", used, instance.FuelUsed())
	}
	ask(t, instance, "hoard 20")
	if instance.MemoryBytes() < 20<<20 {
		t.Errorf("memory is %d bytes after keeping 20 MiB", instance.MemoryBytes())
	}
	long := strings.Repeat("x", 3<<20)
	equal(t, "a long request is echoed", ask(t, instance, "echo "+long) == long, true)
}

func TestTheWorldIsFakeAndRepeats(t *testing.T) {
	module := goGuest(t)
	story := func(seed uint64) string {
		instance := start(t, module, Config{Seed: seed})
		equal(t, "environment", ask(t, instance, "environ"), "[] []")
		equal(t, "sleep", ask(t, instance, "sleep 48"), "48h0m0s")
		now := ask(t, instance, "now")
		equal(t, "date", now[:13], "2000-01-03T00")
		return fmt.Sprint(now, ask(t, instance, "random"), ask(t, instance, "index 500"), instance.FuelUsed())
	}
	equal(t, "the same seed", story(1), story(1))
	equal(t, "another seed repeats", story(1) == story(2), false)
}

func TestLogIsCappedAndOnlyTheInstances(t *testing.T) {
	var log strings.Builder
	instance := start(t, goGuest(t), Config{Log: &log})
	ask(t, instance, "print a")
	askView(t, instance, "print secret")
	equal(t, "log", log.String(), "started\nout a\nerr a\na")

	for range 2 {
		log.Reset()
		ask(t, instance, "print "+strings.Repeat("x", maxLogBytes))
		equal(t, "bytes logged", log.Len(), maxLogBytes+len(logCutNotice))
	}
}
