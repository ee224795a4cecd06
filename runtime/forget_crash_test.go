package runtime_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// watchedFiles calls a function, once it has one, ahead of each change to the disk.
type watchedFiles struct {
	vfs.FS
	watcher atomic.Pointer[func()]
}

type watchedFile struct {
	vfs.File
	files *watchedFiles
}

func (w *watchedFiles) change() {
	if watcher := w.watcher.Load(); watcher != nil {
		(*watcher)()
	}
}

func (w *watchedFiles) Create(path string) (vfs.File, error) {
	file, err := w.FS.Create(path)
	return watchedFile{file, w}, err
}

func (w *watchedFiles) Edit(path string) (vfs.File, error) {
	file, err := w.FS.Edit(path)
	return watchedFile{file, w}, err
}

func (w *watchedFiles) Rename(from, to string) error {
	w.change()
	return w.FS.Rename(from, to)
}

func (w *watchedFiles) Remove(path string) error {
	w.change()
	return w.FS.Remove(path)
}

func (f watchedFile) WriteAt(data []byte, at int64) (int, error) {
	f.files.change()
	return f.File.WriteAt(data, at)
}

// asIfKilled returns a copy of a directory, as the death of its owner would leave it now.
func asIfKilled(t *testing.T, dir string) string {
	left := t.TempDir()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		to := left + strings.TrimPrefix(path, dir)
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(to, 0o700)
		case strings.HasSuffix(path, ".ckpt"): // It is large, and never changed in place.
			return os.Link(path, to)
		}
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) { // The store of tables removes files in the background.
			return nil
		} else if err != nil {
			return err
		}
		return os.WriteFile(to, data, 0o600)
	})
	if err != nil {
		t.Error(err)
	}
	return left
}

func TestAKillAtAnyStepOfAnErasureLeavesAllOrNothing(t *testing.T) {
	files := &watchedFiles{FS: vfs.OS()}
	s := open(t, func(o *runtime.Options) { o.SetFiles(files) })
	s.Write("old", "user:1", event.MemoryObserved{Key: "k", Value: "plugh"})
	s.Write("secret", "user:1", event.MemoryCorrected{Key: "k", Value: "xyzzy", Supersedes: "old"})
	s.Say("kept", "bread")
	s.Chatter()
	s.Hits(runtime.RecallRequest{Query: "xyzzy", Arms: []string{"bm25"}})
	if s.restart(); len(s.filesWith("xyzzy")) < 2 {
		t.Fatalf("only %v hold the secret: a checkpoint should too", s.filesWith("xyzzy"))
	}
	var killed []string
	watcher := func() { killed = append(killed, asIfKilled(t, s.options.Dir)) }
	files.watcher.Store(&watcher)
	s.forget(runtime.ForgetRequest{IDs: []string{"secret"}})
	files.watcher.Store(nil)

	finished := 0
	for step, dir := range killed {
		_, err := os.Stat(filepath.Join(dir, "erasing"))
		left := open(t, func(o *runtime.Options) { o.Dir = dir })
		held := left.filesWith("xyzzy") // Before any read, which would finish it too.
		if err != nil && finished == 0 {
			must(left.Event(t.Context(), "", "secret"))(t)
			left.close()
			continue
		}
		if receipts := must(left.Receipts(t.Context(), ""))(t).Receipts; held != nil || len(receipts) != 1 {
			t.Fatalf("after a kill at step %d, %v hold it, and the receipts are %+v", step, held, receipts)
		}
		if finished++; finished == 1 || step == len(killed)-1 {
			if ids := left.Reachable(runtime.RecallRequest{Query: "xyzzy plugh bread", Arms: []string{"bm25"}}); len(ids) != 1 || ids[0] != "kept" {
				t.Fatalf("after a kill at step %d, recall finds %v", step, ids)
			}
		}
		left.close()
	}
	if finished < 5 || finished == len(killed) {
		t.Fatalf("%d of %d kills came in mid-erasure", finished, len(killed))
	}
}
