package projection

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/room"
)

// strides is how many gaps the checkpoints of a projection leave.
const strides = keptCheckpoints - 1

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
// total cost grows only as the state does.
func (f *fold) saveIfDue(ctx context.Context, leastStride uint64) {
	if work := f.state.work(); work-f.saved >= max(leastStride, work/strides) {
		f.save(ctx)
	}
}

// worthSaving reports whether folding the tail again would cost more than
// writing a checkpoint now.
func (f *fold) worthSaving() bool {
	const leastWork, bytesPerEvent = 256, 64 << 10
	least := max(leastWork, f.memoryBytes()/bytesPerEvent)
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state.work()-f.saved >= least
}

func (f *fold) saveIfWorthIt(ctx context.Context) {
	if f.worthSaving() {
		f.save(ctx)
	}
}

// save writes a checkpoint. Nothing may advance the fold meanwhile, but queries go on.
func (f *fold) save(ctx context.Context) {
	f.change(func() { f.saved = f.state.work() })
	if !f.saves || f.plugin.transient.Load() || f.memoryBytes() == 0 {
		return
	}
	ctx = context.WithoutCancel(ctx)
	// A checkpoint must not be ahead of what the log would hold after a power failure.
	err := f.engine.Log.Sync(ctx)
	if err == nil {
		err = f.putUnlessErased(ctx)
	}
	// The store's status tells of these two, once for all projections.
	if err != nil && !errors.Is(err, room.ErrShort) && !errors.Is(err, log.ErrErasing) {
		f.note("could not write a checkpoint, so a restart will be slower: %v", err)
	}
}
