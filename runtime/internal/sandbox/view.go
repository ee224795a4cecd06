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
	module *Module
	slot   *viewSlot // nil once released
	// done lets go of the instance's memory.
	done     func()
	spoilt   bool
	fuelUsed uint64
}

// viewSlot is the part of a View that is used again.
type viewSlot struct {
	machine *machine
	// memory is a likeness of original, made when that had file. All are nil in a new slot.
	memory   viewMemory
	original *instanceMemory
	file     *memoryFile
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
	original, done, err := i.memory(ctx)
	if err != nil {
		return nil, err
	}
	slot := i.module.views.take(original)
	if err := slot.reset(ctx, i, original); err != nil {
		slot.close()
		done()
		return nil, err
	}
	return &View{module: i.module, slot: slot, done: done}, nil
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
	v.slot.memory.beginCall()
	defer v.slot.memory.endCall()
	reply, err = v.slot.machine.call(ctx, export, request, fuel)
	v.spoilt, v.fuelUsed = err != nil, v.fuelUsed+v.slot.machine.tank.used()
	return reply, err
}

// FuelUsed returns the fuel that the view's calls have burnt.
func (v *View) FuelUsed() uint64 { return v.fuelUsed }

// PrintTo sends what the guest prints to a log, until the view is released.
func (v *View) PrintTo(log io.Writer) { v.slot.machine.output.log = log }

// Release discards the view's effects. Calling it again does nothing.
func (v *View) Release() {
	if v.slot == nil {
		return
	}
	v.PrintTo(nil)
	// In the pool, one that has outgrown its mapping would keep all that it grew to.
	if used := &v.slot.machine.memory; used.outgrown || v.slot.memory.rest(used.sizeBytes) != nil {
		v.slot.close()
	} else {
		v.module.views.put(v.slot)
	}
	v.slot = nil
	v.done()
}

func (s *viewSlot) reset(ctx context.Context, i *Instance, original *instanceMemory) (err error) {
	size, usedBytes := i.state.memoryBytes, 0
	if s.original == original && s.file == original.file && size <= s.heldBytes {
		usedBytes = s.machine.memory.sizeBytes
	} else {
		if s.memory != nil {
			s.memory.close()
		}
		s.original, s.file, s.heldBytes = original, original.file, withRoom(size, i.limits.memoryBytes)
		if s.memory, err = newViewMemory(original, s.heldBytes); err != nil {
			return err
		}
	}
	if err := s.memory.reset(size, usedBytes); err != nil {
		return err
	}
	if s.machine == nil {
		if s.machine, err = newMachine(ctx, i.module.program, s.memory, i.limits.memoryBytes); err != nil {
			return err
		}
	}
	return s.machine.load(&i.state, s.memory, i.limits)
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

func maxIdleViews() int { return max(8, 2*cores()) }

// cores is asked once, since asking takes the scheduler's lock.
var cores = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// take prefers a slot that last served the same memory. A full pool gives up its oldest.
func (p *viewPool) take(original *instanceMemory) *viewSlot {
	p.mu.Lock()
	defer p.mu.Unlock()
	for n, slot := range slices.Backward(p.idle) {
		if slot.original == original || n == 0 && len(p.idle) >= maxIdleViews() {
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

// discard closes the idle views of a memory.
func (p *viewPool) discard(original *instanceMemory) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(slot *viewSlot) bool {
		if slot.original == original {
			slot.close()
		}
		return slot.original == original
	})
}
