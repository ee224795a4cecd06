package projection

import (
	"context"
	"log/slog"
	"os"
	"testing"
	"time"

	local "github.com/memrt/memrt/runtime/internal/log/segment"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestCodeIsUnloadedOnlyIfUnusedAndCached(t *testing.T) {
	for _, c := range []struct {
		name, cacheDir string
		loads          int
	}{{"with a cache", t.TempDir(), 2}, {"with none", "", 1}} {
		t.Run(c.name, func(t *testing.T) {
			guests, log := sandbox.NewEngine(c.cacheDir), local.InMemory()
			defer guests.Close()
			defer log.Close()
			e := New(Config{
				Log: log, Sandbox: guests, FS: vfs.NewMem(), Dir: "/projections", IdleAfter: time.Hour,
				MemoryBytes: func(string) uint64 { return 1 << 26 }, Logger: slog.New(slog.DiscardHandler),
			})
			defer e.Close()
			wasm, loads := must(os.ReadFile("../../testdata/abi1/trail.wasm"))(t), 0
			plugin := must(Load(t.Context(), guests, wasm, 1<<26))(t).Fresh()
			plugin.source = func(context.Context) ([]byte, error) {
				loads++
				return wasm, nil
			}
			useAfterRest := func() *Run {
				plugin.code.mu.Lock()
				plugin.code.usedAt = time.Time{}
				plugin.code.mu.Unlock()
				e.unloadIfIdle(plugin)
				return must(e.Try(t.Context(), plugin, "tenant", Conditions{}))(t)
			}
			first := useAfterRest()
			useAfterRest().Close()
			if first.Close(); loads != 1 {
				t.Errorf("code with an instance was loaded %d times", loads)
			}
			if useAfterRest().Close(); loads != c.loads {
				t.Errorf("the code was loaded %d times, want %d", loads, c.loads)
			}
		})
	}
}
