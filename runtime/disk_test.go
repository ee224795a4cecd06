package runtime_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/datatest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// openBare returns a store without the built-in plugins, on a disk in memory unless that is nil.
func openBare(t *testing.T, disk *vfs.Mem) *store {
	s := open(t, func(o *runtime.Options) {
		if disk != nil {
			o.Dir = ""
			*o = runtime.OnFiles(*o, disk, 0)
		}
	})
	for _, name := range runtime.Builtins() {
		must(s.Remove(t.Context(), name))(t)
	}
	return s
}

// fill gives a tenant a batch of events, whose ids and texts are a word and a number.
func (s *store) fill(tenant, word string, count int) runtime.Appended {
	s.t.Helper()
	events := make([]event.Event, count)
	for i := range events {
		events[i] = trailEvent(fmt.Sprint(word, i), "entity", fmt.Sprintf("<%s%d>%s", word, i, strings.Repeat(".", 200)))
	}
	return must(s.Append(s.t.Context(), tenant, events...))(s.t)
}

func (s *store) count(tenant string) (int, error) {
	page, err := s.Events(s.t.Context(), runtime.EventsRequest{Tenant: tenant, Limit: 10_000})
	return page.Count, err
}

func (s *store) tryForget(tenant, id string) error {
	_, err := s.Forget(s.t.Context(), runtime.ForgetRequest{Tenant: tenant, IDs: []string{id}})
	return err
}

// leaveFree shrinks a disk until it has so many bytes free.
func leaveFree(disk *vfs.Mem, freeBytes int64) {
	const plenty = 1 << 40
	disk.SetCapacity(plenty)
	free, _ := disk.FreeBytes("/")
	disk.SetCapacity(plenty - free + freeBytes)
}

func memFilesWith(t *testing.T, disk *vfs.Mem, text string) []string {
	return datatest.Paths(must(datatest.Find(disk, "/memory", text))(t))
}

func memFilesEnding(disk *vfs.Mem, suffix string) []string {
	return slices.DeleteFunc(memFiles(disk, "/memory"), func(path string) bool { return !strings.HasSuffix(path, suffix) })
}

// editSegment changes the file of a store's only segment.
func (s *store) editSegment(edit func(data []byte) []byte) {
	path := must(filepath.Glob(filepath.Join(s.options.Dir, "log", "*.seg")))(s.t)[0]
	data := edit(must(os.ReadFile(path))(s.t))
	file := must(os.OpenFile(path, os.O_WRONLY, 0))(s.t) // Not emptied first, since the store may be reading it.
	_, err := file.Write(data)
	must(0, errors.Join(err, file.Truncate(int64(len(data))), file.Close()))(s.t)
}

func flipAt(text string) func([]byte) []byte {
	return func(data []byte) []byte {
		data[bytes.Index(data, []byte(text))] ^= 1
		return data
	}
}

func (s *store) wantHeld(tenant, id string, cause error, remedy string) {
	s.t.Helper()
	_, err := s.count(tenant)
	featuretest.FailsWith(s.t, err, cause, remedy)
	_, err = s.Event(s.t.Context(), tenant, id)
	featuretest.FailsWith(s.t, err, cause, remedy)
	_, err = s.Export(s.t.Context(), runtime.ExportRequest{Tenant: tenant})
	featuretest.FailsWith(s.t, err, cause, remedy)
	status := must(s.Status(s.t.Context(), runtime.StatusRequest{Tenant: tenant}))(s.t)
	if status.Status != runtime.Unavailable || !strings.Contains(status.Reason, remedy) || len(status.Erasures) == 0 {
		s.t.Fatalf("the status is %+v", status)
	}
}

func TestCheckpointsGiveWayToTheLogAndToErasures(t *testing.T) {
	for name, needRoom := range map[string]func(*store){
		"append": func(s *store) { s.fill("b", "more", 3) },
		"forget": func(s *store) { must(0, s.tryForget("b", "other0"))(s.t) },
	} {
		t.Run(name, func(t *testing.T) {
			disk := vfs.NewMem()
			s := openBare(t, disk)
			must(s.Install(t.Context(), runtime.InstallRequest{Module: trail(t, 0), Force: true}))(t)
			s.fill("a", "note", checkpointEvents)
			s.fill("b", "other", 2)
			query := runtime.QueryRequest{Tenant: "a", Plugin: "trail", Query: "state"}
			want := must(s.Query(t.Context(), query))(t)
			s.restart()
			if len(memFilesEnding(disk, ".ckpt")) == 0 {
				t.Fatal("there is no checkpoint to give up")
			}
			// The log fits a second time only in the checkpoint's room.
			checkpointBytes := len(must(vfs.ReadFile(disk, memFilesEnding(disk, ".ckpt")[0]))(t))
			logBytes := len(must(vfs.ReadFile(disk, memFilesEnding(disk, ".seg")[0]))(t))
			if leaveFree(disk, 0); name == "forget" {
				leaveFree(disk, int64(max(0, logBytes-checkpointBytes/2)))
			}
			needRoom(s)

			leaveFree(disk, 20<<20)
			got := must(s.Query(t.Context(), query))(t)
			status := must(s.Status(t.Context(), runtime.StatusRequest{Tenant: "a"}))(t)
			s.close()
			if left := memFilesEnding(disk, ".ckpt"); len(left) > 0 || !bytes.Equal(got.Result, want.Result) || status.Disk == "" {
				t.Fatalf("the checkpoints are %v, the answer %+v, and the status %+v", left, got, status)
			}
		})
	}
}

// The room runs out at each step in turn: the intent, the receipt, the copy and the manifest.
func TestAnErasureWithNoRoomHoldsUpOnlyItsTenant(t *testing.T) {
	holds := 0
	for freeBytes, fits := int64(0), false; !fits; freeBytes += 29 {
		disk := vfs.NewMem()
		s := open(t, func(o *runtime.Options) { o.Dir = ""; *o = runtime.OnFiles(*o, disk, 0) })
		s.fill("a", "note", 2)
		s.fill("b", "other", 2)
		s.restart()
		leaveFree(disk, freeBytes)
		err := s.tryForget("a", "note0")
		if fits = err == nil; fits || strings.Contains(err.Error(), "nothing was forgotten") {
			continue
		}
		holds++
		for _, restart := range []bool{true, false} {
			s.wantHeld("a", "note0", syscall.ENOSPC, "free some space")
			if count := must(s.count("b"))(t); count != 2 {
				t.Fatalf("with %d bytes free, the other tenant has %d events", freeBytes, count)
			}
			if restart {
				s.restart()
			}
		}
		disk.SetCapacity(0)
		s.fill("b", "more", 1)
		if count := must(s.count("a"))(t); count != 1 || len(s.UnfinishedErasures()) > 0 || len(memFilesWith(t, disk, "<note0>")) > 0 {
			t.Fatalf("after %d bytes free, %d events are left, in %v", freeBytes, count, memFilesWith(t, disk, "<note0>"))
		}
		s.close()
	}
	if holds < 10 {
		t.Fatalf("only %d erasures were held up", holds)
	}
}

func TestErasuresFinishUnaskedOnceThereIsRoom(t *testing.T) {
	disk := vfs.NewMem()
	s := openBare(t, disk)
	s.fill("a", "note", 200)
	s.fill("b", "other", 200)
	s.restart()
	leaveFree(disk, 20<<10)
	featuretest.FailsWith(t, s.tryForget("a", "note0"), syscall.ENOSPC, "MiB free")
	featuretest.FailsWith(t, s.tryForget("b", "other0"), syscall.ENOSPC, "MiB free")
	if s.restart(); len(s.UnfinishedErasures()) != 2 {
		t.Fatalf("the unfinished erasures are %v", s.UnfinishedErasures())
	}
	if verified := must(s.Verify(t.Context()))(t); len(verified.Problems) != 2 {
		t.Fatalf("verifying gives %+v", verified)
	}
	disk.SetCapacity(0)
	eventually(t, "both are finished", func() bool { return len(s.UnfinishedErasures()) == 0 })
	if left := slices.Concat(memFilesWith(t, disk, "<note0>"), memFilesWith(t, disk, "<other0>")); len(left) > 0 {
		t.Fatalf("%v hold what was forgotten", left)
	}
}

// heldByDamage returns a store in which another tenant's damage holds up the forgetting of note0.
func heldByDamage(t *testing.T) *store {
	s := openBare(t, nil)
	s.fill("a", "note", 3)
	s.fill("damaged", "broken", 3)
	s.fill("b", "other", 3)
	s.editSegment(flipAt("<broken1>"))
	featuretest.FailsWith(t, s.tryForget("a", "note0"), runtime.ErrDamaged, "memrt repair")
	return s
}

func TestAnErasureThatMeetsDamageHoldsUpOnlyItsTenant(t *testing.T) {
	s := heldByDamage(t)
	for i, tenant := range []string{"a", "c"} {
		prompt := capture.Observation{ID: fmt.Sprint("p", i), Kind: capture.Prompt, Project: "shop", Session: "s", Text: "Deploy on Monday."}
		must(0, spool.In(s.options.Dir).Add(tenant, &prompt))(t)
	}
	s.restart()
	s.wantHeld("a", "note0", runtime.ErrDamaged, "memrt repair")
	must(s.Install(t.Context(), runtime.InstallRequest{Module: trail(t, 0), Force: true, Tenants: []string{"a", "b"}}))(t)
	status := must(s.Sync(t.Context(), runtime.StatusRequest{Tenant: "b"}))(t)
	if captured := must(s.count("c"))(t); status.Status != runtime.OK || len(status.Erasures) != 1 || captured == 0 {
		t.Fatalf("a hook's tenant has %d events, and another's status is %+v", captured, status)
	}

	s.editSegment(flipAt("=broken1>")) // The bit is put back.
	eventually(t, "it is finished", func() bool { return len(s.UnfinishedErasures()) == 0 })
	must(s.Event(t.Context(), "a", "p0"))(t)
	if left := s.filesWith("<note0>"); left != nil {
		t.Fatalf("%v hold what was forgotten", left)
	}
}

func TestRepairLeavesNoFileWithWhatWasForgotten(t *testing.T) {
	for name, then := range map[string]func(*store){
		"as it is":                     func(*store) {},
		"its intent removed":           func(s *store) { must(0, os.Remove(filepath.Join(s.options.Dir, "erasing")))(s.t) },
		"its receipt damaged":          func(s *store) { s.editSegment(flipAt(`"cause"`)) },
		"the forgotten record damaged": func(s *store) { s.editSegment(flipAt("note0")) },
		"the damage undone":            func(s *store) { s.editSegment(flipAt("=broken1>")) },
	} {
		t.Run(name, func(t *testing.T) {
			s := heldByDamage(t)
			s.close()
			then(s)
			repaired := must(runtime.Repair(t.Context(), s.options.Dir, false))(t)
			left := s.filesWith("<note0>")
			s.restart()
			if count := must(s.count("a"))(t); left != nil || count != 2 || repaired.Original != "" {
				t.Fatalf("%v hold it, %d events are left, and the repair says %+v", left, count, repaired)
			}
		})
	}
}

func TestForgettingALostEventRemovesTheOldLog(t *testing.T) {
	s := openBare(t, nil)
	s.fill("a", "note", 3)
	s.close()
	s.editSegment(flipAt("note1"))
	must(runtime.Repair(t.Context(), s.options.Dir, false))(t)
	if s.restart(); s.filesWith("<note1>") == nil {
		t.Fatal("the old log is not kept")
	}
	if err := s.tryForget("a", "note1"); !errors.Is(err, runtime.ErrNotFound) || s.filesWith("<note1>") != nil {
		t.Fatalf("forgetting gave %v, and %v hold it", err, s.filesWith("<note1>"))
	}
}

func TestRepairTellsOfALostEndAndNeverUsesItsOffsets(t *testing.T) {
	cut := func(s *store) {
		s.editSegment(func(data []byte) []byte {
			kept, _, _ := bytes.Cut(data, []byte("<late1>"))
			return kept
		})
	}
	remove := func(pattern string) func(*store) {
		return func(s *store) {
			must(0, os.Remove(must(filepath.Glob(filepath.Join(s.options.Dir, "log", pattern)))(s.t)[0]))(s.t)
		}
	}
	const lostEnds = `{"tenant":"a","first":4,"last":5},{"tenant":"whole","first":1,"last":2500}]`
	for name, c := range map[string]struct {
		damage []func(*store)
		lost   string
	}{
		"cut":                   {[]func(*store){cut}, "[" + lostEnds},
		"cut, with no manifest": {[]func(*store){cut, remove("manifest"), remove("*.idx")}, "[" + lostEnds},
		"cut, with an index":    {[]func(*store){cut, remove("heads")}, "[" + lostEnds},
		"cut, with neither":     {[]func(*store){cut, remove("heads"), remove("*.idx")}, "[]"},
		"missing":               {[]func(*store){remove("*.seg"), remove("*.idx")}, `[{"tenant":"a","first":1,"last":5},{"tenant":"whole","first":1,"last":2500}]`},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			s.fill("a", "early", 2)
			s.fill("a", "late", 3)
			s.fill("whole", "other", 2500)
			s.close()
			for _, damage := range c.damage {
				damage(s)
			}
			repaired := must(runtime.Repair(t.Context(), s.options.Dir, false))(t)
			isUnknown := repaired.UnknownBytes > 0 && slices.ContainsFunc(repaired.PerhapsLost, func(l runtime.LostEvents) bool { return l.Tenant == "a" })
			if lost := string(must(json.Marshal(repaired.Lost))(t)); lost != c.lost || isUnknown != (c.lost == "[]") {
				t.Fatalf("the repair says %+v", repaired)
			}
			s.restart()
			restored := open(t)
			restored.close()
			must(runtime.Restore(t.Context(), restored.options.Dir, bytes.NewReader(s.backup()), nil))(t)
			restored.restart()
			for _, s := range []*store{s, restored} {
				if a, whole := s.fill("a", "new", 1).LastOffset, s.fill("whole", "new", 1).LastOffset; a <= 5 || whole <= 2500 && !isUnknown {
					t.Fatalf("the next offsets are %d and %d", a, whole)
				}
			}
		})
	}
}
