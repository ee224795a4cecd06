package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
	"github.com/memrt/memrt/sdk/abi"
)

// state is everything about a guest between calls but the content of memory.
type state struct {
	memoryBytes int
	globals     []uint64
	world       world
}

func (s *state) clone() state { return state{s.memoryBytes, slices.Clone(s.globals), s.world} }

// limits bound an instance and its views.
type limits struct{ memoryBytes, replyBytes int }

// machine is one wazero instance and the host's side of it. It serves an
// Instance or a View, on memory that belongs to them.
type machine struct {
	program    *program
	module     api.Module
	globals    []api.MutableGlobal
	functions  map[string]api.Function
	memory     linearMemory
	tank       tank
	world      world
	output     output
	replyBytes int
	// context and stack serve each call in turn, so that none allocates.
	context machineContext
	stack   [1]uint64
}

type machineKey struct{}

// machineContext is a call's context, through which host functions find the machine.
type machineContext struct {
	context.Context
	machine *machine
}

func (c *machineContext) Value(key any) any {
	if _, ours := key.(machineKey); ours {
		return c.machine
	}
	return c.Context.Value(key)
}

// newMachine instantiates p on a backing that holds its initial memory.
func newMachine(ctx context.Context, p *program, b backing, limitBytes int) (*machine, error) {
	m := &machine{program: p, functions: map[string]api.Function{}}
	m.memory.backing, m.memory.held, m.memory.limitBytes = b, b.held(), limitBytes
	ctx = experimental.WithMemoryAllocator(ctx, &m.memory)
	module, err := p.runtime.InstantiateModule(ctx, p.compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions())
	if err != nil {
		return nil, fmt.Errorf("instantiate the module: %w", err)
	}
	m.module = module
	m.tank.global = module.ExportedGlobal(rewrite.ExportFuel).(api.MutableGlobal)
	for n := range p.source.MutableGlobals {
		m.globals = append(m.globals, module.ExportedGlobal(rewrite.ExportGlobal(n)).(api.MutableGlobal))
	}
	return m, nil
}

func (m *machine) close() error { return m.module.Close(context.Background()) }

func (m *machine) save(s *state) {
	s.memoryBytes, s.world, s.globals = len(m.memory.bytes()), m.world, s.globals[:0]
	for _, global := range m.globals {
		s.globals = append(s.globals, global.Get())
	}
}

// load puts the machine in state s, on memory whose content is already right.
func (m *machine) load(s *state, b backing, limits limits) error {
	m.world, m.memory.limitBytes, m.replyBytes = s.world, limits.memoryBytes, limits.replyBytes
	for n, global := range m.globals {
		global.Set(s.globals[n])
	}
	return m.memory.replace(m.module.Memory(), b, s.memoryBytes)
}

func (m *machine) initialize(ctx context.Context) error {
	defer m.dropStacks()
	return m.run(ctx, startFuel, func(ctx context.Context) error {
		for _, export := range []string{rewrite.ExportStart, exportInitialize} {
			if function := m.module.ExportedFunction(export); function != nil {
				if _, err := function.Call(ctx); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (m *machine) call(ctx context.Context, export string, request []byte, fuel uint64) (reply []byte, err error) {
	m.tank.fill(0)
	if !sameSignature(m.program.source.Exports[export], callSignature) {
		return nil, fmt.Errorf("sandbox: the module exports no function %s of type %v", export, callSignature)
	}
	if len(request) > min(m.memory.limitBytes, math.MaxInt32) {
		return nil, memoryFault(m.memory.limitBytes)
	}
	err = m.run(ctx, fuel, func(ctx context.Context) error {
		if err := m.writeRequest(ctx, request); err != nil {
			return err
		}
		m.stack[0] = uint64(len(request))
		if err := m.function(export).CallWithStack(ctx, m.stack[:]); err != nil {
			return err
		}
		reply, err = m.readReply(m.stack[0]>>32, m.stack[0]&math.MaxUint32)
		return err
	})
	return reply, err
}

// run gives the guest a budget, runs it and explains how it failed.
func (m *machine) run(ctx context.Context, fuel uint64, guest func(context.Context) error) error {
	m.tank.fill(fuel)
	if err := ctx.Err(); err != nil {
		return err
	}
	m.output.begin()
	defer m.output.flush()
	m.context = machineContext{ctx, m}
	err := guest(&m.context)
	m.context.Context = nil
	if err != nil {
		m.dropStacks()
		return explain(err, m.output.lastWords())
	}
	return nil
}

func (m *machine) writeRequest(ctx context.Context, request []byte) error {
	m.stack[0] = uint64(len(request))
	if err := m.function(abi.ExportBuffer).CallWithStack(ctx, m.stack[:]); err != nil {
		return err
	}
	address := uint32(m.stack[0])
	buffer, ok := m.memory.slice(uint64(address), uint64(len(request)))
	if !ok {
		return faultf(BadReply, "%s returned an address outside its memory", abi.ExportBuffer)
	}
	if own, isOwn := m.memory.backing.(*instanceMemory); isOwn && own.writeToFile(int(address), request) {
		return nil
	}
	copy(buffer, request)
	return nil
}

func (m *machine) readReply(address, size uint64) ([]byte, error) {
	reply, ok := m.memory.slice(address, size)
	if !ok {
		return nil, faultf(BadReply, "its reply of %d bytes at address %d lies outside its memory", size, address)
	}
	if len(reply) > m.replyBytes {
		return nil, faultf(BadReply, "its reply is %d bytes, and the limit is %d", size, m.replyBytes)
	}
	return bytes.Clone(reply), nil
}

func (m *machine) function(export string) api.Function {
	function := m.functions[export]
	if function == nil {
		function = m.module.ExportedFunction(export)
		m.functions[export] = function
	}
	return function
}

// dropStacks frees the native stack that wazero keeps with each function, and
// that deep recursion leaves large.
func (m *machine) dropStacks() { clear(m.functions) }
