package projection

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/log"
)

// Report describes a projection.
type Report struct {
	Coverage
	State State
	// Failure is what keeps the projection from running, other than a halt.
	Failure     error
	MemoryBytes uint64
	// TableBytes is what its rows count towards the tenant's quota.
	TableBytes uint64
	// Checkpoint is the offset of the newest, or 0.
	Checkpoint uint64
	// Drift leaves out what is dismissed. Whatever of it is not in Reason is among the Warnings.
	Drift    []Drift
	Warnings []string
	// Output is the end of what the plugin has printed.
	Output string
}

// CatchUp waits until a projection has folded all that its tenant has now, or
// can go no further, and describes it. A zero deadline waits as long as ctx lasts.
func (e *Engine) CatchUp(ctx context.Context, plugin *Plugin, tenant string, deadline time.Time) (Report, error) {
	for {
		p, err := e.acquire(plugin, tenant)
		if err != nil {
			return Report{}, err
		}
		// If only the projection was replaced, as by an erasure, there is a new one.
		if report, err := p.report(ctx, deadline); !errors.Is(err, ErrRetired) {
			return report, err
		}
	}
}

// report releases the projection when it is done.
func (p *projection) report(ctx context.Context, deadline time.Time) (Report, error) {
	e, plugin, tenant := p.engine, p.plugin, p.tenant
	defer e.release(p)
	head, err := e.Log.Head(ctx, tenant)
	if err != nil {
		return Report{}, err
	}
	f, short := p.await(ctx, head, deadline)
	if ctx.Err() != nil || errors.Is(short, log.ErrClosed) || errors.Is(short, ErrRetired) {
		return Report{}, errors.Join(ctx.Err(), short)
	}
	r := Report{Checkpoint: p.checkpoints.newest(math.MaxUint64)}
	if !errors.Is(short, errBehind) {
		r.Failure = short
	}
	if f != nil {
		r.State, r.MemoryBytes, r.Output = f.snapshot(), f.memoryBytes(), f.output.String()
		if f.rows != nil && f.stores() && r.State.Folded > 0 {
			r.TableBytes = f.rows.space.Bytes()
		}
		if r.Drift, r.Warnings, err = p.watch().all(ctx, &r.State); err != nil {
			return Report{}, err
		}
		r.Drift = p.watch().standing(r.Drift)
		for _, d := range r.Drift {
			if !d.Loses {
				r.Warnings = append(r.Warnings, d.Message)
			}
		}
	}
	p.checkpoints.mu.Lock()
	r.Warnings = slices.Concat(p.checkpoints.notes, r.Warnings)
	p.checkpoints.mu.Unlock()
	if plugin.hasTables() {
		r.Warnings = slices.Concat(e.tables.notes(), r.Warnings)
	}
	r.Coverage, err = p.coverage(ctx, &r.State, head, short)
	if f == nil {
		r.State = newState(plugin.Binder)
		r.State.fillFields(plugin.Binder)
	}
	return r, err
}

// Glance describes a projection that is in memory, without waking it.
type Glance struct {
	Plugin *Plugin
	// Compiling means that the plugin's module is being compiled, and Loaded that
	// the projection has its state.
	Compiling, Loaded bool
	// Done and Total count the events of the run that is catching up, if any.
	Done, Total                         uint64
	Lag, DeadLetters, MemoryBytes, Fuel uint64
	Halted                              bool
}

// Glances describes every projection that is in memory.
func (e *Engine) Glances(ctx context.Context) ([]Glance, error) { return e.glances(ctx, e.resident()) }

// GlancesAt describes those of one tenant, in no order.
func (e *Engine) GlancesAt(ctx context.Context, tenant string) ([]Glance, error) {
	return e.glances(ctx, slices.DeleteFunc(e.resident(), func(p *projection) bool { return p.tenant != tenant }))
}

func (e *Engine) glances(ctx context.Context, projections []*projection) ([]Glance, error) {
	var glances []Glance
	for _, p := range projections {
		p.mu.Lock()
		f, running, origin, target := p.live, p.running, p.origin, p.target
		p.mu.Unlock()
		g := Glance{Plugin: p.plugin, Compiling: p.plugin.code.compiling.Load(), Loaded: f != nil, MemoryBytes: p.heldBytes()}
		if f != nil {
			var offset uint64
			f.change(func() {
				offset, g.DeadLetters, g.Fuel, g.Halted = f.state.Offset, f.state.DeadLetters(), f.state.Fuel, f.state.Halt != nil
				g.DeadLetters -= p.plugin.Dismissed(p.tenant).count(&f.state)
			})
			var errs [3]error
			g.Lag, errs[0] = e.Log.Count(ctx, p.tenant, offset, math.MaxUint64)
			if running && origin < target {
				g.Done, errs[1] = e.Log.Count(ctx, p.tenant, origin, min(offset, target))
				g.Total, errs[2] = e.Log.Count(ctx, p.tenant, origin, target)
			}
			if err := errors.Join(errs[:]...); err != nil {
				return nil, err
			}
		}
		glances = append(glances, g)
	}
	return glances, nil
}

// Wake sets a projection catching up to an offset, and does not wait for it.
func (e *Engine) Wake(plugin *Plugin, tenant string, offset uint64) {
	if p, err := e.acquire(plugin, tenant); err == nil {
		p.kick(offset, false)
		e.release(p)
	}
}

// Reach returns how far a projection has folded, in memory or else in its newest
// checkpoint, without waking it.
func (e *Engine) Reach(plugin *Plugin, tenant string) uint64 {
	e.mu.Lock()
	p := e.projections[key{plugin, tenant}]
	e.mu.Unlock()
	if p != nil {
		if live, _ := p.current(); live != nil {
			offset, _ := live.position()
			return offset
		}
	}
	return e.checkpoints(plugin, tenant).newest(math.MaxUint64)
}

// Outruns reports whether some tenant's checkpoints of one plugin are more than
// so many offsets ahead of those of another.
func (e *Engine) Outruns(plugin, other *Plugin, offsets uint64) bool {
	tenants, _ := e.FS.List(e.pluginDir(plugin)) // A directory that cannot be read holds nothing of use.
	for _, tenant := range tenants {
		newest := func(p *Plugin) uint64 {
			return (&checkpointDir{fs: e.FS, dir: filepath.Join(e.pluginDir(p), tenant)}).newest(math.MaxUint64)
		}
		if newest(plugin) > newest(other)+offsets {
			return true
		}
	}
	return false
}
