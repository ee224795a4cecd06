package kafka

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// elsewhere returns a tenant of partition 1.
func elsewhere(l *Log) string {
	name := "t"
	for l.PartitionOf(name) != 1 {
		name += "t"
	}
	return name
}

func nothingDerived([]string) error { return nil }

func TestAMirrorGoesOnlyWhenNothingNeedsIt(t *testing.T) {
	t.Parallel()
	b := brokertest.Start(t)
	proxy := b.Proxy(t)
	options := optionsFor(proxy.Route(b.Topic(t)))
	l := open(t, options)
	name := elsewhere(l)
	add(t, l, name, note("a"), note("b"))
	stays := func(why string, unusedFor time.Duration, dropDerived func([]string) error) {
		t.Helper()
		if dropped, _ := l.DropIfUnused(1, unusedFor, dropDerived); dropped {
			t.Fatalf("the mirror went, though %s", why)
		}
	}
	stays("it is followed", 0, nothingDerived)
	l.Release(1)
	stays("it was just used", time.Hour, nothingDerived)
	for range l.Read(t.Context(), name, log.Filter{}) {
		stays("it is being read", 0, nothingDerived)
	}
	stays("what was made from it stays", 0, func([]string) error { return errors.New("the disk failed") })
	stays("it was used meanwhile", 0, func([]string) error {
		_, err := l.Head(log.ForUpkeep(t.Context()), name)
		return err
	})
	proxy.SetDown(true)
	must(l.Head(t.Context(), name))(t)
	stays("the broker is down", 0, nothingDerived)
	proxy.SetDown(false)
	must(l.CurrentHead(t.Context(), name))(t)

	p := l.partitions[1].Load()
	p.update(func() { p.usedAt = p.usedAt.Add(-time.Hour) })
	must(l.Head(log.ForUpkeep(t.Context()), name))(t)
	var told []string
	dropped := must(l.DropIfUnused(1, time.Hour, func(tenants []string) error {
		told = tenants
		return nil
	}))(t)
	if !dropped || !slices.Equal(told, []string{name}) || slices.Contains(must(options.FS.List(options.Dir))(t), l.mirrorName(1)) {
		t.Fatalf("dropped: %v, after telling of %q", dropped, told)
	}
	if got := readAll(t, l, name); len(got) != 2 {
		t.Fatalf("read back %v", got)
	}
}

// keeping fails one removal.
type keeping struct {
	vfs.FS
	removals, kept atomic.Int64
}

func (k *keeping) Remove(path string) error {
	if k.removals.Add(1) == k.kept.Load() {
		return errors.New("the disk failed")
	}
	return k.FS.Remove(path)
}

func TestAMirrorThatIsHalfDeletedIsReadAgain(t *testing.T) {
	t.Parallel()
	options := optionsFor(brokertest.Start(t).Topic(t))
	files := &keeping{FS: options.FS}
	options.FS = files
	l := open(t, options)
	name := elsewhere(l)
	add(t, l, name, note("a"), note("b"))
	l.Release(1)
	for kept, dropped := int64(1), false; !dropped; kept++ {
		files.kept.Store(files.removals.Load() + kept)
		dropped, _ = l.DropIfUnused(1, 0, nothingDerived)
		files.kept.Store(0)
		if mirrored := len(l.Status()) == 2; mirrored == dropped || len(readAll(t, l, name)) != 2 {
			t.Fatalf("with removal %d failing, the partitions are %+v", kept, l.Status())
		}
	}
}

func TestCallsWhileMirrorsAreDropped(t *testing.T) {
	t.Parallel()
	l := open(t, optionsFor(brokertest.Start(t).Topic(t)))
	name := elsewhere(l)
	add(t, l, name, note("a"))
	l.Release(1)
	var drops atomic.Int64
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			for ; drops.Load() < 20; time.Sleep(time.Millisecond) {
				if e, err := l.ByOffset(t.Context(), name, 1); err != nil || e.ID != "a" {
					t.Errorf("read %v, %v", e, err)
				}
			}
		})
	}
	for ; drops.Load() < 20; time.Sleep(100 * time.Microsecond) {
		if must(l.DropIfUnused(1, 0, nothingDerived))(t) {
			drops.Add(1)
		}
	}
	callers.Wait()
}
