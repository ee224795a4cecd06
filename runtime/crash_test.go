package runtime_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

var (
	crashSeeds  = flag.Uint64("crash-seeds", 80, "how many histories TestCrashes simulates")
	failedCalls = flag.Int("failed-calls", 20, "about how many calls TestEachCallFails fails in turn, for each way to keep state")
)

// A simulation drives a whole store, on a disk that fails, beside a model. The
// seed fixes the steps and the faults, but projections have goroutines of their
// own, so the nth call can differ from run to run.
type simulation struct {
	t       *testing.T
	random  *rand.Rand
	disk    *vfs.Mem
	options runtime.Options
	store   *runtime.Store

	segmentBytes int64
	// keeping is how the plugin keeps its state.
	keeping string
	// faults counts the calls that were made to fail since the store opened.
	faults atomic.Int64

	tenants []*tenantModel
	secrets int
	// versions are those that the plugin may have. The empty one is none.
	versions []string
}

// bareDisk holds a store without the built-in plugins, which take long to load.
func bareDisk(t *testing.T) *vfs.Mem {
	disk := vfs.NewMem()
	s := must(runtime.Open(t.Context(), runtime.OnFiles(runtime.Options{Lazy: true}, disk, 0)))(t)
	for _, name := range runtime.Builtins() {
		must(s.Remove(t.Context(), name))(t)
	}
	must(0, s.Close())(t)
	return disk
}

func newSimulation(t *testing.T, bare *vfs.Mem, cacheDir string, seed uint64) *simulation {
	return &simulation{
		t: t, random: rand.New(rand.NewPCG(seed, 1)), disk: bare.IfCrashed(0),
		options:      runtime.Options{CacheDir: cacheDir, Lazy: seed%4 != 3, Wait: time.Minute},
		segmentBytes: []int64{1500, 30_000, 0}[seed%3],
		keeping:      keepings[0],
		tenants:      []*tenantModel{{name: "default"}, {name: "other"}}, versions: []string{""},
	}
}

// failWhen fails each call for which fault, given its number from 1, has an error.
func (s *simulation) failWhen(fault func(n int, call vfs.Call) error) {
	calls := 0
	s.disk.Intercept(func(call vfs.Call) error {
		calls++
		err := fault(calls, call)
		if err != nil {
			s.faults.Add(1)
			s.t.Logf("call %d fails: %s %s", calls, call.Op, call.Path)
		}
		return err
	})
}

func errIf(fails bool, err error) error {
	if fails {
		return err
	}
	return nil
}

// breakDisk picks what goes wrong in the next life.
func (s *simulation) breakDisk() {
	at, length, syncs := 1+s.random.IntN(50<<s.random.IntN(4)), s.random.IntN(100), 1+s.random.IntN(12)
	s.failWhen([]func(int, vfs.Call) error{
		func(int, vfs.Call) error { return nil },
		func(n int, _ vfs.Call) error { return errIf(n == at, vfs.ErrInjected) },
		func(n int, _ vfs.Call) error { return errIf(n >= at, vfs.ErrInjected) }, // The process dies there.
		func(n int, call vfs.Call) error {
			takesRoom := call.Op == vfs.OpWrite || call.Op == vfs.OpCreate || call.Op == vfs.OpMkdir
			return errIf(takesRoom && n >= at && n <= at+length, syscall.ENOSPC)
		},
		func(_ int, call vfs.Call) error {
			if call.Op != vfs.OpSync && call.Op != vfs.OpSyncDir {
				return nil
			}
			syncs--
			return errIf(syncs == 0, vfs.ErrInjected)
		},
	}[s.random.IntN(5)])
}

func (s *simulation) blamesTheDisk(text string) bool {
	return s.faults.Load() > 0 && (strings.Contains(text, vfs.ErrInjected.Error()) || strings.Contains(text, syscall.ENOSPC.Error()))
}

// allow fails the test on any error but one that names an injected fault.
func (s *simulation) allow(what string, err error) (ok bool) {
	s.t.Helper()
	s.t.Logf("%s: %v", what, err)
	if err != nil && (!s.blamesTheDisk(err.Error()) || errors.Is(err, runtime.ErrDamaged)) {
		s.t.FailNow()
	}
	return err == nil
}

// live runs one process: it opens the store, holds it to the model, and works.
func (s *simulation) live(work func(), closes bool) {
	var err error
	s.faults.Store(0)
	s.store, err = runtime.Open(s.t.Context(), runtime.OnFiles(s.options, s.disk, s.segmentBytes))
	if !s.allow("open", err) {
		return
	}
	defer func() {
		if !closes { // A killed process does no more to the disk.
			s.faults.Add(1)
			s.disk.Intercept(func(vfs.Call) error { return vfs.ErrInjected })
		}
		s.allow("close", s.store.Close())
	}()
	// Opening must finish an erasure by itself, though a read would too.
	opened, held := s.disk.IfCrashed(s.random.Uint64()), s.store.UnfinishedErasures()
	for _, m := range s.tenants {
		if _, ok := s.read(m, true); !ok {
			return
		}
		if len(held) == 0 || !s.blamesTheDisk(held[0].Reason) {
			m.wantGone(s.t, opened)
		}
	}
	s.versions = []string{s.version()}
	work()
}

func (s *simulation) cutPower() {
	s.t.Log("the power fails")
	s.disk = s.disk.Crash(s.random.Uint64())
}

// finish checks that a sound disk gives a sound store, now and after a power cut.
func (s *simulation) finish() {
	s.disk.Intercept(nil)
	for range 2 {
		s.live(func() {
			s.append(s.tenants[0], 1)
			s.query(s.tenants[0])
			s.query(s.tenants[1])
			for _, problem := range must(s.store.Verify(s.t.Context()))(s.t).Problems {
				// Images and segments are never synced, and a store of tables that was half made lacks its format.
				if !strings.Contains(problem, ".ckpt") && !strings.Contains(problem, ".part") && !strings.Contains(problem, "FORMAT: file does not exist") {
					s.t.Fatal(problem)
				}
			}
		}, true)
		s.cutPower()
	}
}

func TestCrashes(t *testing.T) {
	t.Parallel()
	bare, cacheDir := bareDisk(t), t.TempDir()
	for seed := range *crashSeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, bare, cacheDir, seed)
			s.keeping = keepings[seed/4%4]
			s.live(func() { s.install(0) }, true)
			for range 6 {
				s.breakDisk()
				s.live(func() {
					for range s.random.IntN(8) {
						s.step()
					}
				}, s.random.IntN(3) > 0)
				if s.random.IntN(2) == 0 {
					s.cutPower()
				}
			}
			s.finish()
		})
	}
}

// One process fails to sync its intent, the next stores the receipt and gets no
// further, and then the power fails. Opening must still finish the erasure.
func TestAReceiptNeverOutlastsItsIntent(t *testing.T) {
	t.Parallel()
	bare, cacheDir := bareDisk(t), t.TempDir()
	for seed := range uint64(16) {
		s := newSimulation(t, bare, cacheDir, seed)
		s.live(func() {
			s.append(s.tenants[0], 2)
			s.failWhen(func(_ int, call vfs.Call) error { return errIf(call.Op == vfs.OpSyncDir, vfs.ErrInjected) })
			s.forget(s.tenants[0])
		}, false)
		s.failWhen(func(_ int, call vfs.Call) error {
			return errIf(call.Op == vfs.OpCreate && strings.HasSuffix(call.Path, ".seg.tmp"), vfs.ErrInjected)
		})
		s.live(func() {}, false)
		s.cutPower()
		s.live(func() {}, true)
	}
}

// story makes every kind of I/O call, and erases what checkpoints of three
// modules hold: one in use, one kept for a rollback and one swept away.
func (s *simulation) story() {
	m := s.tenants[0]
	s.live(func() { s.append(m, checkpointEvents); s.install(0); s.install(1) }, true)
	s.live(func() { s.query(m); s.install(2) }, true)
	s.live(func() { s.append(s.tenants[1], 2); s.forget(m); s.query(m) }, true)
	s.live(func() { s.maintain(); s.forget(m); s.append(m, 1) }, false)
}

func TestEachCallFails(t *testing.T) {
	t.Parallel()
	for _, keeping := range keepings {
		t.Run(keeping, func(t *testing.T) { failEachCall(t, keeping) })
	}
}

func failEachCall(t *testing.T, keeping string) {
	bare, cacheDir, calls := bareDisk(t), t.TempDir(), 0
	const seed = 1
	s := newSimulation(t, bare, cacheDir, seed)
	s.keeping = keeping
	s.failWhen(func(n int, _ vfs.Call) error { calls = n; return nil })
	s.story()
	for at := 1; at <= calls; at += max(1, calls / *failedCalls) {
		for _, how := range []string{"once", "once-then-cut", "dies-then-cut"} {
			t.Run(fmt.Sprintf("call%d/%s", at, how), func(t *testing.T) {
				t.Parallel()
				s := newSimulation(t, bare, cacheDir, seed)
				s.keeping = keeping
				s.failWhen(func(n int, _ vfs.Call) error {
					return errIf(n == at || n > at && how == "dies-then-cut", vfs.ErrInjected)
				})
				if s.story(); how != "once" {
					s.disk = s.disk.Crash(uint64(at))
				}
				s.finish()
			})
		}
	}
}
