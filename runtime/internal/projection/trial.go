package projection

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/tables"
)

// Conditions vary a trial run from how a projection is usually folded.
type Conditions struct {
	BatchEvents            int
	Seed                   uint64
	RestoreAfter, Withhold []uint64
	KeepMemory             bool
}

// RestoreError means that a run could not move its plugin to a new instance.
type RestoreError struct{ Err error }

func (e *RestoreError) Error() string { return "restore a checkpoint: " + e.Err.Error() }

func (e *RestoreError) Unwrap() error { return e.Err }

// Run is a plugin folded over a whole log for a test, apart from any projection.
type Run struct {
	fold *fold
	// StartBytes is the plugin's memory before the first event.
	StartBytes uint64
	// sealed holds the segments that cover the log up to the last restore.
	sealed []*segment
}

// Try folds a tenant's log with a plugin. The run must be closed.
func (e *Engine) Try(ctx context.Context, plugin *Plugin, tenant string, c Conditions) (*Run, error) {
	spec := e.foldSpec(plugin, tenant, e.givenTo(plugin, tenant))
	spec.seed, spec.withheld, spec.lenient = c.Seed, slices.Sorted(slices.Values(c.Withhold)), true
	spec.keepsMemory = c.KeepMemory
	if c.BatchEvents > 0 {
		spec.batchEvents = c.BatchEvents
	}
	f, err := spec.open(ctx, 0)
	if err != nil {
		return nil, err
	}
	run := &Run{fold: f}
	if err := run.advance(ctx, slices.Sorted(slices.Values(c.RestoreAfter))); err != nil {
		run.Close()
		return nil, err
	}
	return run, nil
}

func (r *Run) advance(ctx context.Context, restoreAfter []uint64) error {
	f := r.fold
	head, err := f.engine.Log.Head(ctx, f.tenant)
	if err != nil {
		return err
	}
	if err := f.start(ctx); err != nil {
		return err
	}
	r.StartBytes = f.memoryBytes()
	for _, offset := range restoreAfter {
		if err := f.advance(ctx, min(offset, head), func() {}); err != nil {
			return err
		}
		if f.state.Offset > 0 && f.state.Halt == nil {
			if err := r.restoreAnew(ctx); err != nil {
				return cmp.Or[error](ctx.Err(), &RestoreError{err})
			}
		}
	}
	return f.advance(ctx, head, func() {})
}

// restoreAnew moves the plugin to a new instance by way of a checkpoint.
func (r *Run) restoreAnew(ctx context.Context) error {
	switch f := r.fold; {
	case f.rows != nil:
		return nil // Each batch has a new instance anyway.
	case f.segments != nil:
		return r.restoreFromSegments(ctx)
	}
	return r.restoreFromImage(ctx)
}

func (r *Run) restoreFromImage(ctx context.Context) error {
	f := r.fold
	image, err := f.image(ctx)
	if err != nil {
		return err
	}
	var stored bytes.Buffer
	err = image.write(&stored)
	image.memory.Close()
	if err != nil {
		return err
	}
	f.close()
	f.lost = false
	defer f.output.mute()()
	return f.readImage(ctx, &stored, checkpoint{through: f.state.Offset})
}

func (r *Run) restoreFromSegments(ctx context.Context) error {
	f := r.fold
	for c := f.segments; c.loaded < f.state.Offset; {
		s, err := f.build(ctx, c.loaded, f.state.Offset)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if s.State.Halt != nil {
			return fmt.Errorf("%w, at which it halted: %s", errNoSegments, s.State.Halt)
		}
		r.sealed = append(r.sealed, s)
		c.pass(s)
	}
	f.close()
	f.lost = false
	defer f.output.mute()()
	for _, s := range r.sealed {
		if err := f.load(ctx, s); err != nil {
			return err
		}
	}
	return f.start(ctx)
}

// Ask sends a bound request, and then sends it again on the same view to see
// whether the first left a mark. The plugin's own error is a bind.Refusal, and
// a trap is a *sandbox.Fault.
func (r *Run) Ask(ctx context.Context, request []byte) (result []byte, repeats bool, err error) {
	err = r.fold.viewing(ctx, time.Time{}, func(view guest) error {
		var first error
		result, first = r.fold.ask(ctx, view, request, r.fold.state.Offset)
		if kind, _ := blame(first); first == nil || kind == KindRejected {
			again, second := r.fold.ask(ctx, view, request, r.fold.state.Offset)
			repeats = bytes.Equal(result, again) && fmt.Sprint(first) == fmt.Sprint(second)
		}
		return first
	})
	return result, repeats, err
}

// Rows visits every row of a table, in order.
func (r *Run) Rows(table int, visit func(key, row []byte)) error {
	if r.fold.rows.head == nil {
		return nil
	}
	reader := r.fold.rows.space.At(r.fold.state.Offset)
	defer reader.Close()
	for scan := (tables.Scan{Table: table}); ; {
		var err error
		scan.Cursor, err = reader.Scan(scan, func(key, row []byte) bool {
			visit(key, row)
			return true
		})
		if err != nil || len(scan.Cursor) == 0 {
			return err
		}
	}
}

// Report describes the run.
func (r *Run) Report() Report {
	return Report{State: r.fold.snapshot(), MemoryBytes: r.fold.memoryBytes(), Output: r.fold.output.String()}
}

// Drift returns what the run has found of that.
func (r *Run) Drift(ctx context.Context) ([]Drift, error) {
	f := r.fold
	return watch{f.engine.Log, f.tenant, f.plugin, new(renames)}.ofTypes(ctx, new(f.snapshot()))
}

// Close frees the run's memory.
func (r *Run) Close() { r.fold.close() }
