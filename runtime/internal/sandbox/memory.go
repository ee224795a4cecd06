package sandbox

import (
	"errors"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// linearMemory gives wazero the front of a backing. wazero reads the address
// again after each growth, so the backing is free to move then.
type linearMemory struct {
	backing    backing
	limitBytes int
	// held is the backing's address space, as wazero knows it.
	held []byte
	// outgrown is set once the backing has been extended, or has failed to be.
	outgrown  bool
	sizeBytes int
	replacing bool
}

// Allocate implements experimental.MemoryAllocator.
func (l *linearMemory) Allocate(_, _ uint64) experimental.LinearMemory { return l }

// Reallocate implements experimental.LinearMemory. Past the limit it stops the
// guest: one that carried on would have a state that depends on the limit.
func (l *linearMemory) Reallocate(size uint64) []byte {
	if l.replacing {
		return l.bytes()
	}
	if size > uint64(l.limitBytes) {
		stop(memoryFault(l.limitBytes))
	}
	if size > uint64(len(l.held)) {
		l.outgrown = true
		if err := extendSparingHost(l.backing, withRoom(int(size), l.limitBytes)); err != nil {
			stop(faultf(OutOfMemory, "it needs %d MiB of memory, and the system will not give the host that much", size>>20))
		}
		l.held = l.backing.held()
	}
	l.sizeBytes = int(size)
	return l.bytes()
}

// Free implements experimental.LinearMemory. The mapping's owner frees it.
func (l *linearMemory) Free() {}

func (l *linearMemory) bytes() []byte { return l.held[:l.sizeBytes:l.sizeBytes] }

func (l *linearMemory) slice(address, size uint64) ([]byte, bool) {
	memory := l.bytes()
	if size > uint64(len(memory)) || address > uint64(len(memory))-size {
		return nil, false
	}
	return memory[address : address+size], true
}

// replace moves, grows or shrinks the memory between calls. wazero has no call
// for that, but on growing it adopts whatever Reallocate returns.
func (l *linearMemory) replace(memory api.Memory, b backing, size int) error {
	unchanged := addressOf(b.held()) == addressOf(l.held) && size == len(l.bytes())
	l.backing, l.held = b, b.held()
	if unchanged {
		return nil
	}
	l.sizeBytes = size
	l.replacing = true
	_, ok := memory.Grow(1)
	l.replacing = false
	if !ok || int(memory.Size()) != size {
		return errors.New("sandbox: wazero did not resize the guest's memory")
	}
	return nil
}
