package projection

import (
	"runtime"
	"sync"
	"time"
)

const (
	// linger lets writes gather, so that a stream of single appends is folded in
	// batches. A query does not wait for it.
	linger = 20 * time.Millisecond
	// turnLength is how long a worker stays with one projection. What has not
	// caught up by then goes on by itself.
	turnLength = 5 * time.Second
)

// Follower keeps projections near the head of the log, so that queries seldom
// wait. It folds on at most half the cores, a projection to each, which leaves
// the rest to writers. A projection that someone waits for does not queue here.
type Follower struct {
	engine  *Engine
	plugins func(tenant string) []*Plugin

	mu      sync.Mutex
	queue   []written
	queued  map[string]bool
	pending chan struct{}
}

type written struct {
	tenant string
	at     time.Time
}

// Follow starts a follower, which ends with the engine. plugins names those
// that serve a tenant.
func (e *Engine) Follow(plugins func(tenant string) []*Plugin) *Follower {
	f := &Follower{engine: e, plugins: plugins, queued: map[string]bool{}, pending: make(chan struct{}, 1)}
	for range max(1, runtime.GOMAXPROCS(0)/2) {
		e.background.Go(f.work)
	}
	return f
}

// Notify says that a tenant has new events.
func (f *Follower) Notify(tenant string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.queued[tenant] {
		f.queued[tenant] = true
		f.queue = append(f.queue, written{tenant, time.Now()})
		f.signal()
	}
}

func (f *Follower) signal() {
	select {
	case f.pending <- struct{}{}:
	default:
	}
}

func (f *Follower) work() {
	for {
		select {
		case <-f.pending:
		case <-f.engine.ctx.Done():
			return
		}
		f.mu.Lock()
		if len(f.queue) == 0 {
			f.mu.Unlock()
			continue
		}
		next := f.queue[0]
		f.queue = f.queue[1:]
		f.signal()
		f.mu.Unlock()

		time.Sleep(linger - time.Since(next.at))
		f.mu.Lock()
		delete(f.queued, next.tenant)
		f.mu.Unlock()
		f.catchUp(next.tenant)
	}
}

// catchUp reports nothing: whatever goes wrong shows in the next answer.
func (f *Follower) catchUp(tenant string) {
	e := f.engine
	head, err := e.Log.Head(e.ctx, tenant)
	if err != nil {
		return
	}
	for _, plugin := range f.plugins(tenant) {
		if p, err := e.acquire(plugin, tenant); err == nil {
			_, _ = p.follow(e.ctx, head, time.Now().Add(turnLength))
			e.release(p)
		}
	}
}
