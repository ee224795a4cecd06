// Package featuretest gives a feature's tests the few things that features rest on,
// with no store around them: a real log, the real sandbox, and the ways in and out.
// Nothing runs in the background, and no plugin is compiled until it is asked.
//
// It may import the packages reads and ingest, and what they do.
package featuretest

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// Base is what most features are given some of.
type Base struct {
	Log        *storage.Log
	Background *background.Group
	Engine     *projection.Engine
	Access     *access.Service
	Setup      *setup.Service
	Eraser     *eraser.Service
	// Ingest has no Check and no Appended until a test gives it a feature's.
	Ingest *ingest.Service
	// Reads has no spool and no sources until a test gives it some.
	Reads *reads.Service
}

// New returns a base on a log in memory, or else where a config says. It ends with the test.
func New(t testing.TB, config storage.Config) *Base {
	t.Helper()
	config.InMemory = config.Dir == ""
	config.CacheDir = plugintest.CacheDir()
	config = config.WithDefaults()
	l, err := storage.Open(t.Context(), config)
	Check(t, err)
	box, err := sandbox.NewEngine(filepath.Join(config.CacheDir, storage.CompiledDir), setup.BuiltinHashes()...)
	Check(t, err)
	b := &Base{Log: l, Background: background.New(config.Logger, true)}
	b.Background.Duties = alone{l}
	b.Engine = projection.New(projection.Config{
		Log: l, Sandbox: box, FS: config.Files, Dir: filepath.Join(config.Dir, storage.ProjectionsDir), Logger: config.Logger,
		MemoryBytes: func(string) uint64 { return 1 << 30 }, ResidentBytes: 1 << 30, IdleAfter: time.Hour,
		Texts: func(tenant string) bind.Texts { return b.Setup.For(tenant).Texts },
	})
	b.Access = access.New(access.Config{Log: l, Logger: config.Logger, MemoryLimitChanged: func(tenant string) { b.Setup.Reload(tenant) }})
	b.Setup = setup.New(setup.Config{Log: l, Engine: b.Engine, Access: b.Access, Background: b.Background})
	b.Eraser = &eraser.Service{Log: l, Engine: b.Engine, Background: b.Background, Erased: func(string) {}}
	b.Ingest = &ingest.Service{
		Log: l, Setup: b.Setup, Eraser: b.Eraser, Grown: func(string) {}, Appended: func(string, []event.Event) {},
		Check: func(context.Context, string, []event.Event) error { return nil },
	}
	b.Reads = &reads.Service{Log: l, Engine: b.Engine, Setup: b.Setup, Eraser: b.Eraser, Spool: nothing{}, Sources: nothing{}, Wait: 5 * time.Minute}
	t.Cleanup(func() {
		b.Background.Stop()
		b.Engine.Close()
		b.Background.Wait()
		Check(t, errors.Join(box.Close(), l.Close()))
	})
	Check(t, b.Setup.Load(t.Context()))
	return b
}

// Check fails the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns a call's result, as in Must(call())(t), and fails the test at its error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

type alone struct{ log.Log }

func (alone) Owns(string) bool { return true }
func (alone) HasPeers() bool   { return false }

type nothing struct{}

func (nothing) Await(context.Context, string, time.Time) {}
func (nothing) Caveat(string) string                     { return "" }
