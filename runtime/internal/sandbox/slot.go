package sandbox

import (
	"context"
	"slices"
	"sync"
)

// slot is a machine and the memory that it runs on. A large instance has its
// own, and a module's small instances take turns on a few.
type slot struct {
	module  *Module
	machine *machine
	memory  *instanceMemory
	// changed is where a pooled slot's memory differs from the base, as of its
	// instance's overlay.
	changed []span
}

func (m *Module) newSlot(ctx context.Context, memoryBytes int, limits limits) (*slot, error) {
	if memoryBytes > limits.memoryBytes || limits.memoryBytes == 0 {
		return nil, memoryFault(limits.memoryBytes)
	}
	memory, err := m.engine.newInstanceMemory(withRoom(memoryBytes, limits.memoryBytes))
	if err != nil {
		return nil, err
	}
	return m.newSlotOn(ctx, memory, limits)
}

// newSlotOn closes the memory if it fails.
func (m *Module) newSlotOn(ctx context.Context, memory *instanceMemory, limits limits) (*slot, error) {
	machine, err := newMachine(ctx, m.program, memory, limits.memoryBytes)
	if err != nil {
		memory.close()
		return nil, err
	}
	machine.replyBytes = limits.replyBytes
	return &slot{module: m, machine: machine, memory: memory}, nil
}

// newSlotWithData returns a slot whose memory is as before the guest first runs.
func (m *Module) newSlotWithData(ctx context.Context, memoryBytes int, limits limits) (*slot, error) {
	s, err := m.newSlot(ctx, memoryBytes, limits)
	if err == nil {
		s.memory.write(m.program.source.DataOffset, m.program.source.Data)
	}
	return s, err
}

// newSlotFromBase returns a slot whose memory equals the base's, and has room
// for any small instance.
func (m *Module) newSlotFromBase(ctx context.Context, b *base) (*slot, error) {
	most := b.state.memoryBytes + maxSmallGrowthBytes
	s, err := m.newSlot(ctx, b.state.memoryBytes, limits{memoryBytes: most})
	if err == nil {
		b.memory.copyTo(s.memory.bytes, b.state.memoryBytes)
	}
	return s, err
}

// load gives the machine an instance's state. The memory's content is already right.
func (s *slot) load(i *Instance) error {
	s.machine.output.log = i.log
	return s.machine.load(&i.state, s.memory, i.limits)
}

func (s *slot) close() {
	s.module.views.discard(s.memory)
	_ = s.machine.close() // It holds nothing whose closing can fail.
	s.memory.close()
}

// slotPool lists the small instances of a module that are on a slot.
type slotPool struct {
	mu      sync.Mutex
	holders []*Instance // the least recently used first
}

// leastSlots are made before any is taken from its instance. There are more only
// if more instances have run at once, and up to maxSlots of those are kept.
const leastSlots = 2

func maxSlots() int { return max(4, 2*cores()) }

// take returns a slot whose memory equals the base's, or nil. It takes one from
// an idle instance only while at least so many have one.
func (p *slotPool) take(least int) *slot {
	for {
		i := p.lockIdle(least)
		if i == nil {
			return nil
		}
		s := i.giveUpSlot()
		i.mu.Unlock()
		if s != nil {
			return s
		}
	}
}

// lockIdle takes the instance that has been idle longest off the list, and
// returns it locked. The caller may hold another's lock, so it waits for none.
func (p *slotPool) lockIdle(least int) *Instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.holders) < least {
		return nil
	}
	for n, i := range p.holders {
		if !i.mu.TryLock() {
			continue
		}
		if i.users == 0 {
			p.holders = slices.Delete(p.holders, n, n+1)
			return i
		}
		i.mu.Unlock()
	}
	return nil
}

// touch lists an instance as the one used last.
func (p *slotPool) touch(i *Instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holders = append(without(p.holders, i), i)
}

func (p *slotPool) remove(i *Instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holders = without(p.holders, i)
}

func without(instances []*Instance, i *Instance) []*Instance {
	return slices.DeleteFunc(instances, func(other *Instance) bool { return other == i })
}

// trim closes a slot if a burst has left too many.
func (p *slotPool) trim() {
	if s := p.take(maxSlots() + 1); s != nil {
		s.close()
	}
}
