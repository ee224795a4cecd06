package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

type moduleHash = [sha256.Size]byte

// Module is a compiled guest. It is safe for concurrent use.
type Module struct {
	engine  *Engine
	program *program
	hash    moduleHash
	views   viewPool
	slots   slotPool
	// base is made by the first Start, which holds initializing meanwhile.
	base         atomic.Pointer[base]
	initializing chan struct{}

	mu     sync.Mutex
	closed bool
	users  int // the open instances, and the module itself until it is closed
}

func newModule(e *Engine, p *program, hash moduleHash) *Module {
	return &Module{engine: e, program: p, hash: hash, users: 1, initializing: make(chan struct{}, 1)}
}

// Start returns a fresh, initialised instance.
func (m *Module) Start(ctx context.Context, config Config) (*Instance, error) {
	i, err := m.newInstance(config)
	if err != nil {
		return nil, err
	}
	if config.Seed == 0 {
		err = i.startFromBase(ctx)
	} else {
		i.slot, err = m.initialize(ctx, config.Seed, i.limits, i.log, &i.state)
	}
	if err == nil && config.Scratch && i.base != nil {
		err = i.moveToScratch(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, i.Close())
	}
	i.measure()
	return i, nil
}

// initialize returns a slot on which the guest has started, and saves its state.
func (m *Module) initialize(ctx context.Context, seed uint64, limits limits, log io.Writer, s *state) (*slot, error) {
	slot, err := m.newSlotWithData(ctx, m.program.minBytes(), limits)
	if err != nil {
		return nil, err
	}
	slot.machine.world, slot.machine.output.log = world{randomState: seed}, log
	if err := slot.machine.initialize(ctx); err != nil {
		slot.close()
		return nil, err
	}
	slot.machine.save(s)
	return slot, nil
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
	i, err := m.newInstance(config)
	if err != nil {
		return nil, err
	}
	i.state = header.state
	if err := i.restore(ctx, r); err != nil {
		return nil, errors.Join(err, i.Close())
	}
	i.measure()
	return i, nil
}

func (i *Instance) restore(ctx context.Context, r *imageReader) (err error) {
	const maxWorkers = 8
	if i.slot, err = i.module.newSlotWithData(ctx, i.state.memoryBytes, i.limits); err != nil {
		return err
	}
	err = r.readMemory(i.state.memoryBytes, min(cores(), maxWorkers), func(offset int, run []byte) error {
		i.slot.memory.write(offset, run)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return i.slot.load(i)
}

// newInstance returns an instance that has no state yet.
func (m *Module) newInstance(config Config) (*Instance, error) {
	limitPages := min(cmp.Or(config.MemoryBytes, defaultMemoryBytes)/rewrite.PageBytes, uint64(m.program.source.MaxPages))
	limits := limits{memoryBytes: int(limitPages) * rewrite.PageBytes, replyBytes: cmp.Or(config.ReplyBytes, defaultReplyBytes)}
	if err := m.retain(); err != nil {
		return nil, err
	}
	return &Instance{module: m, limits: limits, log: config.Log}, nil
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
	if b := m.base.Load(); b != nil {
		m.views.discard(b.memory)
		b.memory.close()
	}
	return m.program.close()
}
