package segment

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// errReplaced means that a reader's view has a segment which was swapped since.
var errReplaced = errors.New("the segment was replaced")

// changes holds what is to stand at some offsets of a tenant, where nil is nothing.
type changes map[uint64]*event.Event

// change replaces each segment that has one of the offsets. The caller holds purgeMu.
func (l *Log) change(ctx context.Context, tenant string, own changes) error {
	v, affected := l.view(tenant), map[*segment]bool{}
	for offset := range own {
		if number, stored := v.rows.find(offset); stored {
			affected[v.rows.sectionOf(number).segment] = true
		}
	}
	all := map[string]changes{}
	if len(affected) > 0 {
		all = l.removalsBeside(tenant)
	}
	all[tenant] = own
	// An obstacle in one segment does not keep the others' events, whose room may remove it.
	var blocked error
	for s := range affected {
		if err := l.ready(ctx); err != nil {
			return err
		}
		if err := l.replaceUnlessBlocked(s, tenant, all); errors.As(err, new(*obstacle)) {
			blocked = err
		} else if err != nil {
			return err
		}
	}
	if blocked != nil {
		return blocked
	}
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	if err := l.writable(); err != nil {
		return err
	}
	return l.removeReplaced()
}

// replace swaps a segment for a copy with changes. The manifest is the commit
// point, and whichever file it does not list is removed afterwards.
func (l *Log) replace(old *segment, tenant string, all map[string]changes) error {
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	if err := l.writable(); err != nil {
		return err
	}
	if l.writer.file == nil {
		if err := l.resume(); err != nil {
			return err
		}
	}
	// The receipt must be durable before the removal, and so must all that the
	// manifest is about to vouch for.
	if err := l.trim(); err != nil {
		return err
	}
	next := l.newSegment(old.number, newSalt())
	for next.salt == old.salt {
		next = l.newSegment(old.number, newSalt())
	}
	next.version = old.version // So that a copy with fewer events is smaller, as a salvage expects.
	file, copied, err := l.copySegment(old, next, tenant, all)
	if err != nil {
		_ = l.options.FS.Remove(next.path()) // Or else removeReplaced does.
		if errors.Is(err, log.ErrDamaged) && old.indexedBytes < old.sizeBytes {
			l.saveIndex(old) // Or else the next Open would meet the damage, and fail for every tenant.
		}
		return l.explainCopy(err, next)
	}
	segments := slices.Clone(l.segments)
	segments[old.number-1] = next
	if err := l.list(segments, next, file); err != nil {
		return l.explainCopy(err, next)
	}
	l.mu.Lock()
	l.segments = segments
	l.index.replace(old, copied.sectionsIn(next))
	l.mu.Unlock()

	if next == l.lastSegment() {
		file, l.writer.file, l.writer.fileBytes = l.writer.file, file, next.sizeBytes
		l.markSynced()
	}
	old.replaced.Store(true)
	_, _ = file.Close(), old.file.Close() // As in Log.release.
	if l.hasLongTail(next) {
		l.saveIndex(next)
	}
	return l.removeReplaced()
}

// copySegment durably writes next and opens it. It returns the file for writing.
func (l *Log) copySegment(old, next *segment, tenant string, all map[string]changes) (_ vfs.File, copied index, err error) {
	if rows := l.view(tenant).rows.sectionIn(old); rows != nil {
		copied.tenant(tenant).push(section{segment: next, data: make([]byte, 0, len(rows.data))})
	}
	err = vfs.ReplaceBy(l.options.FS, next.path(), func(file io.Writer) error {
		out := bufio.NewWriterSize(file, scanWindowBytes)
		_, _ = out.Write(next.header(l.identity.id)) // Flush has any error.
		sc := l.scanFrom(old, segmentHeaderBytes)
		err := sc.run(func(f frame) error {
			data := sc.window[f.at-sc.windowAt : f.end-sc.windowAt]
			if changes := all[f.tenant]; changes != nil && slices.ContainsFunc(f.entries, changes.touch) {
				data, f = l.changeFrame(old, next, data, f, changes)
			} else {
				f = next.adoptFrame(data, f)
			}
			if len(data) == 0 {
				return nil
			}
			next.lastFrameAt, next.sizeBytes = f.at, f.end
			copied.addFrame(next, f)
			_, _ = out.Write(data) // The scan goes on, to learn how much room a full disk lacks.
			return nil
		})
		if err == nil && sc.at < old.sizeBytes {
			err = sc.badFrame()
		}
		if errors.Is(err, log.ErrDamaged) {
			return &obstacle{err: err, badFrameAt: sc.at}
		} else if err != nil {
			return err
		}
		return out.Flush()
	})
	if err != nil {
		return nil, copied, err
	}
	file, err := l.openBothWays(next)
	return file, copied, err
}

func (c changes) touch(e entry) bool {
	_, named := c[e.offset]
	return named
}

// changeFrame encodes a frame anew for the end of a segment. It returns no bytes if no event is left.
func (l *Log) changeFrame(old, next *segment, data []byte, f frame, changes changes) ([]byte, frame) {
	b := batch{tenant: f.tenant, events: make([]event.Event, 0, len(f.entries))}
	for _, entry := range f.entries {
		if changed, named := changes[entry.offset]; !named {
			var e event.Event
			old.decodeRecord(data[int64(entry.at)-f.at:], &e) // The scanner has checked it.
			b.events = append(b.events, e)
		} else if changed != nil {
			b.events = append(b.events, *changed)
		}
	}
	if len(b.events) == 0 {
		return nil, frame{}
	}
	return next.appendFrame(make([]byte, 0, len(data)), b, 0, &l.identity)
}

// adoptFrame changes another segment's frame, in place, to stand at this one's end.
// Both have one version, so only checksums change.
func (s *segment) adoptFrame(data []byte, f frame) frame {
	shift := s.sizeBytes - f.at
	for i := range f.entries {
		entry := &f.entries[i]
		s.signRecord(data[int64(entry.at)-f.at:][:entry.sizeBytes])
		entry.at = uint32(int64(entry.at) + shift)
	}
	f.at, f.end = f.at+shift, f.end+shift
	s.signFrame(data, f.at, 0)
	return f
}

// scanFrom scans a segment by itself, with no regard to the offsets in others.
func (l *Log) scanFrom(s *segment, at int64) *scanner {
	return &scanner{segment: s, keys: &l.identity, at: at, limit: s.sizeBytes, head: func(string) uint64 { return 0 }}
}
