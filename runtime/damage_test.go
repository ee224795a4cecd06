package runtime_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

var flipCount = flag.Int("flips", 16, "how many bytes of each file the tests of damage flip in turn")

// flipped yields copies of data with one bit flipped, at places spread over it.
func flipped(data []byte, count int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		random, stride := rand.New(rand.NewPCG(uint64(len(data)), 0)), max(1, len(data)/count)
		for from := 0; from < len(data); from += stride {
			at, damaged := from+random.IntN(min(stride, len(data)-from)), bytes.Clone(data)
			if damaged[at] ^= 1 << random.IntN(8); !yield(at, damaged) {
				return
			}
		}
	}
}

// specimen is a data directory to damage, and the events that it must show.
type specimen struct {
	dir    string
	events []event.Event
}

// newSpecimen has full segments with indexes, and a checkpoint with events after
// it. If erasing, the power failed before the receipt of an erasure was stored.
func newSpecimen(t *testing.T, keeping string, erasing bool) specimen {
	p := specimen{dir: t.TempDir()}
	s := newSimulation(t, bareDisk(t), filepath.Join(p.dir, "cache"), 0)
	m := s.tenants[0]
	s.keeping = keeping
	s.live(func() { s.append(m, checkpointEvents); s.install(0) }, true)
	s.live(func() {
		s.append(m, 3)
		if begun := false; erasing {
			s.failWhen(func(_ int, call vfs.Call) error {
				begun = begun || call.Op == vfs.OpRename && strings.Contains(call.Path, "erasing")
				return errIf(begun && strings.Contains(call.Path, "/log/"), vfs.ErrInjected)
			})
			s.forget(m)
		}
	}, !erasing)
	s.disk.Intercept(nil)
	for _, file := range memFiles(s.disk, "/memory") {
		path := filepath.Join(p.dir, strings.TrimPrefix(file, "/memory"))
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))(t)
		must(0, os.WriteFile(path, must(vfs.ReadFile(s.disk, file))(t), 0o600))(t)
	}
	p.events = eventsOf(m.notes(func(n *simNote) bool { return !slices.Contains(slices.Concat(m.begun...), n) }))
	return p
}

// eachDamage calls check with a copy of the directory for each flip in the files
// whose paths have a part.
func (p specimen) eachDamage(t *testing.T, part string, check func(t *testing.T, dir, path string)) {
	files := 0
	must(0, fs.WalkDir(os.DirFS(p.dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.Contains(file, part) {
			return err
		}
		files++
		for at, damaged := range flipped(must(os.ReadFile(filepath.Join(p.dir, file)))(t), *flipCount) {
			t.Run(fmt.Sprint(entry.Name(), "@", at), func(t *testing.T) {
				dir := t.TempDir()
				must(0, errors.Join(os.CopyFS(dir, os.DirFS(p.dir)), os.WriteFile(filepath.Join(dir, file), damaged, 0o600)))(t)
				check(t, dir, filepath.Join(dir, file))
			})
		}
		return nil
	}))(t)
	if files == 0 {
		t.Fatalf("no file has %q in its path", part)
	}
}

// ask returns the first failure of a store, and fails the test on a wrong answer.
func (p specimen) ask(t *testing.T, dir string) error {
	s, err := runtime.Open(t.Context(), runtime.Options{Dir: dir, CacheDir: filepath.Join(dir, "cache"), Lazy: true})
	if err != nil {
		return err
	}
	defer s.Close()
	answer, queryErr := s.Query(t.Context(), runtime.QueryRequest{Plugin: "trail", Query: "state"})
	if want, deadLetters := trailOf(p.events); queryErr == nil && (string(answer.Result) != want || answer.DeadLetters != deadLetters) {
		if answer.Status == runtime.OK {
			t.Fatalf("the plugin answers %+v, want %s", answer, want)
		}
		queryErr = fmt.Errorf("%w: %s", runtime.ErrDamaged, answer.Reason)
	}
	page, err := s.Events(t.Context(), runtime.EventsRequest{Limit: 1000})
	if err == nil && !slices.EqualFunc(page.Events, p.events, func(a, b event.Event) bool {
		return a.ID == b.ID && a.Offset == b.Offset && a.EntityID == b.EntityID && bytes.Equal(a.Payload, b.Payload)
	}) {
		t.Fatalf("the store shows other events: %d, for %d", page.Count, len(p.events))
	}
	if queryErr != nil {
		return queryErr
	}
	return err
}

func TestDamageToACacheChangesNoAnswer(t *testing.T) {
	t.Parallel()
	p := newSpecimen(t, "images", false)
	for _, part := range []string{".idx", ".ckpt", "cache/"} {
		p.eachDamage(t, part, func(t *testing.T, dir, _ string) { must(0, p.ask(t, dir))(t) })
	}
}

// notice asks a store about the present and the past, and returns whether it told of folding its events again.
func (p specimen) notice(t *testing.T, dir string) bool {
	s := open(t, func(o *runtime.Options) { o.Dir, o.CacheDir = dir, filepath.Join(dir, "cache") })
	for _, events := range [][]event.Event{p.events, p.events[:len(p.events)/2]} {
		request := runtime.QueryRequest{Plugin: "trail", Query: "state", AsOf: runtime.AsOfOffset(events[len(events)-1].Offset)}
		answer := must(s.Query(t.Context(), request))(t)
		if want, deadLetters := trailOf(events); string(answer.Result) != want || answer.DeadLetters != deadLetters {
			t.Fatalf("the plugin answers %+v, want %s", answer, want)
		}
	}
	return len(s.projection("trail").Warnings) > 0
}

func TestDamagedOrMissingStateIsFoldedAgainVisibly(t *testing.T) {
	t.Parallel()
	for keeping, parts := range map[string][]string{"tables": {".sst", "tables/MANIFEST", "FORMAT", "SEAL", "OPTIONS"}, "segments": {".part"}} {
		p := newSpecimen(t, keeping, false)
		for _, part := range parts {
			noticed := 0
			p.eachDamage(t, part, func(t *testing.T, dir, _ string) {
				if p.notice(t, dir) {
					noticed++
				}
			})
			// A flip may fall where nothing reads it.
			if noticed == 0 && part != "SEAL" && part != "OPTIONS" {
				t.Errorf("no damage to %s was told of", part)
			}
		}
		for _, file := range must(filepath.Glob(filepath.Join(p.dir, "projections", "tables", "*")))(t) {
			dir, name := t.TempDir(), filepath.Base(file)
			must(0, errors.Join(os.CopyFS(dir, os.DirFS(p.dir)), os.Remove(filepath.Join(dir, strings.TrimPrefix(file, p.dir)))))(t)
			if noticed := p.notice(t, dir); !noticed && (strings.HasSuffix(name, ".sst") || strings.HasPrefix(name, "marker.manifest")) {
				t.Errorf("the loss of %s was not told of", name)
			}
		}
		if p.notice(t, p.dir) {
			t.Errorf("a sound store with %s warns", keeping)
		}
	}
}

func TestDamageToTheLogIsNamedOrHarmless(t *testing.T) {
	t.Parallel()
	p := newSpecimen(t, "images", false)
	for _, part := range []string{"manifest", ".seg"} {
		p.eachDamage(t, part, func(t *testing.T, dir, path string) {
			if err := p.ask(t, dir); err != nil {
				featuretest.FailsWith(t, err, runtime.ErrDamaged, filepath.Base(path))
			}
		})
	}
}

func TestADamagedErasureIsNeverCarriedOut(t *testing.T) {
	t.Parallel()
	p := newSpecimen(t, "images", true)
	p.eachDamage(t, "erasing", func(t *testing.T, dir, path string) {
		featuretest.FailsWith(t, p.ask(t, dir), runtime.ErrDamaged, path)
	})
	must(0, p.ask(t, p.dir))(t)
}

func TestADamagedObservationIsRejected(t *testing.T) {
	t.Parallel()
	p := specimen{dir: t.TempDir()}
	prompt := capture.Observation{ID: "prompt", Kind: capture.Prompt, Project: "shop", Session: "s", Text: "Deploy on Monday, and never on a Friday."}
	must(0, spool.In(p.dir).Add("", &prompt))(t)
	p.eachDamage(t, "waiting/", func(t *testing.T, dir, path string) {
		s := open(t, func(o *runtime.Options) { o.Dir = dir })
		page, status := must(s.Events(t.Context(), runtime.EventsRequest{}))(t), spool.In(dir).Status()
		if page.Count != 0 || len(status.Rejections) != 1 || !strings.HasSuffix(status.Rejections[0].File, filepath.Base(path)) {
			t.Fatalf("%d events were admitted, and the spool has %+v", page.Count, status)
		}
	})
}

func TestADamagedBackupIsRefusedOrRestoresTheSame(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Add(trailEvent("a", "one", "first"), trailEvent("b", "two", "second"))
	s.forget(runtime.ForgetRequest{EntityID: "one"})
	for at, damaged := range flipped(s.backup(), *flipCount) {
		dir := t.TempDir()
		if _, err := runtime.Restore(t.Context(), dir, bytes.NewReader(damaged), nil); err != nil {
			featuretest.FailsWith(t, err, runtime.ErrInvalid, "backup")
			continue
		}
		got := open(t, func(o *runtime.Options) { o.Dir = dir }).exported(runtime.ExportRequest{})
		if !reflect.DeepEqual(got, s.exported(runtime.ExportRequest{})) {
			t.Fatalf("a flip at %d restores %v", at, got)
		}
	}
}

func TestADaemonDoesWithoutItsDamagedListOfWarmPartitions(t *testing.T) {
	t.Parallel()
	s := open(t, daemonOf(brokertest.Start(t).Topic(t), "a"), alone)
	for _, name := range runtime.Builtins() {
		must(s.Remove(t.Context(), name))(t)
	}
	must(s.Install(t.Context(), runtime.InstallRequest{Module: trail(t, 0)}))(t)
	note := trailEvent("a", "one", "first")
	note.Offset = s.Add(note)
	want, _ := trailOf([]event.Event{note})
	daemonOf(s.options.Kafka.Address, "a")(&s.options)
	s.restart()
	settled(t, s)
	s.close()

	warmPath := filepath.Join(s.options.Dir, "warm.json")
	warm := must(os.ReadFile(warmPath))(t)
	for at, damaged := range flipped(warm, min(max(1, *flipCount/4), len(warm))) {
		must(0, os.WriteFile(warmPath, damaged, 0o600))(t)
		s.restart()
		settled(t, s)
		answer := must(s.Query(t.Context(), runtime.QueryRequest{Plugin: "trail", Query: "state"}))(t)
		s.close()
		if string(answer.Result) != want {
			t.Fatalf("after a flip at %d the answer is %+v", at, answer)
		}
	}
}
