package projection

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/internal/sandbox"
)

// keptCode is how long a plugin's code stays in memory after it was last seen in use.
const keptCode = 5 * time.Second

// code is a plugin's machine code. That of a Go plugin outweighs a small tenant
// several times, so it is in memory only while it is used.
type code struct {
	compiling atomic.Bool
	// borrowers counts those who are about to make an instance.
	borrowers atomic.Int32

	mu     sync.Mutex
	module *sandbox.Module
	usedAt time.Time
}

// Compile puts a plugin's code in the compile cache ahead of its first use.
func (e *Engine) Compile(plugin *Plugin) {
	if e.Sandbox.Cached(plugin.Hash) {
		return
	}
	if p, err := e.acquire(plugin, ""); err == nil {
		defer e.release(p)
		if _, done, err := e.module(e.ctx, plugin); err == nil { // Its first use will report a failure.
			done()
		}
	}
}

// module returns a plugin's code, which stays loaded until done is called and
// every instance of it is closed.
func (e *Engine) module(ctx context.Context, plugin *Plugin) (_ *sandbox.Module, done func(), _ error) {
	c := &plugin.code
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.module == nil {
		c.compiling.Store(true)
		defer c.compiling.Store(false)
		wasm, err := plugin.source(ctx)
		if err != nil {
			return nil, nil, fmt.Errorf("read the module: %w", err)
		}
		if c.module, err = e.Sandbox.Compile(ctx, wasm); err != nil {
			return nil, nil, err
		}
	}
	e.loaded.Store(plugin, nil)
	c.usedAt = time.Now()
	c.borrowers.Add(1)
	return c.module, func() { c.borrowers.Add(-1) }, nil
}

// unloadIdle frees the code that nothing runs. The next collection unmaps it.
func (e *Engine) unloadIdle() {
	for key := range e.loaded.Range {
		e.unloadIfIdle(key.(*Plugin))
	}
}

func (e *Engine) unloadIfIdle(plugin *Plugin) {
	c := &plugin.code
	if !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	switch {
	case c.module == nil:
		e.loaded.Delete(plugin)
	case time.Since(c.usedAt) < min(keptCode, e.IdleAfter):
	case c.borrowers.Load() > 0 || c.module.InUse() || !e.Sandbox.Cached(plugin.Hash):
		c.usedAt = time.Now()
	default:
		c.unload()
	}
}

func (c *code) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unload()
}

func (c *code) unload() {
	if c.module != nil {
		_ = c.module.Close() // It frees memory, and has nothing to save.
		c.module = nil
	}
}
