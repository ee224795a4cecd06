package segment

// recoverTail mends the last segment after a crash, once the scanner has
// stopped: whole frames become durable, and what follows them is dropped.
func (l *Log) recoverTail(sc *scanner) error {
	s := sc.segment
	blank, err := sc.checkTail()
	if err != nil {
		return err
	}
	if err := l.resume(); err != nil {
		return err
	}
	if err := l.rewrite(s, sc.syncedBytes); err != nil {
		return err
	}
	// The cut must be durable before a new frame is written. Otherwise a whole
	// frame from beyond the tear could return behind it.
	if err := l.writer.file.Truncate(s.sizeBytes); err != nil {
		return err
	}
	if !blank {
		l.options.Logger.Warn("dropped a torn write from the end of the log",
			"file", s.path(), "byte_offset", s.sizeBytes, "bytes", sc.limit-s.sizeBytes)
	}
	return l.syncFile()
}

// rewrite writes the end of a segment over itself. Frames that no mark vouches
// for may be readable only from the kernel's cache, and if their sync failed,
// another sync alone would not write them.
func (l *Log) rewrite(s *segment, from int64) error {
	buffer := make([]byte, scanWindowBytes)
	for at := from; at < s.sizeBytes; at += scanWindowBytes {
		data := buffer[:min(scanWindowBytes, s.sizeBytes-at)]
		if err := s.readAt(data, at); err != nil {
			return err
		}
		if _, err := l.writer.file.WriteAt(data, at); err != nil {
			return err
		}
	}
	return nil
}
