package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

type moduleHash = [sha256.Size]byte

// Module is a compiled guest. It is safe for concurrent use.
type Module struct {
	engine  *Engine
	program *program
	hash    moduleHash
	views   viewPool

	mu     sync.Mutex
	closed bool
	users  int // the open instances, and the module itself until it is closed
}

// Start returns a fresh, initialised instance.
func (m *Module) Start(ctx context.Context, config Config) (*Instance, error) {
	i, err := m.newInstance(ctx, config, m.program.minBytes())
	if err != nil {
		return nil, err
	}
	i.machine.world = world{randomState: config.Seed}
	if err := i.machine.initialize(ctx); err != nil {
		return nil, errors.Join(err, i.Close())
	}
	i.machine.save(&i.state)
	return i, nil
}

// Restore returns an instance in the state that WriteImage saved. It reads no
// further than the image's end. An image that needs more memory than config
// allows gives a Fault.
func (m *Module) Restore(ctx context.Context, config Config, image io.Reader) (*Instance, error) {
	r := &imageReader{from: image}
	header, err := r.readHeader()
	if err != nil {
		return nil, err
	}
	if err := header.checkFits(m); err != nil {
		return nil, err
	}
	i, err := m.newInstance(ctx, config, header.state.memoryBytes)
	if err != nil {
		return nil, err
	}
	err = r.readMemory(header.state.memoryBytes, min(runtime.GOMAXPROCS(0), 8), func(offset int, run []byte) error {
		copy(i.memory.prepare(offset, len(run)), run)
		return ctx.Err()
	})
	if err == nil {
		i.state = header.state
		err = i.machine.load(&i.state, i.memory)
	}
	if err != nil {
		return nil, errors.Join(err, i.Close())
	}
	return i, nil
}

// newInstance returns an instance that has its initial data and has not run.
func (m *Module) newInstance(ctx context.Context, config Config, memoryBytes int) (*Instance, error) {
	source := m.program.source
	limitPages := min(cmp.Or(config.MemoryBytes, defaultMemoryBytes)/rewrite.PageBytes, uint64(source.MaxPages))
	limitBytes := int(limitPages) * rewrite.PageBytes
	if memoryBytes > limitBytes || limitBytes == 0 {
		return nil, memoryFault(limitBytes)
	}
	if err := m.retain(); err != nil {
		return nil, err
	}
	memory, err := newInstanceMemory(memoryBytes, limitBytes, !config.CopyViews)
	if err != nil {
		return nil, errors.Join(err, m.release())
	}
	machine, err := newMachine(ctx, m.program, memory, limitBytes)
	if err != nil {
		memory.close()
		return nil, errors.Join(err, m.release())
	}
	machine.replyBytes = cmp.Or(config.ReplyBytes, defaultReplyBytes)
	machine.output.log = config.Log
	copy(memory.prepare(source.DataOffset, len(source.Data)), source.Data)
	return &Instance{module: m, machine: machine, memory: memory}, nil
}

// Close stops the module from making instances. Those it has made go on
// working, and its code is freed with the last of them.
func (m *Module) Close() error {
	m.mu.Lock()
	wasClosed := m.closed
	m.closed = true
	m.mu.Unlock()
	if wasClosed {
		return nil
	}
	m.engine.forget(m)
	return m.release()
}

// InUse reports whether the module, which is open, has an instance.
func (m *Module) InUse() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.users > 1
}

func (m *Module) retain() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return errClosed
	}
	m.users++
	return nil
}

func (m *Module) release() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.users--
	if m.users > 0 {
		return nil
	}
	return m.program.close()
}
