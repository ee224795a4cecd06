package delivery

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/replay"
)

const (
	startSummaries = 5
	startNotes     = 8
	// startEvents bounds what a start reads of the log.
	startEvents = 5000
	// longLogEvents is more than projections can fold while an agent waits.
	longLogEvents = 20_000
)

// lasting are the types of what someone chose to remember, and of summaries.
var lasting = []string{
	event.TypeNodeCreated, event.TypeNodeUpdated, event.TypeMemoryObserved, event.TypeMemoryCorrected, event.TypeDecisionRecorded,
}

// latest chooses the project's last sessions and notes, turn about and newest first.
func (d *delivery) latest(ctx context.Context) (memories []prompt.Memory, allow reads.Allowed, err error) {
	if allow, err = d.allowAtStart(ctx); err != nil {
		return nil, allow, err
	}
	d.lacks(allow.Answer)
	var summaries, notes []prompt.Memory
	left := startEvents
	// A repeat keeps its place, or each resumed session would dig further back.
	places := map[*[]prompt.Memory]int{&summaries: startSummaries, &notes: startNotes}
	events := d.newestAllowed(ctx, &allow)
	if allow.Status == health.Unavailable || allow.Lag > 0 {
		events = d.newestInLog(ctx, func(e *event.Event) bool { return places[&notes] > 0 || captured.IsSummary(e) })
	}
	for e, err := range events {
		if err != nil {
			return nil, allow, err
		}
		list := &notes
		if captured.IsSummary(&e) {
			list = &summaries
		}
		left--
		if left < 0 || places[&summaries] == 0 && (places[&notes] == 0 || left < startEvents*9/10) {
			break
		}
		if captured.IsLandmark(&e) || places[list] == 0 {
			continue
		}
		places[list]--
		if d.isNews(&e) {
			text, err := d.Reads.Text(ctx, d.at.Tenant, &e)
			if err != nil {
				return nil, allow, err
			} else if text != "" {
				*list = append(*list, d.evidence(ctx, &e, text))
			}
		}
	}
	for i := range max(len(summaries), len(notes)) {
		memories = slices.Concat(memories, summaries[min(i, len(summaries)):min(i+1, len(summaries))], notes[min(i, len(notes)):min(i+1, len(notes))])
	}
	return memories, allow, nil
}

// allowAtStart spends only part of the wait on the catalog, since the log can answer
// without it. It gives up early on one that turns out to be far behind, but not on
// one whose checkpoint is still being restored.
func (d *delivery) allowAtStart(ctx context.Context) (allow reads.Allowed, err error) {
	const glances, patientGlances = 8, 6
	at, glance := d.at, time.Until(d.at.Deadline)/glances
	for range patientGlances {
		at.Deadline = time.Now().Add(glance)
		allow, err = d.Reads.Allow(ctx, at, reads.Filter{Project: d.session.Project, Types: lasting})
		if err != nil || allow.Lag == 0 || allow.Lag > longLogEvents && allow.Offset > 0 {
			break
		}
	}
	return allow, err
}

func (d *delivery) newestAllowed(ctx context.Context, allow *reads.Allowed) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for it := allow.Offsets.ReverseIterator(); it.HasNext(); {
			if e, err := d.Log.ByOffset(ctx, d.at.Tenant, it.Next()); !errors.Is(err, fault.ErrNotFound) && !yield(e, err) {
				return
			}
		}
	}
}

// newestInLog stands in for a catalog that is behind, as on a first start or during
// a rebuild. A replay costs more than a read, so an event that is not wanted may be hidden.
func (d *delivery) newestInLog(ctx context.Context, wanted func(*event.Event) bool) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		reader, left := replay.Reader{Log: d.Log, Tenant: d.at.Tenant, MaxEvents: 20 * startEvents}, 4*startEvents
		for e, err := range d.Log.Read(ctx, d.at.Tenant, log.Filter{Types: lasting, Reverse: true}) {
			shown := false
			if err == nil {
				shown, err = d.belongsAtStart(ctx, &e)
			}
			if err == nil && shown && wanted(&e) {
				shown, err = reader.IsLive(ctx, &e)
			}
			left--
			if left < 0 || errors.Is(err, replay.ErrTooLong) || (err != nil || shown) && !yield(e, err) {
				return
			}
		}
	}
}

func (d *delivery) belongsAtStart(ctx context.Context, e *event.Event) (bool, error) {
	project, err := d.view.Of(ctx, e, rules.Project)
	return project == d.session.Project || !access.IsBound(ctx) && rules.IsGlobal(e.EntityID, project), err
}
