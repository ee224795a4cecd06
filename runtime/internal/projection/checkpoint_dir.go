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

// The kinds of checkpoint, by the end of their names.
const (
	imageSuffix   = ".ckpt"
	segmentSuffix = ".part"
	// A file of rowsSuffix is empty. It says how far the rows in the table store go.
	rowsSuffix = ".rows"
)

// checkpoint is what a file's name says: that it covers the log in (after, through].
type checkpoint struct {
	suffix         string
	after, through uint64
	// receipt is the last that it is known to heed. A segment's is raised by renaming it.
	receipt uint64
}

func (c checkpoint) name() string {
	if c.suffix == imageSuffix {
		return fmt.Sprintf("%020d%s", c.through, c.suffix)
	}
	return fmt.Sprintf("%020d-%d-%d%s", c.through, c.after, c.receipt, c.suffix)
}

func parseCheckpoint(name string) (c checkpoint, ok bool) {
	c.suffix = filepath.Ext(name)
	var numbers [3]uint64
	for i, digits := range strings.SplitN(strings.TrimSuffix(name, c.suffix), "-", len(numbers)) {
		numbers[i], _ = strconv.ParseUint(digits, 10, 64) // The name is compared below.
	}
	c.through, c.after, c.receipt = numbers[0], numbers[1], numbers[2]
	known := c.suffix == imageSuffix || c.suffix == segmentSuffix || c.suffix == rowsSuffix
	return c, known && c.after < c.through && c.name() == name
}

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

func (s *checkpointDir) path(c checkpoint) string { return filepath.Join(s.dir, c.name()) }

// list returns the checkpoints by where they end, oldest first.
func (s *checkpointDir) list() []checkpoint {
	names, _ := s.fs.List(s.dir) // A directory that cannot be read holds nothing of use.
	var found []checkpoint
	for _, name := range names {
		if c, ok := parseCheckpoint(name); ok {
			found = append(found, c)
		}
	}
	return found
}

// newest returns the end of the last checkpoint up to an offset, or 0.
func (s *checkpointDir) newest(through uint64) uint64 {
	for _, c := range slices.Backward(s.list()) {
		if c.through <= through {
			return c.through
		}
	}
	return 0
}

func (s *checkpointDir) drop(choose func(checkpoint) bool) error {
	for _, c := range s.list() {
		if !choose(c) {
			continue
		}
		if err := s.fs.Remove(s.path(c)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("drop a checkpoint: %w", err)
		}
	}
	return nil
}

func (s *checkpointDir) dropFrom(first uint64) error {
	return s.drop(func(c checkpoint) bool { return c.through >= first })
}

func (s *checkpointDir) put(c checkpoint, write func(io.Writer) error) error {
	if err := vfs.MakeDir(s.fs, s.dir); err != nil {
		return err
	}
	temp := filepath.Join(s.dir, rand.Text()+vfs.TempSuffix)
	file, err := s.fs.Create(temp)
	if err != nil {
		return err
	}
	if err = errors.Join(write(io.NewOffsetWriter(file, 0)), file.Close()); err == nil {
		err = s.fs.Rename(temp, s.path(c))
	}
	if err != nil {
		_ = s.fs.Remove(temp) // Or else the next Sweep does.
	}
	return err
}

func withFile(fsys vfs.FS, path string, read func(io.Reader) error) error {
	file, err := fsys.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(io.NewSectionReader(file, 0, math.MaxInt64))
}

func isUnusable(err error) bool {
	_, unreadable := errors.AsType[*fs.PathError](err)
	return unreadable || errors.Is(err, errBadCheckpoint)
}

// read reads a checkpoint, and reports whether it was good. A bad one is dropped.
func (t *foldSpec) read(ctx context.Context, c checkpoint, read func(context.Context, io.Reader, checkpoint) error) (good bool, _ error) {
	path := t.checkpoints.path(c)
	err := withFile(t.checkpoints.fs, path, func(r io.Reader) error { return read(ctx, r, c) })
	if !isUnusable(err) {
		return err == nil, err
	}
	if !errors.Is(err, errOutdated) && !errors.Is(err, fs.ErrNotExist) {
		t.note("dropped %s and folded those events again: %v", path, err)
	}
	_ = t.checkpoints.fs.Remove(path) // If it stays, it is passed over again.
	return false, nil
}

func (t *foldSpec) note(format string, args ...any) {
	const keptNotes = keptImages + 1
	note := fmt.Sprintf(format, args...)
	t.engine.Logger.Warn(note, "plugin", t.plugin.Name(), "tenant", t.tenant)
	t.checkpoints.mu.Lock()
	defer t.checkpoints.mu.Unlock()
	t.checkpoints.notes = append(t.checkpoints.notes[max(0, len(t.checkpoints.notes)-keptNotes):], note)
}
