package segment

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func failing(mem *vfs.Mem, op vfs.Op, err error) {
	mem.Intercept(func(call vfs.Call) error {
		if call.Op == op {
			return err
		}
		return nil
	})
}

func counting(mem *vfs.Mem, op vfs.Op) *atomic.Int64 {
	var count atomic.Int64
	mem.Intercept(func(call vfs.Call) error {
		if call.Op == op {
			count.Add(1)
		}
		return nil
	})
	return &count
}

// queueUp starts an Append, and returns once the queue has that many waiting.
// The caller holds writeMu, which keeps the leader from taking them.
func queueUp(ctx context.Context, l *Log, waiting int, e event.Event) <-chan string {
	outcome := make(chan string, 1)
	go func() {
		acks, err := l.Append(ctx, testTenant, []event.Event{e})
		var refusal *event.Error
		switch {
		case errors.As(err, &refusal):
			outcome <- refusal.Field
		case errors.Is(err, ErrWritesRefused):
			outcome <- "unknown"
		default:
			outcome <- fmt.Sprint(acks, err)
		}
	}()
	for n := 0; n < waiting; time.Sleep(time.Millisecond) {
		l.queue.mu.Lock()
		n = len(l.queue.waiting)
		l.queue.mu.Unlock()
	}
	return outcome
}

func TestVerdictsWithinAGroup(t *testing.T) {
	conflicting, stale := note("a"), note("b")
	conflicting.Type = "other"
	stale.EntityID, stale.ExpectedOffset = conflicting.EntityID, new(uint64(0))
	for want, syncErr := range map[string]error{
		"[{a 2 0 false false}] <nil>, [{a 2 0 true false}] <nil>, id, expected_offset, [{c 3 0 false false}] <nil>": nil,
		"unknown, unknown, unknown, unknown, unknown":                                                               syscall.EIO,
	} {
		mem := vfs.NewMem()
		l := openTest(t, Options{FS: mem})
		appendEach(t, l, "first")
		syncs := counting(mem, vfs.OpSync)
		if syncErr != nil {
			failing(mem, vfs.OpSync, syncErr)
		}
		l.writeMu.Lock()
		var outcomes []<-chan string
		for i, e := range []event.Event{note("a"), note("a"), conflicting, stale, note("c")} {
			outcomes = append(outcomes, queueUp(t.Context(), l, i+1, e))
		}
		l.writeMu.Unlock()
		var got []string
		for _, outcome := range outcomes {
			got = append(got, <-outcome)
		}
		if strings.Join(got, ", ") != want || syncErr == nil && syncs.Load() != 1 {
			t.Errorf("got %q after %d syncs, want %s", got, syncs.Load(), want)
		}
	}
}

func TestCancelledWhileQueued(t *testing.T) {
	l := InMemory()
	ctx, cancel := context.WithCancel(t.Context())
	l.writeMu.Lock()
	leader, follower := queueUp(t.Context(), l, 1, note("a")), queueUp(ctx, l, 2, note("b"))
	cancel()
	if got := <-follower; got != "[] context canceled" {
		t.Error(got)
	}
	l.writeMu.Unlock()
	<-leader
	appendEach(t, l, "c")
	wantIDs(t, l, "a c")
}

func TestFailedSyncRefusesWrites(t *testing.T) {
	mem := vfs.NewMem()
	l := openTest(t, Options{FS: mem})
	appendEach(t, l, "a")
	failing(mem, vfs.OpSync, syscall.EIO)
	for _, id := range []string{"b", "b", "c"} {
		if _, err := l.Append(t.Context(), testTenant, []event.Event{note(id)}); !errors.Is(err, ErrWritesRefused) {
			t.Fatalf("got %v", err)
		}
		mem.Intercept(nil)
	}
	wantIDs(t, l, "a")
	if err := l.Close(); !errors.Is(err, syscall.EIO) {
		t.Fatalf("Close: %v", err)
	}
	// The cache still shows b. Once a new process does too, it must stay.
	wantIDs(t, openTest(t, Options{FS: mem}), "a b")
	wantIDs(t, openTest(t, Options{FS: mem.Crash(0)}), "a b")
}

func TestFullDiskIsNotFatal(t *testing.T) {
	mem := vfs.NewMem()
	l := openTest(t, Options{FS: mem})
	appendEach(t, l, "a")
	failing(mem, vfs.OpWrite, syscall.ENOSPC)
	_, err := l.Append(t.Context(), testTenant, []event.Event{note("b")})
	if !errors.Is(err, syscall.ENOSPC) || !strings.HasPrefix(err.Error(), "nothing was stored") {
		t.Fatalf("got %v", err)
	}
	mem.Intercept(nil)
	appendEach(t, l, "c")
	wantIDs(t, openTest(t, Options{FS: mem.Crash(0)}), "a c")
}

func TestCoalescedSyncs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mem := vfs.NewMem()
		l := openTest(t, Options{FS: mem, SyncInterval: time.Second})
		appendEach(t, l, "a")
		syncs := counting(mem, vfs.OpSync)
		after := func(wait time.Duration, want int64) {
			t.Helper()
			time.Sleep(wait)
			if synctest.Wait(); syncs.Load() != want {
				t.Fatalf("got %d syncs, want %d", syncs.Load(), want)
			}
		}
		after(time.Second-1, 0)
		appendEach(t, l, "b")
		after(1, 1)
		appendEach(t, l, "a", "c")
		after(0, 1)
		appendEach(t, l, "c") // A duplicate waits for its original.
		after(0, 2)
		after(time.Hour, 2)
		wantIDs(t, openTest(t, Options{FS: mem.Crash(0)}), "a b c")
	})
}
