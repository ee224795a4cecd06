package projection

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/sdk/abi"
)

// Plugin is one module with its declarations. It is compiled on first use, so
// a command pays only for the plugins that it asks.
type Plugin struct {
	*bind.Binder
	// Hash is the SHA-256 of the module, in hex.
	Hash string
	// Declared is the manifest as the module gave it.
	Declared []byte

	source Source
	// retired is guarded by the engine's mutex.
	retired bool
	// transient plugins write no checkpoints.
	transient atomic.Bool
	code      code

	skipsMu sync.Mutex
	skips   map[string][]uint64 // by tenant, sorted

	dismissed atomic.Pointer[map[string]Dismissed]

	parseNames sync.Once
	names      []drift.TypeName
}

// Source returns a plugin's .wasm file.
type Source func(context.Context) ([]byte, error)

// NewPlugin returns a plugin whose manifest is known already.
func NewPlugin(manifest []byte, hash string, source Source) (*Plugin, error) {
	binder, err := bind.New(manifest)
	if err != nil {
		return nil, err
	}
	return &Plugin{Binder: binder, Hash: hash, Declared: manifest, source: source}, nil
}

// Hash returns the name by which a module is known.
func Hash(wasm []byte) string {
	sum := sha256.Sum256(wasm)
	return hex.EncodeToString(sum[:])
}

// Load compiles a module and asks it for its manifest.
func Load(ctx context.Context, engine *sandbox.Engine, wasm []byte, memoryBytes uint64) (*Plugin, error) {
	module, err := engine.Compile(ctx, wasm)
	if err != nil {
		return nil, err
	}
	var plugin *Plugin
	manifest, err := describe(ctx, module, memoryBytes)
	if err == nil {
		plugin, err = NewPlugin(manifest, Hash(wasm), func(context.Context) ([]byte, error) { return wasm, nil })
	}
	if err != nil {
		return nil, errors.Join(err, module.Close())
	}
	plugin.code.module = module
	return plugin, nil
}

func describe(ctx context.Context, module *sandbox.Module, memoryBytes uint64) ([]byte, error) {
	instance, err := module.Start(ctx, sandbox.Config{MemoryBytes: memoryBytes})
	if err != nil {
		return nil, fmt.Errorf("the plugin failed to start: %w", err)
	}
	defer instance.Close()
	reply, err := instance.Call(ctx, abi.ExportDescribe, nil, fuelFor(0, instance))
	if err == nil {
		reply, err = bind.JSONReply(reply, abi.TagManifest)
	}
	if err != nil {
		return nil, fmt.Errorf("the plugin failed to describe itself: %w", err)
	}
	return reply, nil
}

// Name returns the name in the manifest.
func (p *Plugin) Name() string { return p.Manifest.Name }

func (p *Plugin) hasTables() bool { return len(p.Manifest.Tables) > 0 }

// Fresh returns the same plugin with no projections, for a rebuild or a rollback.
func (p *Plugin) Fresh() *Plugin {
	return &Plugin{Binder: p.Binder, Hash: p.Hash, Declared: p.Declared, source: p.source}
}

// SetTransient stops the plugin from writing checkpoints, or lets it again.
func (p *Plugin) SetTransient(transient bool) { p.transient.Store(transient) }

// SetSkips gives the offsets that an operator has skipped, by tenant and sorted.
// A projection heeds them from its next load.
func (p *Plugin) SetSkips(skips map[string][]uint64) {
	p.skipsMu.Lock()
	defer p.skipsMu.Unlock()
	p.skips = skips
}

func (p *Plugin) skipped(tenant string) []uint64 {
	p.skipsMu.Lock()
	defer p.skipsMu.Unlock()
	return slices.Clone(p.skips[tenant])
}

// fuelFor is the budget of one call. It grows with the request, and with the
// memory that a query may scan or the guest's collector may have to walk.
func fuelFor(requestBytes int, instance *sandbox.Instance) uint64 {
	return 2*sandbox.FuelPerSecond + fuelPerRequestByte*uint64(requestBytes) + fuelPerStateByte*instance.MemoryBytes()
}

const fuelPerRequestByte, fuelPerStateByte = 4096, 32

// maxScannedBytes is the most of its rows that a query is given fuel for, since the fold waits for it.
const maxScannedBytes = 1 << 30

// queryFuel also grows with the rows that a query may scan.
func (f *fold) queryFuel(request []byte) uint64 {
	fuel := fuelFor(len(request), f.instance)
	if f.rows != nil && f.rows.head != nil {
		fuel += fuelPerStateByte * min(f.rows.space.Bytes(), maxScannedBytes)
	}
	return fuel
}
