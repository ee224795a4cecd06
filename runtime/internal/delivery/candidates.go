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
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/metadata"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/replay"
)

const (
	// startEvents bounds each reading for a start, and startLogEvents one that no index narrows.
	startEvents    = 500
	startLogEvents = 20_000
	// longLogEvents is more than projections can fold while an agent waits.
	longLogEvents = 20_000
	// lately is looked at first, since an import may have stored many older sessions after it.
	lately = 30 * 24 * time.Hour
)

// candidates are the summaries and notes that a start chooses from, the newest first.
type candidates struct {
	summaries, notes []event.Event
	allow            reads.Allowed
	// replay is nil if the catalog has vouched that they are all live.
	replay *replay.Reader
	seen   map[uint64]bool
}

func (d *delivery) candidates(ctx context.Context) (c *candidates, err error) {
	c = &candidates{seen: map[uint64]bool{}}
	if c.allow, err = d.allowAtStart(ctx); err != nil {
		return nil, err
	}
	d.lacks(c.allow.Answer)
	if c.allow.Status == health.Unavailable || c.allow.Lag > 0 {
		// The log stands in for a catalog that is behind, as on a first start or during a rebuild.
		c.replay = &replay.Reader{Log: d.Log, Tenant: d.at.Tenant, Through: reads.Through(d.at), MaxEvents: 5 * startLogEvents}
		err = c.take(d.newestInLog(ctx))
	} else {
		err = d.takeAllowed(ctx, c)
	}
	slices.SortFunc(c.summaries, curation.NewestFirst)
	slices.SortFunc(c.notes, curation.NewestFirst)
	return c, err
}

func (d *delivery) takeAllowed(ctx context.Context, c *candidates) error {
	if err := c.take(d.newestAllowed(ctx, &c.allow)); err != nil || c.allow.Offsets.GetCardinality() <= startEvents {
		return err
	}
	// Most of that may have been the files and concepts of sessions, or an import.
	for _, within := range []reads.Filter{
		{NodeType: "note"}, {NodeType: "note", Metadata: metadata.Filters{"origin": "user"}}, {NodeType: "note", NoProject: true},
		{NodeType: captured.SessionNode, Since: d.now.Add(-lately)}, {NodeType: captured.SessionNode},
		{Types: []string{event.TypeMemoryObserved, event.TypeMemoryCorrected, event.TypeDecisionRecorded}},
	} {
		if !within.NoProject {
			within.Project = d.session.Project
		} else if access.IsBound(ctx) {
			continue
		}
		allow, err := d.Reads.Allow(ctx, d.at, within)
		if err == nil {
			d.lacks(allow.Answer)
			err = c.take(d.newestAllowed(ctx, &allow))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take leaves rules and approved records to be read from their entities.
func (c *candidates) take(events iter.Seq2[event.Event, error]) error {
	for e, err := range events {
		switch {
		case err != nil:
			return err
		case c.seen[e.Offset] || captured.IsLandmark(&e) || captured.InRules(&e) || e.EntityID == event.RecordsEntity:
		case captured.IsSummary(&e):
			c.summaries = append(c.summaries, e)
		default:
			c.notes = append(c.notes, e)
		}
		c.seen[e.Offset] = true
	}
	return nil
}

// isLive is asked only of those that are wanted, since a replay costs more than a read.
func (c *candidates) isLive(ctx context.Context, e *event.Event) (bool, error) {
	if c.replay == nil {
		return true, nil
	}
	live, err := c.replay.IsLive(ctx, e)
	if errors.Is(err, replay.ErrTooLong) {
		return false, nil
	}
	return live, err
}

// allowAtStart spends only part of the wait on the catalog, since the log can answer
// without it. It gives up early on one that turns out to be far behind, but not on
// one whose checkpoint is still being restored.
func (d *delivery) allowAtStart(ctx context.Context) (allow reads.Allowed, err error) {
	const glances, patientGlances = 8, 6
	at, glance := d.at, time.Until(d.at.Deadline)/glances
	for range patientGlances {
		at.Deadline = time.Now().Add(glance)
		allow, err = d.Reads.Allow(ctx, at, reads.Filter{Project: d.session.Project, Types: curation.Lasting})
		if err != nil || allow.Lag == 0 || allow.Lag > longLogEvents && allow.Offset > 0 {
			break
		}
	}
	return allow, err
}

func (d *delivery) newestAllowed(ctx context.Context, allow *reads.Allowed) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for it, left := allow.Offsets.ReverseIterator(), startEvents; it.HasNext() && left > 0; left-- {
			if e, err := d.Log.ByOffset(ctx, d.at.Tenant, it.Next()); !errors.Is(err, fault.ErrNotFound) && !yield(e, err) {
				return
			}
		}
	}
}

func (d *delivery) newestInLog(ctx context.Context) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		left := startLogEvents
		for e, err := range d.Log.Read(ctx, d.at.Tenant, log.Filter{Types: curation.Lasting, Through: reads.Through(d.at), Reverse: true}) {
			shown := false
			if err == nil {
				shown, err = d.belongsAtStart(ctx, &e)
			}
			left--
			if left < 0 || (err != nil || shown) && !yield(e, err) {
				return
			}
		}
	}
}

func (d *delivery) belongsAtStart(ctx context.Context, e *event.Event) (bool, error) {
	project, err := d.view.Of(ctx, e, rules.Project)
	return project == d.session.Project || !access.IsBound(ctx) && rules.IsGlobal(e.EntityID, project), err
}
