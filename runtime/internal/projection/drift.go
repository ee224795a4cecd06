package projection

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/log"
)

// Drift is a way in which writers have moved from what a plugin declares, with no dead letter to show for it.
// It follows from the log and the state alone, so a restart or a rebuild finds the same.
type Drift struct {
	// Key tells it from any other for as long as it lasts, and holds no name.
	Key string
	// EventType is that of the declaration, and Field the path, if it is about one.
	EventType, Field string
	// Message continues a sentence about the plugin if Loses is set, and else is one by itself.
	Message string
	// Loses means that the plugin is not given events that were meant for it, so its answers are partial.
	Loses bool
}

// watch looks for drift between one plugin and one tenant's log.
type watch struct {
	log    log.Log
	tenant string
	plugin *Plugin
	// renames holds what earlier looks have found.
	renames *renames
}

func (p *projection) watch() watch { return watch{p.engine.Log, p.tenant, p.plugin, &p.renames} }

// ofTypes returns the drift in which events reach the plugin. It reads no streak, so a glance will do.
func (w watch) ofTypes(ctx context.Context, state *State) ([]Drift, error) {
	if state.Tallies == nil {
		return nil, nil
	}
	found, err := w.renamed(ctx, state.Offset)
	for i := 0; i < len(state.Tallies) && err == nil; i++ {
		found, err = w.appendPassedOver(ctx, found, w.plugin.Reads[i], state)
	}
	return found, err
}

// all returns the drift of types and of fields, and the warnings that are less sure than that.
func (w watch) all(ctx context.Context, state *State) (found []Drift, warnings []string, err error) {
	if found, err = w.ofTypes(ctx, state); err != nil || state.Tallies == nil {
		return nil, nil, err
	}
	ofFields, warnings, err := w.ofFields(ctx, state)
	return append(found, ofFields...), warnings, err
}

// standing takes out what an operator has dismissed.
func (w watch) standing(found []Drift) []Drift {
	dismissed := w.plugin.Dismissed(w.tenant).Drift
	return slices.DeleteFunc(found, func(d Drift) bool { return slices.Contains(dismissed, d.Key) })
}

// appendPassedOver adds the first few types of which a wildcard has passed over events that were meant for it.
func (w watch) appendPassedOver(ctx context.Context, found []Drift, read *bind.Read, state *State) ([]Drift, error) {
	const most = 5
	reached := func(offset uint64) bool { return offset != 0 && offset <= state.Offset }
	full, dismissed := len(found)+most, w.plugin.Dismissed(w.tenant).Drift
	for _, t := range state.met(read.Index) {
		offset, format := t.Passed, "passed over events of %s before one first fitted, such as that at offset %d: %v"
		if !reached(t.Fit) {
			offset, format = t.Clash, "passes over events of %s that have its fields in another form, such as that at offset %d: %v"
		}
		if !reached(offset) || len(found) == full {
			continue
		}
		key := digest("passed over " + t.Type)
		if slices.Contains(dismissed, key) {
			continue
		}
		e, err := w.log.ByOffset(ctx, w.tenant, offset)
		if errors.Is(err, log.ErrNotFound) {
			continue // An erasure is about to end the projection.
		} else if err != nil {
			return nil, err
		}
		bound := Bindable(&e)
		bound.Text = w.plugin.Texts.Of(e.Type, e.Payload)
		if read.EventType == "*" || bind.IsOwnType(e.Type) {
			bound.Text = e.Type // Its lack would have been excused.
		}
		if m := read.Bind(new(bind.Record), &bound); m != nil {
			found = append(found, Drift{Key: key, EventType: read.EventType, Field: m.Path, Message: fmt.Sprintf(format, e.Type, offset, m), Loses: true})
		}
	}
	return found, nil
}

// driftAt is all the drift that a projection had at an offset.
type driftAt struct {
	offset uint64
	found  []Drift
}

// latestDrift looks again only if the fold has moved, since metrics ask of every tenant, time and again.
func (p *projection) latestDrift(ctx context.Context) []Drift {
	f, _ := p.current()
	if f == nil {
		return nil
	}
	offset, _ := f.position()
	if known := p.drift.Load(); known != nil && known.offset == offset {
		return known.found
	}
	state := f.snapshot()
	found, _, err := p.watch().all(ctx, &state)
	if err != nil {
		return nil // A tenant that cannot be read says so itself, and must not hide the others' counts.
	}
	p.drift.Store(&driftAt{state.Offset, found})
	return found
}
