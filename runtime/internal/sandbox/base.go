package sandbox

import (
	"bytes"
	"context"
)

// base is a module just after it has started. Nothing writes to it, and it has
// seen no request. Every instance that Start returns with seed zero begins as it.
type base struct {
	memory *instanceMemory
	state  state
	// printed is what the guest printed as it started.
	printed []byte
}

func (i *Instance) startFromBase(ctx context.Context) error {
	b, printed, err := i.module.loadBase(ctx, i.limits)
	if len(printed) > 0 && i.log != nil {
		_, _ = i.log.Write(printed) // A failing log must not change what the guest does.
	}
	if err != nil {
		return err
	}
	if b.state.memoryBytes > i.limits.memoryBytes {
		return memoryFault(i.limits.memoryBytes)
	}
	i.base, i.state = b, b.state.clone()
	return nil
}

// moveToScratch gives an instance that is still the base a slot of its own.
func (i *Instance) moveToScratch(ctx context.Context) error {
	memory, err := newScratchMemory(withRoom(i.state.memoryBytes+maxSmallGrowthBytes, i.limits.memoryBytes))
	if err != nil {
		return err
	}
	if i.slot, err = i.module.newSlotOn(ctx, memory, i.limits); err != nil {
		return err
	}
	i.base.memory.copyTo(memory.bytes, i.state.memoryBytes)
	i.base = nil
	return i.slot.load(i)
}

// loadBase initialises the module if that has not been done. A failure is not
// kept, since it may come of this caller's limits or context.
func (m *Module) loadBase(ctx context.Context, limits limits) (_ *base, printed []byte, _ error) {
	if b := m.base.Load(); b != nil {
		return b, b.printed, ctx.Err()
	}
	select {
	case m.initializing <- struct{}{}:
		defer func() { <-m.initializing }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if b := m.base.Load(); b != nil {
		return b, b.printed, nil
	}
	b, log := new(base), new(bytes.Buffer)
	slot, err := m.initialize(ctx, 0, limits, log, &b.state)
	if err != nil {
		return nil, log.Bytes(), err
	}
	_ = slot.machine.close() // It holds nothing whose closing can fail.
	b.memory, b.printed = slot.memory, log.Bytes()
	m.base.Store(b)
	return b, b.printed, nil
}

// block returns a block of the base's memory, which is zeros past its end.
func (b *base) block(offset int) []byte {
	if offset >= b.state.memoryBytes {
		return zeroBlock[:]
	}
	return b.memory.bytes[offset : offset+blockBytes]
}

// putBack makes a span of memory equal the base's again.
func (b *base) putBack(memory []byte, s span) {
	split := min(max(s.start, b.state.memoryBytes), s.end)
	if s.start < split {
		copy(memory[s.start:split], b.memory.bytes[s.start:split])
	}
	clear(memory[split:s.end])
}
