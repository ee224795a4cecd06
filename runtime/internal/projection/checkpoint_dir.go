package projection

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	checkpointSuffix = ".ckpt"
	// keptCheckpoints is the newest, and six older ones for as-of queries.
	keptCheckpoints = 7
)

// checkpointDir is the directory of one projection's checkpoints. They are a cache:
// they are never synced, and losing one only costs time.
type checkpointDir struct {
	fs  vfs.FS
	dir string

	mu sync.Mutex
	// notes tell of the checkpoints that were dropped or could not be written.
	notes []string
}

func (e *Engine) pluginDir(plugin *Plugin) string {
	return filepath.Join(e.Dir, plugin.Name()+"."+plugin.Hash[:16])
}

func (e *Engine) checkpoints(plugin *Plugin, tenant string) *checkpointDir {
	return &checkpointDir{fs: e.FS, dir: filepath.Join(e.pluginDir(plugin), digest(tenant))}
}

func (s *checkpointDir) path(offset uint64) string {
	return filepath.Join(s.dir, fmt.Sprintf("%020d%s", offset, checkpointSuffix))
}

// offsets lists the checkpoints, oldest first.
func (s *checkpointDir) offsets() []uint64 {
	names, _ := s.fs.List(s.dir) // A directory that cannot be read holds nothing of use.
	var offsets []uint64
	for _, name := range names {
		digits, isCheckpoint := strings.CutSuffix(name, checkpointSuffix)
		if offset, err := strconv.ParseUint(digits, 10, 64); isCheckpoint && err == nil && offset > 0 {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}

// newest returns the offset of the last checkpoint up to an offset, or 0.
func (s *checkpointDir) newest(through uint64) uint64 {
	for _, offset := range slices.Backward(s.offsets()) {
		if offset <= through {
			return offset
		}
	}
	return 0
}

func (s *checkpointDir) dropFrom(first uint64) error {
	for _, offset := range s.offsets() {
		if offset >= first {
			if err := s.fs.Remove(s.path(offset)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("drop a checkpoint: %w", err)
			}
		}
	}
	return nil
}

func (s *checkpointDir) put(offset uint64, write func(io.Writer) error) error {
	if err := vfs.MakeDir(s.fs, s.dir); err != nil {
		return err
	}
	temp := filepath.Join(s.dir, rand.Text()+vfs.TempSuffix)
	file, err := s.fs.Create(temp)
	if err != nil {
		return err
	}
	if err = errors.Join(write(io.NewOffsetWriter(file, 0)), file.Close()); err == nil {
		err = s.fs.Rename(temp, s.path(offset))
	}
	if err != nil {
		_ = s.fs.Remove(temp) // Or else the next Sweep does.
		return err
	}
	for offsets := s.offsets(); len(offsets) > keptCheckpoints; {
		i := mostRedundant(offsets)
		if err := s.fs.Remove(s.path(offsets[i])); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		offsets = slices.Delete(offsets, i, i+1)
	}
	return nil
}

// mostRedundant picks the checkpoint, other than the newest, whose loss opens
// the smallest gap. Dropping those keeps the rest evenly spread.
func mostRedundant(offsets []uint64) int {
	best, smallest, before := 0, uint64(math.MaxUint64), uint64(0)
	for i := range len(offsets) - 1 {
		if gap := offsets[i+1] - before; gap < smallest {
			best, smallest = i, gap
		}
		before = offsets[i]
	}
	return best
}

func withFile(fsys vfs.FS, path string, read func(io.Reader) error) error {
	file, err := fsys.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(io.NewSectionReader(file, 0, math.MaxInt64))
}

func (t *foldSpec) note(format string, args ...any) {
	const keptNotes = keptCheckpoints + 1
	note := fmt.Sprintf(format, args...)
	t.engine.Logger.Warn(note, "plugin", t.plugin.Name(), "tenant", t.tenant)
	t.checkpoints.mu.Lock()
	defer t.checkpoints.mu.Unlock()
	t.checkpoints.notes = append(t.checkpoints.notes[max(0, len(t.checkpoints.notes)-keptNotes):], note)
}

// restore loads the newest good checkpoint up to an offset, if there is one,
// and drops the bad ones that it meets.
func (f *fold) restore(ctx context.Context, through uint64) error {
	for _, offset := range slices.Backward(f.checkpoints.offsets()) {
		if offset > through {
			continue
		}
		path := f.checkpoints.path(offset)
		err := withFile(f.checkpoints.fs, path, func(r io.Reader) error { return f.read(ctx, r, offset) })
		_, unreadable := errors.AsType[*fs.PathError](err)
		if !errors.Is(err, errBadCheckpoint) && !unreadable {
			return err
		}
		if !errors.Is(err, errOtherSkips) && !errors.Is(err, errOtherText) && !errors.Is(err, errErased) && !errors.Is(err, fs.ErrNotExist) {
			f.note("dropped %s and folded those events again: %v", path, err)
		}
		_ = f.checkpoints.fs.Remove(path) // If it stays, it is passed over again.
	}
	return nil
}
