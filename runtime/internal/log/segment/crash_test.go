package segment

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

var crashSeeds = flag.Uint64("crash-seeds", 300, "how many histories TestCrashes simulates")

var simulatedTenants = []string{testTenant, "other"}

// A simulation drives a log beside a model of what it may hold after a crash:
// a prefix of the batches, no shorter than those known to be durable.
type simulation struct {
	t       *testing.T
	random  *rand.Rand
	mem     *vfs.Mem
	options Options
	log     *Log

	batches [][]event.Event
	durable int
	nextID  int
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	cryptotest.SetGlobalRandom(t, seed)
	s := &simulation{t: t, random: rand.New(rand.NewPCG(seed, 1)), mem: vfs.NewMem()}
	s.options.SegmentBytes = []int64{1, 600, 3000, 1 << 20}[seed%4]
	s.options.SyncInterval = []time.Duration{0, time.Hour}[seed/4%2]
	s.options.Now = func() time.Time { return time.Unix(1_700_000_000, 0) }
	return s
}

// allow fails the test on any error but an injected one.
func (s *simulation) allow(err error) (ok bool) {
	s.t.Helper()
	if err != nil && !errors.Is(err, vfs.ErrInjected) {
		s.t.Fatal(err)
	}
	return err == nil
}

// open opens the log and compares it with the model. What it shows is durable.
func (s *simulation) open() (ok bool) {
	s.options.FS = s.mem
	var err error
	if s.log, err = Open(testDir, s.options); !s.allow(err) {
		return false
	}
	var got []event.Event
	for _, tenant := range simulatedTenants {
		if _, err := s.log.Purge(s.t.Context(), tenant); !s.allow(err) {
			return false
		}
		events, err := readAll(s.t, s.log, tenant, log.Filter{})
		if !s.allow(err) {
			return false
		}
		got = append(got, events...)
	}
	slices.SortFunc(got, func(a, b event.Event) int { return int(a.Offset) - int(b.Offset) })
	kept := len(s.batches)
	for kept > 0 && (len(got) == 0 || s.batches[kept-1][0].Offset > got[len(got)-1].Offset) {
		kept--
	}
	if kept < s.durable {
		s.t.Fatalf("found %d batches of the %d that were durable", kept, s.durable)
	}
	s.batches, s.durable = s.batches[:kept], kept
	want, erased := s.model()
	if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		s.t.Fatalf("got %v, want %v", got, want)
	}
	s.wantGone(erased)
	return true
}

// model sorts the events of the batches by what their receipts say.
func (s *simulation) model() (kept, erased []event.Event) {
	for _, e := range slices.Concat(s.batches...) {
		if kept = append(kept, e); e.Type != log.TypeReceipt {
			continue
		}
		receipt, err := log.ReadReceipt(&e)
		check(s.t, err)
		if i := slices.IndexFunc(kept, func(e event.Event) bool { return e.Offset == receipt.First }); i >= 0 {
			erased = append(erased, kept[i])
			kept = slices.Delete(kept, i, i+1)
		}
	}
	return kept, erased
}

// wantGone checks that no file would hold the events after a power cut.
func (s *simulation) wantGone(erased []event.Event) {
	disk := s.mem.IfCrashed(s.random.Uint64())
	names, _ := disk.List(testDir)
	for _, name := range names {
		data, err := vfs.ReadFile(disk, testDir+"/"+name)
		check(s.t, err)
		unpacked, _ := SalvageFile(name, data) // Any file but a segment is plain.
		for _, e := range erased {
			if bytes.Contains(data, []byte(e.ID)) || slices.ContainsFunc(unpacked, func(held event.Event) bool { return held.ID == e.ID }) {
				s.t.Fatalf("%s holds the erased event %s", name, e.ID)
			}
		}
	}
}

// newReceipt returns a batch that erases one of a new batch's elders, or that batch.
func (s *simulation) newReceipt() []event.Event {
	batch, key := s.newBatch(), log.Key{Format: 1, Secret: []byte("secret")}
	kept, _ := s.model()
	kept = slices.DeleteFunc(kept, func(e event.Event) bool { return e.TenantID != batch[0].TenantID || e.Type != note("").Type })
	if len(kept) == 0 || len(batch) < 2 {
		return batch
	}
	target := &kept[s.random.IntN(len(kept))]
	receipt, err := log.Receipt{First: target.Offset, Erased: log.Erasures{key.Erased(target)}}.Event("", "")
	check(s.t, err)
	batch[0].Type, batch[0].Payload = log.TypeKey, []byte(`{"format":1,"secret":"c2VjcmV0"}`)
	batch[1].Type, batch[1].Payload = receipt.Type, receipt.Payload
	return batch
}

func (s *simulation) newBatch() []event.Event {
	offset := uint64(len(slices.Concat(s.batches...)))
	tenant, now := simulatedTenants[s.random.IntN(2)], s.options.Now().UTC()
	batch := make([]event.Event, 1+s.random.IntN(2))
	for i := range batch {
		s.nextID++
		offset++
		// Few sizes, so that a new frame often ends where a lost one did.
		batch[i] = note(fmt.Sprintf("id%05d%s", s.nextID, strings.Repeat("x", 40*s.random.IntN(2))))
		batch[i].TenantID, batch[i].Offset, batch[i].Timestamp, batch[i].RecordedAt = tenant, offset, now, now
	}
	return batch
}

// step does one thing, and reports whether the log still takes writes.
func (s *simulation) step() (ok bool) {
	var err error
	switch ctx, choice := s.t.Context(), s.random.IntN(10); {
	case choice == 0:
		if err = s.log.Sync(ctx); err == nil {
			s.durable = len(s.batches)
		}
	case choice == 1 && len(s.batches) > 0:
		i := s.random.IntN(len(s.batches))
		var acks []event.Ack
		if acks, err = s.log.Append(ctx, s.batches[i][0].TenantID, s.batches[i]); err == nil {
			if s.durable = max(s.durable, i+1); !acks[0].Duplicate || acks[0].Offset != s.batches[i][0].Offset {
				s.t.Fatalf("a retry got %+v", acks)
			}
		}
	default:
		batch := s.newBatch()
		if choice < 5 {
			batch = s.newReceipt()
		}
		_, err = s.log.Append(ctx, batch[0].TenantID, batch)
		if err == nil || errors.Is(err, ErrWritesRefused) { // Any other error means that nothing was stored.
			s.batches = append(s.batches, batch)
		}
		if err == nil && s.options.SyncInterval == 0 {
			s.durable = len(s.batches)
		}
		if err == nil && batch[0].Type == log.TypeKey {
			if _, err = s.log.Purge(ctx, batch[0].TenantID); err == nil {
				s.durable = len(s.batches)
				_, erased := s.model()
				s.wantGone(erased[len(erased)-1:])
			}
		}
	}
	s.allow(err)
	return !errors.Is(err, ErrWritesRefused)
}

// live runs one process, from Open to Close or to its death.
func (s *simulation) live(steps int, closes bool) {
	if !s.open() {
		return
	}
	for range steps {
		if !s.step() {
			break
		}
	}
	if closes && s.allow(s.log.Close()) {
		s.durable = len(s.batches)
	}
}

// finish checks that a sound disk gives a sound log, now and after a power cut.
func (s *simulation) finish() {
	s.mem.Intercept(nil)
	for range 2 {
		if !s.open() || !s.step() {
			s.t.Fatal("the log did not recover")
		}
		wantSound(s.t, s.log)
		s.mem = s.mem.Crash(s.random.Uint64())
	}
}

// dieAt fails every call from the nth on, so that the process does no more.
func dieAt(mem *vfs.Mem, n int) {
	mem.Intercept(func(vfs.Call) error {
		if n--; n <= 0 {
			return vfs.ErrInjected
		}
		return nil
	})
}

func TestCrashes(t *testing.T) {
	for seed := range *crashSeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			s := newSimulation(t, seed)
			for range 12 {
				// Open makes about a dozen calls for each segment.
				names, _ := s.mem.List(testDir)
				switch n := 1 + s.random.IntN(60+6*len(names)); s.random.IntN(3) {
				case 0:
					dieAt(s.mem, n)
				case 1:
					s.mem.FailNth(n)
				}
				s.live(s.random.IntN(10), s.random.IntN(3) == 0)
				if s.mem.Intercept(nil); s.random.IntN(2) == 0 {
					s.mem = s.mem.Crash(s.random.Uint64())
				}
			}
			s.finish()
		})
	}
}

// A process may die at any call of an erasure. Once the next has purged, no power
// cut brings the event back.
func TestAnErasureThatAnotherProcessFinishesIsDurable(t *testing.T) {
	for n, died := 1, true; died; n++ {
		s := newSimulation(t, 3)
		s.open()
		var batch []event.Event
		for batch == nil || batch[0].Type != log.TypeKey {
			batch = s.newReceipt()
			_, err := s.log.Append(t.Context(), batch[0].TenantID, batch)
			check(t, err)
			s.batches = append(s.batches, batch)
		}
		dieAt(s.mem, n)
		_, err := s.log.Purge(t.Context(), batch[0].TenantID)
		died = !s.allow(err)
		s.mem.Intercept(nil)
		s.open()
		_, erased := s.model()
		for range 20 {
			s.wantGone(erased)
		}
	}
}

func TestEachCallFails(t *testing.T) {
	for _, seed := range []uint64{1, 2, 5, 6} {
		for _, powerCut := range []bool{false, true} {
			for n, reached := 1, true; reached; n++ {
				reached = false
				t.Run(fmt.Sprintf("seed%d/cut=%t/call%d", seed, powerCut, n), func(t *testing.T) {
					s := newSimulation(t, seed)
					failed := s.mem.FailNth(n)
					s.live(10, true)
					s.live(6, false)
					s.live(6, true)
					if reached = failed(); powerCut {
						s.mem = s.mem.Crash(uint64(n))
					}
					s.finish()
				})
			}
		}
	}
}
