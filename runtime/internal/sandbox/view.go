package sandbox

import (
	"context"
	"io"
	"runtime"
	"slices"
	"sync"
)

// View is a private copy of an instance, for one goroutine at a time.
type View struct {
	slot     *viewSlot // nil once released
	spoilt   bool
	fuelUsed uint64
}

// viewSlot is the part of a View that is used again.
type viewSlot struct {
	machine *machine
	// memory is a likeness of instance's. Both are nil in a new slot.
	instance *Instance
	memory   viewMemory
	// heldBytes is the length that memory was made with.
	heldBytes int
}

// View returns a view that starts from exactly the instance's state. Many may
// be open at once, and each must be released.
func (i *Instance) View(ctx context.Context) (*View, error) {
	if i.unusable != nil {
		return nil, i.unusable
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	slot := i.module.views.take(i)
	if err := slot.reset(ctx, i); err != nil {
		slot.close()
		return nil, err
	}
	return &View{slot: slot}, nil
}

// Call is like Instance.Call, but only later calls on this view see its
// effects. After any error, only Release is valid.
func (v *View) Call(ctx context.Context, export string, request []byte, fuel uint64) (reply []byte, err error) {
	if v.slot == nil {
		return nil, errClosed
	}
	if v.spoilt {
		return nil, errSpoilt
	}
	v.slot.memory.watch(func() { reply, err = v.slot.machine.call(ctx, export, request, fuel) })
	v.spoilt, v.fuelUsed = err != nil, v.fuelUsed+v.slot.machine.tank.used()
	return reply, err
}

// FuelUsed returns the fuel that the view's calls have burnt.
func (v *View) FuelUsed() uint64 { return v.fuelUsed }

// PrintTo sends what the guest prints to a log, until the view is released.
func (v *View) PrintTo(log io.Writer) { v.slot.machine.output.log = log }

// Release discards the view's effects. Calling it again does nothing.
func (v *View) Release() {
	switch {
	case v.slot == nil:
	case v.slot.machine.memory.outgrown:
		v.slot.close() // In the pool it would keep all that it grew to.
	default:
		v.PrintTo(nil)
		v.slot.instance.module.views.put(v.slot)
	}
	v.slot = nil
}

func (s *viewSlot) reset(ctx context.Context, i *Instance) (err error) {
	size, limitBytes, usedBytes := i.state.memoryBytes, i.machine.memory.limitBytes, 0
	if s.instance == i && size <= s.heldBytes {
		usedBytes = len(s.machine.memory.bytes())
	} else {
		if s.memory != nil {
			s.memory.close()
		}
		s.instance, s.heldBytes = i, withRoom(size, limitBytes)
		if s.memory, err = newViewMemory(i.memory, s.heldBytes); err != nil {
			return err
		}
	}
	if err := s.memory.reset(size, usedBytes); err != nil {
		return err
	}
	if s.machine == nil {
		if s.machine, err = newMachine(ctx, i.module.program, s.memory, limitBytes); err != nil {
			return err
		}
	}
	s.machine.replyBytes, s.machine.memory.limitBytes = i.machine.replyBytes, limitBytes
	return s.machine.load(&i.state, s.memory)
}

func (s *viewSlot) close() {
	if s.machine != nil {
		_ = s.machine.close() // It holds nothing whose closing can fail.
	}
	if s.memory != nil {
		s.memory.close()
	}
}

// viewPool keeps the idle views of all of a module's instances, so that its
// bound does not grow with their number.
type viewPool struct {
	mu   sync.Mutex
	idle []*viewSlot // the least recently used first
}

func maxIdleViews() int { return max(8, 2*runtime.GOMAXPROCS(0)) }

// take prefers a slot that last served i. A full pool gives up its oldest.
func (p *viewPool) take(i *Instance) *viewSlot {
	p.mu.Lock()
	defer p.mu.Unlock()
	for n, slot := range slices.Backward(p.idle) {
		if slot.instance == i || n == 0 && len(p.idle) >= maxIdleViews() {
			p.idle = slices.Delete(p.idle, n, n+1)
			return slot
		}
	}
	return &viewSlot{}
}

func (p *viewPool) put(slot *viewSlot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, slot)
	if len(p.idle) > maxIdleViews() {
		p.idle[0].close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

// discard closes the idle views of i.
func (p *viewPool) discard(i *Instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(slot *viewSlot) bool {
		if slot.instance == i {
			slot.close()
		}
		return slot.instance == i
	})
}
