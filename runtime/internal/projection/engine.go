// Package projection follows the log with plugins. It binds events, folds them
// in the sandbox, keeps checkpoints and dead letters, and answers queries about
// the present and the past.
//
// It may import the log, the sandbox, tables, erasure, vfs, room, the binder, drift, redact, runtime/event and sdk/abi.
// Which plugins are installed is not its concern.
package projection

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// ErrRetired means that a plugin or its projection was replaced or removed since
// it was looked up. Look it up again.
var ErrRetired = errors.New("the plugin was replaced")

// Config holds what an [Engine] works with. Every field but TablesFS, TableBytes and Texts must be set.
type Config struct {
	Log     log.Log
	Sandbox *sandbox.Engine
	// FS and Dir are where checkpoints are kept.
	FS  vfs.FS
	Dir string
	// TablesFS stands in for FS for the table store, without which some plugins cannot answer.
	TablesFS vfs.FS
	// TableBytes returns a tenant's own quota for its tables, or 0.
	TableBytes func(tenant string) uint64
	// MemoryBytes bounds one projection of a tenant, and ResidentBytes the idle
	// ones together.
	MemoryBytes   func(tenant string) uint64
	ResidentBytes uint64
	IdleAfter     time.Duration
	Logger        *slog.Logger
	// Texts returns the recall text that a tenant's plugins give. [Engine.HeedTexts] must follow a change.
	Texts func(tenant string) bind.Texts
}

// Engine runs one projection for each tenant and plugin in use.
type Engine struct {
	Config
	// shown has the nodes whose text readers were given. An erasure replaces it.
	shown atomic.Pointer[nodeCache]
	// loaded has a key for each *Plugin whose code may be in memory.
	loaded sync.Map
	// saving is shared by those who write checkpoints, and held by Erase.
	saving sync.RWMutex
	tables *tableStore

	// ctx ends when the engine closes, and background counts what runs under it.
	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup

	mu          sync.Mutex
	released    *sync.Cond // signalled when a projection loses its last user
	projections map[key]*projection
	order       useOrder
	troubles    map[key]*knownTrouble
}

type key struct {
	plugin *Plugin
	tenant string
}

// New starts an engine, which must be closed before its log and sandbox.
func New(config Config) *Engine {
	if config.TablesFS == nil {
		config.TablesFS = config.FS
	}
	e := &Engine{Config: config, tables: newTableStore(&config), projections: map[key]*projection{}, troubles: map[key]*knownTrouble{}}
	e.shown.Store(newNodeCache())
	e.released = sync.NewCond(&e.mu)
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.background.Go(e.tend)
	return e
}

// acquire returns a projection, which stays open until it is released.
func (e *Engine) acquire(plugin *Plugin, tenant string) (*projection, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.ctx.Err() != nil:
		return nil, log.ErrClosed
	case plugin.retired:
		return nil, ErrRetired
	}
	p := e.projections[key{plugin, tenant}]
	if p == nil {
		p = newProjection(e, plugin, tenant)
		e.projections[p.key] = p
	}
	p.users++
	e.order.touch(p)
	return p, nil
}

// release first makes room for what the user has loaded, so that the memory
// budget holds however fast tenants come.
func (e *Engine) release(p *projection) {
	p.past.dropIfStale()
	closeAll(e.detachBlank(p))
	closeAll(e.detachExcess())
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.projections[p.key] == p {
		e.order.touch(p)
	}
	p.users--
	if p.users == 0 {
		e.released.Broadcast()
	}
}

// detach takes the chosen projections out of the engine, so that the next user
// starts afresh, and returns them once their last users have gone. Those who are
// waiting for one to catch up leave at once, with ErrRetired.
func (e *Engine) detach(choose func(*projection) bool) []*projection {
	e.mu.Lock()
	defer e.mu.Unlock()
	var detached []*projection
	for _, p := range e.projections {
		if choose(p) {
			e.takeOut(p)
			p.markDetached()
			detached = append(detached, p)
		}
	}
	for _, p := range detached {
		for p.users > 0 {
			e.released.Wait()
		}
	}
	return detached
}

// end detaches the chosen projections, and closes them.
func (e *Engine) end(choose func(*projection) bool) {
	var closing sync.WaitGroup
	for _, p := range e.detach(choose) {
		closing.Go(p.close)
	}
	closing.Wait()
}

// resident returns the projections in memory now. They may close at any time.
func (e *Engine) resident() []*projection {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Values(e.projections))
}

// Retire ends a plugin's projections once the queries that are running have been
// answered. Later calls with it fail with ErrRetired.
func (e *Engine) Retire(plugin *Plugin) {
	e.mu.Lock()
	plugin.retired = true
	e.mu.Unlock()
	e.end(func(p *projection) bool { return p.plugin == plugin })
	e.forgetTroubles(func(k key) bool { return k.plugin == plugin })
	plugin.code.close()
	if err := e.releaseRows(plugin); err != nil {
		e.Logger.Warn("could not remove old tables", "plugin", plugin.Name(), "error", err)
	}
}

// Reload makes a projection fold again from before an offset.
func (e *Engine) Reload(plugin *Plugin, tenant string, offset uint64) error {
	e.end(func(p *projection) bool { return p.key == key{plugin, tenant} })
	defer e.retryTroubled(func(k key) bool { return k == key{plugin, tenant} })
	if plugin.hasTables() && offset < math.MaxUint64 {
		return e.rewindRows(plugin, tenant, offset)
	}
	return e.checkpoints(plugin, tenant).dropFrom(offset)
}

// Unload ends the projections of some tenants. Their checkpoints stay.
func (e *Engine) Unload(chosen func(tenant string) bool) {
	e.end(func(p *projection) bool { return chosen(p.tenant) })
	e.retryTroubled(func(k key) bool { return chosen(k.tenant) })
}

// Close checkpoints and ends every projection.
func (e *Engine) Close() {
	e.mu.Lock()
	e.cancel()
	e.mu.Unlock()
	e.background.Wait()
	e.end(func(*projection) bool { return true })
	if err := errors.Join(e.tables.Close(), e.tables.spare.Close()); err != nil {
		e.Logger.Warn("could not save the table store, so a restart will be slower", "error", err)
	}
}
