package sandbox

import (
	"errors"
	"sync/atomic"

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
	sizeBytes atomic.Int64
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
	l.sizeBytes.Store(int64(size))
	return l.bytes()
}

// Free implements experimental.LinearMemory. The mapping's owner frees it.
func (l *linearMemory) Free() {}

func (l *linearMemory) bytes() []byte {
	size := l.sizeBytes.Load()
	return l.held[:size:size]
}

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
	l.sizeBytes.Store(int64(size))
	l.replacing = true
	_, ok := memory.Grow(1)
	l.replacing = false
	if !ok || int(memory.Size()) != size {
		return errors.New("sandbox: wazero did not resize the guest's memory")
	}
	return nil
}

// instanceMemory is the mapping that an instance runs on.
type instanceMemory struct {
	region
	// file is what views map. Without one they copy.
	file *memoryFile
}

func newInstanceMemory(size, limitBytes int, share bool) (*instanceMemory, error) {
	heldBytes := withRoom(size, limitBytes)
	if share {
		if file, bytes, err := newMemoryFile(heldBytes, limitBytes); err == nil {
			return &instanceMemory{region: region{bytes}, file: file}, nil
		}
	}
	bytes, err := mapAnonymous(heldBytes)
	return &instanceMemory{region: region{bytes}}, err
}

// prepare returns a part of memory that is about to be overwritten.
func (m *instanceMemory) prepare(offset, size int) []byte {
	part := m.bytes[offset : offset+size]
	populate(part)
	return part
}

// written returns the first span at or after offset that may not be zero.
// Reading the rest of a file's mapping would make the kernel allocate it.
func (m *instanceMemory) written(offset int) (start, end int) {
	if m.file == nil {
		return offset, len(m.bytes)
	}
	return m.file.written(offset, len(m.bytes))
}

func (m *instanceMemory) close() {
	m.region.close()
	if m.file != nil {
		m.file.close()
	}
}
