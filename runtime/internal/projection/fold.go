package projection

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/sdk/abi"
)

// maxViews bounds the queries that run at once on one instance.
const maxViews = 8

// errLost means that a rollback was interrupted, and the fold is of no more use.
var errLost = errors.New("the projection's state was lost in a rollback")

// foldSpec says what a fold folds, and how.
type foldSpec struct {
	engine *Engine
	plugin *Plugin
	tenant string
	// given is the recall text that plugins give.
	given bind.Texts
	// checkpoints is where it starts from, and saves says whether it adds to it.
	checkpoints *checkpointDir
	saves       bool
	// demand is nil for a fold that is no projection's live one, nor makes a segment for that.
	demand *demand
	// output receives what the plugin prints.
	output *output
	// skips and withheld are sorted offsets. The first are dead letters, and
	// the second are left out as if they had never been written.
	skips, withheld []uint64
	batchEvents     int
	// alone marks a fold that makes a segment of the log after an offset, and so loads nothing.
	alone bool
	after uint64
	seed  uint64
	// lenient goes on past a dead letter whatever the plugin's policy.
	lenient bool
	// keepsMemory lets a plugin with tables change its instance, to show a test what it keeps outside them.
	keepsMemory bool
}

// fold is one instance of a plugin and its place in a tenant's log. One
// goroutine advances it, and any number may query it meanwhile.
type fold struct {
	foldSpec
	nodes *nodeCache
	// receipt is the last that had been carried out when the fold was opened.
	receipt uint64
	// A plugin with segments or tables has one of these. Any other is kept as images.
	segments *segments
	rows     *rows
	// writer is writing a checkpoint while writing is set.
	writer  sync.WaitGroup
	writing atomic.Bool

	// gate lets in one batch or up to maxViews queries, in turn.
	gate *semaphore.Weighted

	// These change under both the whole gate and mu, so either is enough to read.
	mu    sync.Mutex
	state State
	// instance is nil until the plugin has an event or a query to take.
	instance *sandbox.Instance
	lost     bool
	// saved is state.work() at the last checkpoint. It changes under mu.
	saved uint64
	// kept holds the last results of recurring requests, the newest first. It changes under mu.
	kept []keptResult
}

func (e *Engine) foldSpec(plugin *Plugin, tenant string, given bind.Texts) foldSpec {
	events := batchEvents
	if plugin.hasTables() {
		events = rowsBatchEvents
	}
	return foldSpec{
		engine: e, plugin: plugin, tenant: tenant, given: given, checkpoints: e.checkpoints(plugin, tenant), output: new(output),
		skips: plugin.skipped(tenant), batchEvents: events,
	}
}

// open returns a fold at the newest good checkpoint up to an offset, or else at
// the start of the log. Segments are left for [fold.advance] to load.
func (t foldSpec) open(ctx context.Context, through uint64) (*fold, error) {
	receipt, err := t.engine.Log.Purge(ctx, t.tenant)
	if err != nil {
		return nil, err
	}
	f := &fold{foldSpec: t, nodes: newNodeCache(), receipt: receipt, gate: semaphore.NewWeighted(maxViews), state: newState(t.plugin.Binder)}
	switch {
	case t.alone:
		f.state.Offset = t.after
	case t.plugin.hasTables():
		err = f.openRows(ctx)
	case t.plugin.Manifest.Segments:
		f.segments = new(segments)
	default:
		err = f.restoreImage(ctx, through)
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// resume takes up the state that a header describes.
func (f *fold) resume(h *header) {
	f.state, f.saved = h.State, h.State.work()
	_, _ = f.output.Write([]byte(h.Output)) // It cannot fail.
}

func (f *fold) config() sandbox.Config {
	return sandbox.Config{MemoryBytes: f.engine.MemoryBytes(f.tenant), Seed: f.seed, Scratch: f.alone, Log: f.output}
}

// start gives the fold an instance if it has none. The caller holds the whole gate.
func (f *fold) start(ctx context.Context) error {
	if f.lost && f.rows != nil {
		return errReopen
	} else if f.lost {
		return errLost
	}
	if f.instance != nil {
		return nil
	}
	module, done, err := f.engine.module(ctx, f.plugin)
	if err != nil {
		return err
	}
	defer done()
	instance, err := module.Start(ctx, f.config())
	if err != nil {
		return fmt.Errorf("start: %w", err)
	}
	f.change(func() { f.instance = instance })
	return nil
}

func (f *fold) change(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

// position returns how far the fold has come, and whether it has halted there.
func (f *fold) position() (offset uint64, halted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state.Offset, f.state.Halt != nil
}

func (f *fold) memoryBytes() uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.instance == nil {
		return 0
	}
	return f.instance.MemoryBytes()
}

// halts reports whether the fold must stop before a dead letter. Replicas would
// not agree on where fuel, memory or disk runs out, so those always halt.
func (f *fold) halts(letter *Letter) bool {
	switch letter.Kind {
	case KindOutOfFuel, KindOutOfMemory, KindOutOfDisk:
		return true
	case KindSkipped:
		return false
	default:
		return f.plugin.Manifest.OnFault == abi.FaultHalt && !f.lenient
	}
}

// advance folds the log through an offset, or until it halts, and calls
// progress after each batch. When ctx ends it stops between two batches.
// A fold that saves may pass the offset, if a segment does.
func (f *fold) advance(ctx context.Context, through uint64, progress func()) (err error) {
	for err == nil && f.state.Offset < through && f.state.Halt == nil {
		next := through
		if f.segments != nil {
			next, err = f.leap(ctx, through, progress)
		}
		if err == nil && f.state.Offset < next {
			err = f.foldEvents(ctx, next, progress)
		}
	}
	return err
}

func (f *fold) foldEvents(ctx context.Context, through uint64, progress func()) error {
	from := f.state.Offset
	backlog, err := f.engine.Log.Count(ctx, f.tenant, from, through)
	if err != nil {
		return err
	}
	batches, stride := f.batches(ctx, from, through), f.leastStride(ctx, backlog)
	if backlog > readAheadEvents {
		batches = ahead(batches, f.demand)
	}
	for b, err := range batches {
		if err == nil {
			err = f.commit(ctx, b)
		}
		if err != nil || f.state.Halt != nil {
			return err
		}
		progress()
		f.saveIfDue(ctx, stride)
	}
	return nil
}

// commit applies a batch, in as many steps as its faults call for.
func (f *fold) commit(ctx context.Context, b *batch) error {
	for entries := b.entries; ; {
		done, err := f.step(ctx, b, entries)
		entries = entries[done:]
		if err != nil || len(entries) == 0 || f.state.Halt != nil {
			return err
		}
	}
}

// step folds the first of a batch's remaining entries, with queries shut out.
func (f *fold) step(ctx context.Context, b *batch, entries []entry) (done int, err error) {
	if err := f.gate.Acquire(ctx, maxViews); err != nil {
		return 0, err
	}
	defer f.gate.Release(maxViews)
	if len(entries) > 0 {
		f.change(func() { f.state.Seen = max(f.state.Seen, entries[len(entries)-1].offset) })
	}
	switch {
	case len(entries) == 0:
	case f.rows != nil:
		done, err = f.applyToRows(ctx, b, entries)
	case f.state.Careful:
		done, err = f.applyCarefully(ctx, b, entries)
	default:
		done, err = f.apply(ctx, b, entries)
	}
	if err == nil && done == len(entries) && f.state.Halt == nil {
		f.change(func() { f.state.Offset = b.through })
	}
	return done, err
}

// close frees the instance. Nothing else may be using the fold.
func (f *fold) close() {
	f.writer.Wait()
	f.rows.close()
	f.change(func() {
		if f.instance != nil {
			_ = f.instance.Close() // It frees memory, and has nothing to save.
		}
		f.instance, f.lost = nil, true
	})
}

func (f *fold) isLost() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.lost || f.rows != nil && f.rows.stale.Load()
}

// retire closes a fold that queries may still hold.
func (f *fold) retire() {
	_ = f.gate.Acquire(context.Background(), maxViews) // It fails only with its context.
	defer f.gate.Release(maxViews)
	f.close()
}
