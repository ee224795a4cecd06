package sandbox

import (
	"context"
	"errors"
	"sync/atomic"
)

// Instance is a running guest. Call and Close must not overlap each other, an
// unreleased View or a call of Snapshot. Those two may overlap freely.
type Instance struct {
	module  *Module
	machine *machine
	memory  *instanceMemory
	// state is the machine's as of its last call.
	state    state
	unusable error
	fuelUsed atomic.Uint64
}

// Call passes request to an export and returns a copy of its reply. What the
// guest did wrong is a *Fault; a cancelled call returns the context's error.
// After any error, only Close is valid.
func (i *Instance) Call(ctx context.Context, export string, request []byte, fuel uint64) (reply []byte, err error) {
	if i.unusable != nil {
		return nil, i.unusable
	}
	reply, err = i.machine.call(ctx, export, request, fuel)
	i.fuelUsed.Add(i.machine.tank.used())
	// There may be thousands of instances, so none keeps its native stacks.
	i.machine.dropStacks()
	if err != nil {
		i.unusable = errSpoilt
		return nil, err
	}
	i.machine.save(&i.state)
	return reply, nil
}

// MemoryBytes returns the size of the guest's memory. It may be called at any
// time.
func (i *Instance) MemoryBytes() uint64 { return uint64(i.machine.memory.sizeBytes.Load()) }

// FuelUsed returns the fuel that Call has burnt since Start or Restore. It may
// be called at any time.
func (i *Instance) FuelUsed() uint64 { return i.fuelUsed.Load() }

// Close frees the instance and its pooled views.
func (i *Instance) Close() error {
	if errors.Is(i.unusable, errClosed) {
		return nil
	}
	i.unusable = errClosed
	i.module.views.discard(i)
	err := i.machine.close()
	i.memory.close()
	return errors.Join(err, i.module.release())
}
