package segment

import (
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// A sync that only overwrites is cheaper than one that grows the file, which
// must also commit the file system's journal. So small writes go over zeros laid
// ahead of them; for large ones, writing twice would cost more than it saves.
const (
	maxZerosBytes   = 256 << 10
	smallWriteBytes = 32 << 10
)

var zeros [maxZerosBytes]byte

// The writer is the state of the last segment's end.
type writer struct {
	// file is nil until the log has something to write.
	file vfs.File
	// fileBytes counts the zeros ahead as well.
	fileBytes   int64
	syncedBytes int64
	// unsynced means that some frame is not yet durable.
	unsynced bool
	// unsyncedRemoval means that a replaced segment could come back in a crash.
	unsyncedRemoval bool
	// writtenBytes counts since Open. It bounds the zeros, so that a process
	// that appends little leaves little behind if it is killed.
	writtenBytes int64
	resealing    resealing
	buffer       []byte
	syncTimer    *time.Timer // set while a coalesced sync is due
	failure      error
}

func (w *writer) release() {
	if w.syncTimer != nil {
		w.syncTimer.Stop()
	}
	if w.file != nil {
		_ = w.file.Close() // As in Log.release.
	}
}

func (l *Log) lastSegment() *segment { return l.segments[len(l.segments)-1] }

func (l *Log) writable() error {
	if l.closed.Load() {
		return errClosed
	}
	return l.writer.failure
}

func nothingStored(cause error) error {
	return fmt.Errorf("nothing was stored: %w; free some space or check the disk, then append again", cause)
}

// refuseWrites ends writing for good. After a failed sync the kernel may have
// dropped the pages and would report the next sync as a success.
func (l *Log) refuseWrites(cause error) error {
	l.writer.failure = fmt.Errorf("%w after a disk failure, and its last writes may or may not be stored: %w; "+
		"check the disk, restart memrt, and append again with the same ids", ErrWritesRefused, cause)
	l.options.Logger.Error("the log refuses writes", "error", cause)
	return l.writer.failure
}

// store writes batches that are already judged, at the offsets that they carry,
// and shows them to readers. If durable, it first syncs all that was written.
func (l *Log) store(batches []batch, durable bool) error {
	if len(batches) == 0 {
		if durable {
			return l.sync()
		}
		return nil
	}
	if err := l.makeRoom(); err != nil {
		return err
	}
	frames, err := l.write(batches)
	if err != nil {
		return err
	}
	if durable {
		if err := l.writer.file.Sync(); err != nil {
			return l.refuseWrites(err)
		}
	}
	l.publish(frames)
	if durable {
		l.markSynced()
		return nil
	}
	l.writer.unsynced = true
	if l.writer.syncTimer == nil {
		l.writer.syncTimer = time.AfterFunc(l.options.SyncInterval, l.syncWhenDue)
	}
	return nil
}

func (l *Log) write(batches []batch) ([]frame, error) {
	w, s := &l.writer, l.lastSegment()
	data, frames := w.buffer[:0], make([]frame, len(batches))
	for i, b := range batches {
		data, frames[i] = s.appendFrame(data, b, w.syncedBytes, &l.identity)
	}
	if cap(data) <= maxGroupBytes {
		w.buffer = data
	}
	end := s.sizeBytes + int64(len(data))
	w.fileBytes = max(w.fileBytes, end)
	if _, err := w.file.WriteAt(data, s.sizeBytes); err != nil {
		// With the partial write gone, the log can go on when the disk has room.
		if err := l.trim(); err != nil {
			return nil, err
		}
		return nil, nothingStored(err)
	}
	if end == w.fileBytes && len(data) <= smallWriteBytes && l.options.SyncInterval == 0 {
		ahead := max(0, min(w.writtenBytes, maxZerosBytes, l.options.SegmentBytes-end))
		_, _ = w.file.WriteAt(zeros[:ahead], end) // Only speed depends on it.
		w.fileBytes += ahead
	}
	w.writtenBytes += int64(len(data))
	return frames, nil
}

func (l *Log) publish(frames []frame) {
	s := l.lastSegment()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range frames {
		l.addFrame(s, f)
		l.wake(f.tenant)
	}
}

func (l *Log) addFrame(s *segment, f frame) {
	l.index.addFrame(s, f)
	s.lastFrameAt, s.sizeBytes = f.at, f.end
}

// trim durably cuts the last segment back to its last frame.
func (l *Log) trim() error {
	w, size := &l.writer, l.lastSegment().sizeBytes
	if w.fileBytes == size {
		return l.sync()
	}
	if err := w.file.Truncate(size); err != nil {
		return l.refuseWrites(err)
	}
	w.fileBytes = size
	return l.syncFile()
}
