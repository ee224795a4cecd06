package segment

import (
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// An obstacle is what stopped the copy of a segment. Every read of the tenant
// tries the erasure again, and a copy holds up all appends, so the next one is
// begun only once a cheap test says that the obstacle may be gone.
type obstacle struct {
	err error
	// changes counts those that were due. With others, the copy has another size.
	changes int
	// badFrameAt is where the segment is damaged, and copyBytes the size of a
	// copy that did not fit. One of them is set.
	badFrameAt, copyBytes int64
}

func (o *obstacle) Error() string { return o.err.Error() }
func (o *obstacle) Unwrap() error { return o.err }

// explainCopy adds the way out to the failure to write a copy, or to list it.
func (l *Log) explainCopy(err error, next *segment) error {
	const manifestBytes = 64 << 10
	switch {
	case errors.Is(err, ErrWritesRefused), errors.Is(err, log.ErrDamaged):
		return err
	case vfs.IsFull(err):
		sizeBytes := next.sizeBytes + manifestBytes
		return &obstacle{copyBytes: sizeBytes, err: fmt.Errorf(
			"%w; it needs %d MiB free on that disk to copy a segment, so free some space", err, sizeBytes>>20+1)}
	}
	return fmt.Errorf("%w; check the disk", err)
}

var errFrameIsWhole = errors.New("the frame is whole")

func (l *Log) stands(o *obstacle, s *segment) bool {
	if o.copyBytes > 0 {
		return vfs.Lacks(l.options.FS, l.dir, o.copyBytes)
	}
	return !errors.Is(l.scanFrom(s, o.badFrameAt).run(func(frame) error { return errFrameIsWhole }), errFrameIsWhole)
}

// replaceUnlessBlocked is replace, unless the last attempt would only be repeated.
// The caller holds purgeMu.
func (l *Log) replaceUnlessBlocked(s *segment, tenant string, all map[string]changes) error {
	changes := all[tenant]
	if o := s.obstacles[tenant]; o != nil && o.changes == len(changes) && l.stands(o, s) {
		return o
	}
	delete(s.obstacles, tenant)
	err := l.replace(s, tenant, all)
	if o, blocked := errors.AsType[*obstacle](err); blocked {
		o.changes, s.obstacles[tenant] = len(changes), o
	}
	return err
}
