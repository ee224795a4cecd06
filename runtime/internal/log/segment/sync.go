package segment

import "context"

// Sync implements [log.Log].
func (l *Log) Sync(ctx context.Context) error {
	if err := l.ready(ctx); err != nil || l.options.SyncInterval == 0 {
		return err
	}
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	if err := l.writable(); err != nil {
		return err
	}
	return l.sync()
}

func (l *Log) syncWhenDue() {
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	l.writer.syncTimer = nil
	if l.writable() == nil {
		_ = l.sync() // The next Append, Sync or Close reports a failure.
	}
}

func (l *Log) sync() error {
	if !l.writer.unsynced {
		return nil
	}
	return l.syncFile()
}

func (l *Log) syncFile() error {
	if err := l.writer.file.Sync(); err != nil {
		return l.refuseWrites(err)
	}
	l.markSynced()
	return nil
}

func (l *Log) markSynced() {
	l.writer.syncedBytes, l.writer.unsynced = l.lastSegment().sizeBytes, false
}

// longestUnsealed is how many calls of Reseal a log that never pauses may pass over.
const longestUnsealed = 30

// resealing is what Reseal remembers.
type resealing struct {
	// sealedBytes and seenBytes are writer.writtenBytes at the last seal and the last call.
	sealedBytes, seenBytes int64
	passed                 int
}

// Reseal is for a process that keeps the log open, to call every second or so. It
// seals what was appended, once appends pause. Otherwise, after a kill, the loss of
// the segment's end would pass for a torn write.
func (l *Log) Reseal() error {
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	r, written := &l.writer.resealing, l.writer.writtenBytes
	if written == r.sealedBytes || l.closed.Load() || l.writer.failure != nil {
		return nil
	}
	if written != r.seenBytes && r.passed < longestUnsealed {
		r.seenBytes, r.passed = written, r.passed+1
		return nil
	}
	if err := l.sync(); err != nil {
		return err
	}
	// Whichever manifest a failure leaves is true.
	if err := l.writeManifest(l.segments); err != nil {
		return err
	}
	*r = resealing{sealedBytes: written, seenBytes: written}
	return nil
}
