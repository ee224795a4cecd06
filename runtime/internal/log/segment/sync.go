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
