package segment

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Open opens the log in a directory of its own, or makes one there. The caller
// must keep other processes out until Close. Open writes only to make the log,
// to recover it from a crash, or to replace an index.
func Open(dir string, options Options) (*Log, error) {
	if options.SyncInterval < 0 {
		return nil, fmt.Errorf("the sync interval is %s; give zero or more", options.SyncInterval)
	}
	if options.SegmentBytes < 0 || options.SegmentBytes > maxSegmentBytes {
		return nil, fmt.Errorf("the segment size is %d bytes; give 0 to %d", options.SegmentBytes, maxSegmentBytes)
	}
	options.FS = cmp.Or(options.FS, vfs.OS())
	options.SegmentBytes = cmp.Or(options.SegmentBytes, defaultSegmentBytes)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	if options.Now == nil {
		options.Now = time.Now
	}
	l := &Log{dir: dir, options: options, waits: map[string]*wait{}}
	if err := l.load(); err != nil {
		l.release()
		return nil, fmt.Errorf("open the log: %w", err)
	}
	return l, nil
}

// InMemory returns an empty log that touches no disk.
func InMemory() *Log {
	l, err := Open("/log", Options{FS: vfs.NewMem()})
	if err != nil {
		panic(err) // A new file system in memory has no way to fail.
	}
	return l
}

func (l *Log) load() error {
	m, err := l.readManifest()
	if errors.Is(err, fs.ErrNotExist) {
		return l.create()
	}
	if err != nil {
		return err
	}
	l.identity = m.identity
	if err := l.checkUnlisted(len(m.seals), "the manifest is older than the segment %s"); err != nil {
		return err
	}
	for i, sealed := range m.seals {
		s := l.newSegment(uint32(i)+1, sealed.salt)
		if err := s.open(l.options.FS); err != nil {
			return err
		}
		l.segments = append(l.segments, s)
		if err := l.loadSegment(s, sealed.sizeBytes, i == len(m.seals)-1); err != nil {
			return err
		}
	}
	// The last process may have removed a replaced segment and died before the sync.
	for _, t := range l.index.tenants {
		l.writer.unsyncedRemoval = l.writer.unsyncedRemoval || t.erasureHead != 0
	}
	return l.removeReplaced()
}

func (l *Log) create() error {
	if err := vfs.MakeDir(l.options.FS, l.dir); err != nil {
		return err
	}
	if err := l.checkUnlisted(0, "the file is missing, though the segment %s is there"); err != nil {
		return err
	}
	l.identity = newIdentity()
	return l.writeManifest(nil)
}

// loadSegment indexes a segment from its index file, and scans the rest.
func (l *Log) loadSegment(s *segment, sealedBytes int64, isLast bool) error {
	fileBytes, err := s.check(l.identity.id, sealedBytes)
	if err != nil {
		return err
	}
	if !isLast {
		fileBytes = sealedBytes
	}
	badIndex := l.loadIndex(s, fileBytes)
	sc := &scanner{
		segment: s, keys: &l.identity, at: s.sizeBytes, limit: fileBytes,
		head: l.index.head, syncedBytes: sealedBytes,
	}
	if err := sc.run(func(f frame) error { l.addFrame(s, f); return nil }); err != nil {
		return err
	}
	if sc.at < sealedBytes {
		return sc.badFrame()
	}
	if fileBytes > sealedBytes {
		if err := l.recoverTail(sc); err != nil {
			return err
		}
	}
	if badIndex || l.hasLongTail(s) {
		l.saveIndex(s)
	}
	return nil
}

// loadIndex reports whether there is an index file that cannot be used.
func (l *Log) loadIndex(s *segment, fileBytes int64) (bad bool) {
	x, err := l.readIndex(s, fileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if err != nil {
		l.options.Logger.Warn("rebuilding a log index", "file", s.indexPath(), "reason", err)
		return true
	}
	for name, sec := range x.sections {
		l.index.addSection(name, sec)
	}
	s.sizeBytes, s.indexedBytes, s.lastFrameAt = x.coveredBytes, x.coveredBytes, x.lastFrameAt
	return false
}
