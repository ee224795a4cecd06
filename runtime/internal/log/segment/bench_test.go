package segment

import (
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

var (
	benchEvents = flag.Int("bench-events", 100_000, "how many events BenchmarkStored stores")
	message     = fmt.Appendf(nil, `{"speaker":"user","text":%q}`, strings.Repeat("word ", 40))
)

func messages(from, count int) []event.Event {
	batch := make([]event.Event, count)
	for i := range batch {
		batch[i] = event.Event{
			ID: fmt.Sprint("message-", from+i), Type: "agent.message.recorded",
			EntityID: fmt.Sprint("conversation-", (from+i)/50), Payload: message,
		}
	}
	return batch
}

func BenchmarkRecord(b *testing.B) {
	for name, e := range map[string]event.Event{"message": messages(1, 1)[0], "embedding": embedding(b, 1, 384)} {
		for version := range uint32(formatVersion) {
			s := &segment{version: version + 1}
			record := s.appendRecord(nil, &e)
			b.Run(fmt.Sprintf("%s/v%d/encode", name, s.version), func(b *testing.B) {
				for b.Loop() {
					record = s.appendRecord(record[:0], &e)
				}
				b.ReportMetric(float64(len(record)), "bytes")
			})
			b.Run(fmt.Sprintf("%s/v%d/decode", name, s.version), func(b *testing.B) {
				for decoded := new(event.Event); b.Loop(); {
					s.decodeRecord(record, decoded)
				}
			})
		}
	}
}

func openDir(b *testing.B, dir string) *Log {
	l, err := Open(dir, Options{})
	check(b, err)
	return l
}

func BenchmarkAppend(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		file, err := vfs.OS().Create(filepath.Join(b.TempDir(), "bare"))
		check(b, err)
		defer file.Close()
		for at := 0; b.Loop(); at += len(message) {
			_, err := file.WriteAt(message, int64(at))
			check(b, err, file.Sync())
		}
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
	})
	for _, load := range []struct{ writers, batch int }{{1, 1}, {64, 1}, {1, 1000}} {
		b.Run(fmt.Sprintf("%+v", load), func(b *testing.B) {
			l := openDir(b, b.TempDir())
			defer l.Close()
			var next atomic.Int64
			var group sync.WaitGroup
			b.ResetTimer()
			for range load.writers {
				group.Go(func() {
					for i := int(next.Add(1)); i <= b.N; i = int(next.Add(1)) {
						if _, err := l.Append(b.Context(), testTenant, messages(i*load.batch, load.batch)); err != nil {
							b.Error(err)
						}
					}
				})
			}
			group.Wait()
			b.ReportMetric(float64(b.N*load.batch)/b.Elapsed().Seconds(), "events/s")
		})
	}
}

func heapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkStored(b *testing.B) {
	dir, count := b.TempDir(), *benchEvents
	l := openDir(b, dir)
	for from := 0; from < count; from += 1000 {
		_, err := l.Append(b.Context(), testTenant, messages(from, 1000))
		check(b, err)
	}
	check(b, l.Close())
	drain := func(l *Log, filter log.Filter) {
		for _, err := range l.Read(b.Context(), testTenant, filter) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
	byID := func(l *Log) {
		_, err := l.ByID(b.Context(), testTenant, "message-7")
		check(b, err)
	}
	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
	run("Open", func() { check(b, openDir(b, dir).Close()) })
	run("OpenAndByID", func() { l := openDir(b, dir); byID(l); check(b, l.Close()) })

	shared := openDir(b, dir)
	defer shared.Close()
	everyType := []string{"agent.*"}
	run("ByID", func() { byID(shared) })
	run("ReadAll", func() { drain(shared, log.Filter{}) })
	run("ReadType", func() { drain(shared, log.Filter{Types: everyType}) })
	run("ReadHead", func() { drain(shared, log.Filter{After: uint64(count - 1), Types: everyType}) })
	b.Run("Memory", func(b *testing.B) {
		for b.Loop() {
			before, l := heapBytes(), openDir(b, dir)
			for range 20 { // Enough to have every lookup built.
				byID(l)
				drain(l, log.Filter{EntityID: "none"})
				drain(l, log.Filter{Types: []string{"none"}})
			}
			b.ReportMetric((heapBytes()-before)/float64(count), "B/event")
			check(b, l.Close())
		}
	})
}
