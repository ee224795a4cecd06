package segment

import (
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// makeRoom leaves the writer at the end of a segment that is not full and has
// the latest version. The manifest that lists it has that version too, so an
// older memrt refuses the log before it can meet a record that it would misread.
func (l *Log) makeRoom() error {
	if l.writer.file == nil && len(l.segments) > 0 {
		if err := l.resume(); err != nil {
			return err
		}
	}
	if len(l.segments) == 0 {
		return l.roll()
	}
	if last := l.lastSegment(); last.version < formatVersion || last.sizeBytes >= max(l.options.SegmentBytes, segmentHeaderBytes+1) {
		return l.roll()
	}
	return nil
}

// resume opens the last segment for writing. A process that was killed may have
// renamed the manifest or cut the file without syncing, which cannot be seen
// from here, so both are synced before anything is built on them.
func (l *Log) resume() error {
	s := l.lastSegment()
	file, err := l.options.FS.Edit(s.path())
	if err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	l.writer.file, l.writer.fileBytes = file, s.sizeBytes
	if err := l.options.FS.SyncDir(l.dir); err != nil {
		return l.refuseWrites(err)
	}
	l.removeStrays()
	return l.syncFile()
}

// roll seals the last segment and begins the next. The new file is durable
// before the manifest lists it, and gets no frame until the manifest is.
func (l *Log) roll() error {
	if len(l.segments) > 0 {
		if err := l.trim(); err != nil {
			return err
		}
	}
	next := l.newSegment(uint32(len(l.segments))+1, newSalt())
	file, err := l.createSegment(next)
	if err != nil {
		return nothingStored(err)
	}
	segments := append(slices.Clone(l.segments), next)
	if err := l.list(segments, next, file); errors.Is(err, ErrWritesRefused) {
		return err
	} else if err != nil {
		return nothingStored(err)
	}
	if len(l.segments) > 0 {
		_ = l.writer.file.Close() // As in Log.release.
		if last := l.lastSegment(); last.sizeBytes > segmentHeaderBytes {
			l.saveIndex(last)
		}
	}
	l.mu.Lock()
	l.segments = segments
	l.mu.Unlock()
	l.writer.file, l.writer.fileBytes = file, next.sizeBytes
	l.markSynced()
	return nil
}

// createSegment opens the new segment for reading, and returns it for writing.
func (l *Log) createSegment(s *segment) (vfs.File, error) {
	if err := vfs.Replace(l.options.FS, s.path(), s.header(l.identity.id)); err != nil {
		return nil, err
	}
	return l.openBothWays(s)
}

func (l *Log) openBothWays(s *segment) (vfs.File, error) {
	file, err := l.options.FS.Edit(s.path())
	if err != nil {
		return nil, err
	}
	if err := s.open(l.options.FS); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// seal records in the manifest that all of the last segment is durable.
func (l *Log) seal() error {
	if err := l.trim(); err != nil {
		return err
	}
	if err := l.writeManifest(l.segments); vfs.IsFull(err) {
		return nil // Every event is durable, and the next Open finds them as it does after a kill.
	} else if err != nil {
		return fmt.Errorf("every acknowledged event is stored, but the seal is not: %w", err)
	}
	if s := l.lastSegment(); l.hasLongTail(s) {
		l.saveIndex(s)
	}
	return nil
}

// hasLongTail reports whether the part of a segment past its index is worth
// saving. Scanning a short tail at each Open is cheaper than rewriting the index
// at each Close.
func (l *Log) hasLongTail(s *segment) bool {
	return s.sizeBytes-s.indexedBytes > l.options.SegmentBytes/64
}
