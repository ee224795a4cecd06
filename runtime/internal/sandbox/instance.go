package sandbox

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// An instance is small until its memory has grown this far past the base's, or
// differs from it in this many bytes. It then keeps its slot for good.
const (
	maxSmallGrowthBytes = 8 << 20
	maxOverlayBytes     = 1 << 20
)

// Instance is a running guest. Call and Close must not overlap each other, an
// unreleased View or a call of Snapshot. Those two may overlap freely.
type Instance struct {
	module *Module
	limits limits
	log    io.Writer
	// state is the guest's as of its last call.
	state    state
	unusable error
	// called is set by the first call. Until then a small instance is just the base.
	called bool

	// mu guards the instance's place, since another may take its slot while it has no users.
	mu    sync.Mutex
	users int
	slot  *slot
	// base is nil unless the instance is small. Its memory is then the base's with
	// overlay on top, unless it has been called since that was made.
	base    *base
	overlay overlay
	stale   bool

	memoryBytes, heldBytes, fuelUsed atomic.Uint64
}

// Call passes request to an export and returns a copy of its reply. What the
// guest did wrong is a *Fault; a cancelled call returns the context's error.
// After any error, only Close is valid.
func (i *Instance) Call(ctx context.Context, export string, request []byte, fuel uint64) (reply []byte, err error) {
	if i.unusable != nil {
		return nil, i.unusable
	}
	s, err := i.enter(ctx)
	if err != nil {
		i.unusable = errSpoilt
		return nil, err
	}
	defer i.leave()
	err = s.memory.sparingSnapshots(func() (err error) {
		reply, err = s.machine.call(ctx, export, request, fuel)
		i.fuelUsed.Add(s.machine.tank.used())
		return err
	})
	// There may be thousands of instances, so none keeps its native stacks.
	s.machine.dropStacks()
	s.machine.save(&i.state)

	i.mu.Lock()
	defer i.mu.Unlock()
	i.called, i.stale = true, true
	i.overlay.free()
	if i.base != nil && (err != nil || i.state.memoryBytes > i.base.state.memoryBytes+maxSmallGrowthBytes) {
		i.module.slots.remove(i)
		i.base = nil
	}
	i.measure()
	if err != nil {
		i.unusable = errSpoilt
		return nil, err
	}
	return reply, nil
}

// enter returns a slot that holds the instance's state, and will until leave.
func (i *Instance) enter(ctx context.Context) (*slot, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.slot == nil {
		if err := i.takeSlot(ctx); err != nil {
			return nil, err
		}
	}
	if i.base != nil {
		i.module.slots.touch(i)
	}
	i.users++
	return i.slot, nil
}

func (i *Instance) leave() {
	i.mu.Lock()
	i.users--
	i.mu.Unlock()
	i.module.slots.trim()
}

func (i *Instance) takeSlot(ctx context.Context) (err error) {
	s := i.module.slots.take(leastSlots)
	if s == nil {
		if s, err = i.module.newSlotFromBase(ctx, i.base); err != nil {
			return err
		}
	}
	if s.changed, err = i.overlay.apply(s.memory.bytes, s.changed[:0]); err == nil {
		err = s.load(i)
	}
	if err != nil {
		s.close()
		return err
	}
	i.slot = s
	i.measure()
	return nil
}

// giveUpSlot returns the slot of an idle, small instance, with nothing of the
// instance left in its memory. It returns nil if the instance proves to be large.
func (i *Instance) giveUpSlot() *slot {
	s := i.slot
	if i.stale {
		var small bool
		s.changed, small = i.base.differences(s.memory, i.state.memoryBytes, s.changed[:0])
		if !small || i.overlay.store(i.module.engine, s.memory.bytes, s.changed) != nil {
			i.base, s.changed = nil, nil
			return nil
		}
	}
	for _, changed := range s.changed {
		i.base.putBack(s.memory.bytes, changed)
	}
	i.slot, i.stale = nil, false
	i.measure()
	return s
}

// memory returns what holds the instance's memory, and will until done is called.
func (i *Instance) memory(ctx context.Context) (_ *instanceMemory, done func(), _ error) {
	if !i.called && i.base != nil {
		return i.base.memory, func() {}, nil
	}
	s, err := i.enter(ctx)
	if err != nil {
		return nil, nil, err
	}
	return s.memory, i.leave, nil
}

// measure follows a change of the instance's state or place.
func (i *Instance) measure() {
	held := i.overlay.heldBytes()
	if i.slot != nil {
		held += i.state.memoryBytes
	}
	i.memoryBytes.Store(uint64(i.state.memoryBytes))
	i.module.engine.heldBytes.Add(uint64(held) - i.heldBytes.Swap(uint64(held)))
}

// MemoryBytes returns the size of the guest's memory after its last call. It may
// be called at any time.
func (i *Instance) MemoryBytes() uint64 { return i.memoryBytes.Load() }

// HeldBytes returns the memory that closing the instance would free, which for a
// small one is far less than MemoryBytes. It may be called at any time.
func (i *Instance) HeldBytes() uint64 { return i.heldBytes.Load() }

// FuelUsed returns the fuel that Call has burnt since Start or Restore. It may
// be called at any time.
func (i *Instance) FuelUsed() uint64 { return i.fuelUsed.Load() }

// Close frees the instance, its slot if it is on one, and that slot's idle views.
func (i *Instance) Close() error {
	if errors.Is(i.unusable, errClosed) {
		return nil
	}
	i.unusable = errClosed
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.slot != nil {
		i.module.slots.remove(i)
		i.slot.close()
		i.slot = nil
	}
	i.overlay.free()
	i.measure()
	return i.module.release()
}
