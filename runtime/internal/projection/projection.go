package projection

import (
	"container/list"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/log"
)

// retryAfter spaces the attempts to run a projection that has failed.
const retryAfter = 2 * time.Second

// projection is one plugin's state for one tenant. A goroutine, the runner,
// exists only while it has events to catch up on.
type projection struct {
	key
	engine      *Engine
	checkpoints *checkpointDir
	given       bind.Texts
	ctx         context.Context
	cancel      context.CancelFunc
	runner      sync.WaitGroup
	past        past
	demand      demand
	renames     renames
	drift       atomic.Pointer[driftAt]

	// These are guarded by the engine's mutex.
	users    int
	lastUsed time.Time
	// These say where it is in the engine's useOrder.
	place           *list.Element
	quiet, wasBlank bool

	mu sync.Mutex
	// live is nil until the runner has opened it.
	live *fold
	// The runner is on its way from origin to target while running is set.
	origin, target uint64
	running        bool
	// save asks the runner for a checkpoint, if one is worth writing.
	save bool
	// err is why the runner last stopped short, and failedAt when.
	err      error
	failedAt time.Time
	// detached is set when the engine lets go of a projection that may have users.
	detached bool
	// changed is made by whoever waits, and closed and dropped when any of the above moves.
	changed chan struct{}
}

func newProjection(e *Engine, plugin *Plugin, tenant string) *projection {
	p := &projection{key: key{plugin, tenant}, engine: e, checkpoints: e.checkpoints(plugin, tenant), given: e.givenTo(plugin, tenant)}
	p.past.turn = make(chan struct{}, 1)
	p.ctx, p.cancel = context.WithCancel(e.ctx)
	return p
}

func (p *projection) foldSpec() foldSpec {
	t := p.engine.foldSpec(p.plugin, p.tenant, p.given)
	t.checkpoints = p.checkpoints
	return t
}

// reached reports whether the live fold is at an offset or can go no further.
// The caller holds mu.
func (p *projection) reached(offset uint64) bool {
	if p.live == nil || p.live.isLost() {
		return false
	}
	at, halted := p.live.position()
	return at >= offset || halted
}

// kick sets the runner going towards an offset. The caller is a user.
func (p *projection) kick(offset uint64, save bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target, p.save = max(p.target, offset), p.save || save
	if p.running || p.reached(p.target) && !p.save || p.err != nil && time.Since(p.failedAt) < retryAfter {
		return
	}
	p.running, p.err = true, nil
	p.runner.Go(p.run)
}

func (p *projection) run() {
	for {
		err := p.step()
		if errors.Is(err, errReopen) {
			err = p.step()
		}
		p.mu.Lock()
		if err != nil && p.ctx.Err() == nil {
			p.err, p.failedAt = err, time.Now()
			p.engine.Logger.Error("a projection failed", "plugin", p.plugin.Name(), "tenant", p.tenant, "error", err)
		}
		done := err != nil || p.reached(p.target) && !p.save
		p.running = !done
		p.mu.Unlock()
		p.announce()
		if done {
			return
		}
	}
}

// step folds as far as the target that stands now.
func (p *projection) step() error {
	p.mu.Lock()
	f, target, save := p.live, p.target, p.save
	p.save = false
	p.mu.Unlock()

	if f == nil || f.isLost() {
		if f != nil {
			f.retire()
		}
		p.checkpoints.dropUnfinished()
		spec := p.foldSpec()
		spec.saves, spec.demand = true, &p.demand
		var err error
		if f, err = spec.open(p.ctx, math.MaxUint64); err != nil {
			return err
		}
	}
	from, wasHalted := f.position()
	p.mu.Lock()
	p.live, p.origin = f, from
	p.mu.Unlock()

	if err := f.advance(p.ctx, target, p.announce); err != nil {
		return err
	}
	if _, halted := f.position(); halted && !wasHalted {
		p.engine.Logger.Error("a projection halted", "plugin", p.plugin.Name(), "tenant", p.tenant,
			"offset", f.state.Halt.Offset, "kind", f.state.Halt.Kind)
	}
	if save {
		f.saveIfWorthIt(p.ctx)
	}
	return nil
}

func (p *projection) announce() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// markDetached sends away those who wait for the projection.
func (p *projection) markDetached() {
	p.mu.Lock()
	p.detached = true
	p.mu.Unlock()
	p.announce()
}

// await returns the live fold once it has reached an offset, halted or failed,
// or at the deadline. With no fold to return, the error says why.
func (p *projection) await(ctx context.Context, offset uint64, deadline time.Time) (*fold, error) {
	p.demand.waiters.Add(1)
	defer p.demand.waiters.Add(-1)
	return p.follow(ctx, offset, deadline)
}

// follow is await for one who is in no hurry.
func (p *projection) follow(ctx context.Context, offset uint64, deadline time.Time) (*fold, error) {
	p.kick(offset, false)
	var expired <-chan time.Time
	for late := false; ; {
		p.mu.Lock()
		f, reached, running, detached, err := p.live, p.reached(offset), p.running, p.detached, p.err
		if !reached && p.changed == nil {
			p.changed = make(chan struct{})
		}
		changed := p.changed
		p.mu.Unlock()
		switch {
		case reached:
			return f, nil
		case !running || late:
			return f, stoppedShort(err, late)
		case detached:
			return nil, ErrRetired
		case expired == nil && !deadline.IsZero():
			expired = time.After(time.Until(deadline))
		}
		select {
		case <-changed:
		case <-expired:
			late = true
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// errBehind means that the deadline came first.
var errBehind = errors.New("it is still catching up")

func stoppedShort(failure error, late bool) error {
	switch {
	case failure != nil:
		return failure
	case late:
		return errBehind
	default:
		return log.ErrClosed
	}
}

// close stops the runner, keeps its work and frees its memory. The projection
// is detached, and has no users.
func (p *projection) close() {
	p.cancel()
	p.runner.Wait()
	p.past.drop()
	if p.live != nil {
		p.live.writer.Wait()
		p.live.saveIfWorthIt(p.ctx)
		p.live.close()
	}
}
