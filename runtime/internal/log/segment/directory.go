package segment

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// parseName reads the name of a segment or an index, temporary or not.
func parseName(name string) (number, salt uint32, suffix string, ok bool) {
	_, err := fmt.Sscanf(name, stemFormat+"%s", &number, &salt, &suffix)
	kind := strings.TrimSuffix(suffix, vfs.TempSuffix)
	return number, salt, suffix, err == nil && (kind == segmentSuffix || kind == indexSuffix)
}

// checkUnlisted looks for events beyond the manifest's last segment. A crash
// can leave a segment there, but only an empty one.
func (l *Log) checkUnlisted(listed int, reasonFormat string) error {
	names, err := l.options.FS.List(l.dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		number, _, suffix, ok := parseName(name)
		if !ok || suffix != segmentSuffix || int(number) <= listed {
			continue
		}
		size, err := l.fileSize(filepath.Join(l.dir, name))
		if err != nil {
			return err
		}
		if size > segmentHeaderBytes {
			return &damage{l.manifestPath(), 0, fmt.Sprintf(reasonFormat, name)}
		}
	}
	return nil
}

func (l *Log) fileSize(path string) (int64, error) {
	file, err := l.options.FS.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Size()
}

// removeStrays removes what crashes left behind: temporary files, and segments
// that never got a frame. Strays are harmless, so it ignores failures.
func (l *Log) removeStrays() {
	names, _ := l.options.FS.List(l.dir)
	for _, name := range names {
		number, salt, suffix, ok := parseName(name)
		if !ok {
			continue
		}
		path := filepath.Join(l.dir, name)
		stray := strings.HasSuffix(suffix, vfs.TempSuffix)
		listed := number >= 1 && int(number) <= len(l.segments) && l.segments[number-1].salt == salt
		if !listed && suffix == segmentSuffix {
			size, err := l.fileSize(path)
			stray = err == nil && size <= segmentHeaderBytes
		}
		if stray {
			_ = l.options.FS.Remove(path)
		}
	}
}

// removeReplaced removes the files of listed segments' other versions, finished
// or not. The caller holds writeMu, or is opening the log.
func (l *Log) removeReplaced() error {
	names, err := l.options.FS.List(l.dir)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		number, salt, _, ok := parseName(name)
		return !ok || number < 1 || int(number) > len(l.segments) || l.segments[number-1].salt == salt
	})
	if len(names) == 0 && !l.writer.unsyncedRemoval {
		return nil
	}
	// A process that was killed may have renamed the manifest without syncing.
	if err := l.options.FS.SyncDir(l.dir); err != nil {
		return err
	}
	l.writer.unsyncedRemoval = true
	for _, name := range names {
		if err := l.options.FS.Remove(filepath.Join(l.dir, name)); err != nil {
			return err
		}
	}
	err = l.options.FS.SyncDir(l.dir)
	l.writer.unsyncedRemoval = err != nil
	return err
}
