package projection

import (
	"context"
	"errors"
	"io"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/room"
)

const (
	// strides is how many gaps the images of a projection leave.
	strides = keptImages - 1
	// leastSavedWork is the work below which folding again is cheaper than a checkpoint.
	leastSavedWork = 256
)

// leastStride returns the least work between the checkpoints of a run through so
// many events. A backfill knows where it will end, and so writes none that a later
// one would displace.
func (f *fold) leastStride(ctx context.Context, backlog uint64) uint64 {
	const shortest = 8192
	if !f.saves || backlog <= max(shortest*strides, f.state.work()) {
		return shortest
	}
	declared, _ := f.engine.Log.CountTypes(ctx, f.tenant, f.plugin.Patterns()...) // The run meets any failure next.
	return max(shortest, declared/strides)
}

// saveIfDue spaces checkpoints by a stride that grows with the work done, so their
// total cost grows only as the state does. A segment costs the same wherever it lies.
func (f *fold) saveIfDue(ctx context.Context, leastStride uint64) {
	work := f.state.work()
	stride := max(leastStride, work/strides)
	if f.segments != nil {
		stride = segmentEvents
	}
	if f.saves && work-f.saved >= stride {
		f.save(ctx)
	}
}

// worthSaving reports whether folding the tail again would cost more than
// writing a checkpoint now, or one is being written.
func (f *fold) worthSaving() bool {
	return f.writing.Load() || f.hasUnsavedWork()
}

func (f *fold) hasUnsavedWork() bool {
	const imageBytesPerEvent = 64 << 10
	least := uint64(leastSavedWork)
	if f.segments == nil && f.rows == nil {
		least = max(least, f.memoryBytes()/imageBytesPerEvent)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state.work()-f.saved >= least
}

func (f *fold) saveIfWorthIt(ctx context.Context) {
	if f.hasUnsavedWork() {
		f.save(ctx)
	}
}

// save begins a checkpoint, unless the last is still being written. Nothing may
// advance the fold until it returns. The writing then goes on beside the fold.
func (f *fold) save(ctx context.Context) {
	if f.writing.Load() {
		return
	}
	f.change(func() { f.saved = f.state.work() })
	if !f.stores() || f.isLost() {
		return
	}
	ctx = context.WithoutCancel(ctx)
	var write func() error
	var err error
	switch through := f.state.Offset; {
	case f.rows != nil:
		through = f.rows.offset
		write = func() error { return f.flushRows(through) }
	case f.segments != nil:
		write = func() error { return f.sealThrough(ctx, through) }
	case f.memoryBytes() == 0:
		return
	default:
		write, err = f.saveImage(ctx)
	}
	if err != nil {
		f.noteUnsaved(err)
		return
	}
	f.writing.Store(true)
	f.writer.Go(func() {
		defer f.writing.Store(false)
		f.noteUnsaved(write())
	})
}

// stores reports whether the fold may add to its checkpoints.
func (f *fold) stores() bool {
	return f.saves && !f.plugin.transient.Load() && (f.rows == nil || !f.rows.private)
}

func (t *foldSpec) noteUnsaved(err error) {
	// The store's status tells of these two, once for all projections.
	if err != nil && !errors.Is(err, room.ErrShort) && !errors.Is(err, log.ErrErasing) {
		t.note("could not write a checkpoint, so a restart will be slower: %v", err)
	}
}

// put writes a checkpoint, unless an erasure has overtaken it.
func (t *foldSpec) put(ctx context.Context, c checkpoint, reach uint64, write func(io.Writer) error) error {
	// A checkpoint must not be ahead of what the log would hold after a power failure.
	if err := t.engine.Log.Sync(ctx); err != nil {
		return err
	}
	_, err := t.unlessErased(ctx, c.receipt, reach, func() error { return t.checkpoints.put(c, write) })
	return err
}

// unlessErased stores some state, unless a later receipt than its own has erased an event within its reach.
func (t *foldSpec) unlessErased(ctx context.Context, receipt, reach uint64, store func() error) (stored bool, _ error) {
	t.engine.saving.RLock()
	defer t.engine.saving.RUnlock()
	if erased, err := t.engine.erasedSince(ctx, t.tenant, receipt); err != nil || reach >= erased {
		return false, err
	}
	return true, store()
}
