package sandbox

import "slices"

// Snapshot is an instance's state at one moment, for one goroutine at a time.
// The instance may take calls, or close, while it is open.
type Snapshot struct {
	module *Module
	state  state
	memory frozenMemory
	spent  bool
}

// frozenMemory is a guest's memory as it was.
type frozenMemory interface {
	// read fills to from offset. Each read starts where the last one ended.
	read(to []byte, offset int) error
	close()
}

// Snapshot takes the instance's state as of now. It must be closed.
func (i *Instance) Snapshot() (*Snapshot, error) {
	if i.unusable != nil {
		return nil, i.unusable
	}
	copied, err := mapAnonymous(i.state.memoryBytes + blockBytes)
	if err != nil {
		return nil, err
	}
	for offset := 0; offset < i.state.memoryBytes; {
		start, end := i.memory.written(offset)
		offset = min(end, i.state.memoryBytes)
		if start < offset {
			copyChanged(copied[start:], i.memory.bytes[start:offset])
		}
	}
	s := &Snapshot{module: i.module, state: i.state, memory: &frozenCopy{region{copied}}}
	s.state.globals = slices.Clone(i.state.globals)
	return s, nil
}

// Close frees the snapshot. Calling it again does nothing.
func (s *Snapshot) Close() {
	if s.memory != nil {
		s.memory.close()
	}
	s.memory, s.spent = nil, true
}

type frozenCopy struct{ region }

func (f *frozenCopy) read(to []byte, offset int) error {
	copy(to, f.bytes[offset:])
	return nil
}
