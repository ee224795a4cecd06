package recall

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	defaultWindow = 3
	maxWindow     = 100
	relatedNodes  = 20
)

// ExpandRequest asks for the whole evidence behind a hit.
type ExpandRequest struct {
	Tenant string `json:"-"`
	// ID is the hit's, which is its event's.
	ID string `json:"id"`
	// Window is how many events to give on each side: 3 by default, at most 100.
	Window int           `json:"window,omitempty"`
	AsOf   timeline.AsOf `json:"as_of,omitzero"`
	Wait   time.Duration `json:"-"`
}

// Expanded is an event in full, with what surrounds it.
type Expanded struct {
	Event event.Event `json:"event"`
	// Project is the event's own, or the one that it inherits. What surrounds it is of no other.
	Project string `json:"project,omitempty"`
	// Text is its whole recall text.
	Text string `json:"text"`
	// Live is false if recall would not return it: it has no text, or was
	// replaced, deleted, superseded or retracted.
	Live bool `json:"live"`
	// Before and After are its neighbours in a conversation or session, in the log's order.
	Before []Hit `json:"before"`
	After  []Hit `json:"after"`
	// Related are the nodes that the graph ties to it, the closest first.
	Related []Hit         `json:"related"`
	Offset  uint64        `json:"offset"`
	Status  health.Health `json:"status"`
	Reason  string        `json:"reason,omitempty"`
}

// Expand returns an event whole, with its neighbours in its thread and in the graph.
func (s *Service) Expand(ctx context.Context, request ExpandRequest) (x Expanded, err error) {
	if request.Window < 0 || request.Window > maxWindow {
		return x, fault.Invalid("window is %d, but it must be from 1 to %d", request.Window, maxWindow)
	}
	if request.ID, err = s.Reads.ResolveID(ctx, request.Tenant, request.ID, reads.ToRead); err != nil {
		return x, err
	}
	if x.Event, err = s.Reads.Event(ctx, request.Tenant, request.ID); err != nil {
		return x, err
	}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, request.Wait)
	if err != nil {
		return x, err
	}
	if x.Event.Offset > at.Offset {
		return Expanded{}, fault.NotFound("the event %.200q had not been recorded as of %s", request.ID, request.AsOf)
	}
	x.Event = captured.Attributed(x.Event)
	if x.Text, err = s.Reads.Text(ctx, at.Tenant, &x.Event); err != nil {
		return x, err
	}
	if x.Project, err = access.View(ctx, s.Log, at.Tenant).Of(ctx, &x.Event, rules.Project); err != nil {
		return x, err
	}
	allow, err := s.Reads.Allow(ctx, at, reads.Filter{Project: x.Project, NoProject: x.Project == ""})
	if err != nil {
		return x, err
	}
	place, linked, coverage, err := s.surroundings(ctx, &allow, &x.Event, cmp.Or(request.Window, defaultWindow))
	if err != nil {
		return x, err
	}
	x.Live, x.Offset, x.Status, x.Reason = allow.Offsets.Contains(x.Event.Offset), allow.Point.Offset, coverage.Status, coverage.Reason
	slices.Reverse(place.Before)
	for list, scored := range map[*[]Hit][]rank.Scored{&x.Before: unscored(place.Before), &x.After: unscored(place.After), &x.Related: linked} {
		if *list, err = s.hits(ctx, &allow, scored, new(rank.Question)); err != nil {
			return x, err
		}
	}
	return x, nil
}

func (s *Service) surroundings(ctx context.Context, allow *reads.Allowed, e *event.Event, window int) (rank.Place, []rank.Scored, reads.Answer, error) {
	coverage := reads.Answer{Status: health.OK}.LimitedBy(allow.Answer)
	if allow.Status == health.Unavailable {
		return rank.Place{}, nil, coverage, nil
	}
	var place rank.Place
	placed, err := s.places(ctx, allow, []uint64{e.Offset}, window, func(uint64) *rank.Place { return &place })
	if err != nil {
		return rank.Place{}, nil, coverage, err
	}
	var linked rank.Ranking
	seeds := []map[string]any{{"id": e.EntityID, "score": 1}}
	expanded, err := s.Reads.Consult(ctx, abi.RoleLinks, allow.Point, "expand", map[string]any{"seeds": seeds, "limit": relatedNodes}, allow.Bitmap, &linked)
	linked.Hits = slices.DeleteFunc(linked.Hits, func(hit rank.Scored) bool { return !allow.Offsets.Contains(hit.Offset) })
	return place, linked.Hits[:min(len(linked.Hits), relatedNodes)], coverage.LimitedBy(placed).LimitedBy(expanded), err
}
