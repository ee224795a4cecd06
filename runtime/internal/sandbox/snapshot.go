package sandbox

import "context"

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
	memory, done, err := i.memory(context.Background())
	if err != nil {
		return nil, err
	}
	defer done()
	s := &Snapshot{module: i.module, state: i.state.clone()}
	// A small instance's slot may pass to another, which changes it outside any call.
	if i.base == nil && memory.file.inRAM() && privatePages() != nil {
		s.memory, err = memory.freeze(s.state.memoryBytes)
	} else {
		s.memory, err = memory.copy(s.state.memoryBytes)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Close frees the snapshot. Calling it again does nothing.
func (s *Snapshot) Close() {
	if s.memory != nil {
		s.memory.close()
	}
	s.memory, s.spent = nil, true
}

// frozenCopy is the frozenMemory that works anywhere.
type frozenCopy struct{ region }

func (m *instanceMemory) copy(size int) (frozenMemory, error) {
	copied, err := mapAnonymous(max(size, blockBytes))
	if err != nil {
		return nil, err
	}
	m.copyTo(copied, size)
	return &frozenCopy{region{copied}}, nil
}

func (f *frozenCopy) read(to []byte, offset int) error {
	copy(to, f.bytes[offset:])
	return nil
}
