package runtime

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/recall"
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
	AsOf   AsOf          `json:"as_of,omitzero"`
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
	Related []Hit  `json:"related"`
	Offset  uint64 `json:"offset"`
	Status  Health `json:"status"`
	Reason  string `json:"reason,omitempty"`
}

// Expand returns an event whole, with its neighbours in its thread and in the graph.
func (s *Store) Expand(ctx context.Context, request ExpandRequest) (x Expanded, err error) {
	if request.Window < 0 || request.Window > maxWindow {
		return x, fail(ErrInvalid, "window is %d, but it must be from 1 to %d", request.Window, maxWindow)
	}
	if x.Event, err = s.Event(ctx, request.Tenant, request.ID); err != nil {
		return x, err
	}
	at, err := s.point(ctx, request.Tenant, request.AsOf, request.Wait)
	if err != nil {
		return x, err
	}
	if x.Event.Offset > at.Offset {
		return Expanded{}, fail(ErrNotFound, "the event %.200q had not been recorded as of %s", request.ID, request.AsOf)
	}
	x.Event = attributed(x.Event)
	if x.Text, err = s.text(ctx, at.Tenant, &x.Event); err != nil {
		return x, err
	}
	if x.Project, err = s.view(ctx, at.Tenant).Of(ctx, &x.Event, rules.Project); err != nil {
		return x, err
	}
	allow, err := s.allow(ctx, at, narrowing{Project: x.Project, NoProject: x.Project == ""})
	if err != nil {
		return x, err
	}
	place, linked, coverage, err := s.surroundings(ctx, &allow, &x.Event, cmp.Or(request.Window, defaultWindow))
	if err != nil {
		return x, err
	}
	x.Live, x.Offset, x.Status, x.Reason = allow.offsets.Contains(x.Event.Offset), allow.point.Offset, coverage.Status, coverage.Reason
	slices.Reverse(place.Before)
	for list, scored := range map[*[]Hit][]recall.Scored{&x.Before: unscored(place.Before), &x.After: unscored(place.After), &x.Related: linked} {
		if *list, err = s.hits(ctx, &allow, scored, ""); err != nil {
			return x, err
		}
	}
	return x, nil
}

func (s *Store) surroundings(ctx context.Context, allow *allowance, e *event.Event, window int) (recall.Place, []recall.Scored, Answer, error) {
	coverage := Answer{Status: OK}.limitedBy(allow.Answer)
	if allow.Status == Unavailable {
		return recall.Place{}, nil, coverage, nil
	}
	places := map[uint64]recall.Place{}
	placed, err := s.places(ctx, allow, []uint64{e.Offset}, window, places)
	if err != nil {
		return recall.Place{}, nil, coverage, err
	}
	var linked recall.Ranking
	seeds := []map[string]any{{"id": e.EntityID, "score": 1}}
	expanded, err := s.consult(ctx, graphPlugin, allow.point, "expand", map[string]any{"seeds": seeds, "limit": relatedNodes}, allow.bitmap, &linked)
	linked.Hits = slices.DeleteFunc(linked.Hits, func(hit recall.Scored) bool { return !allow.offsets.Contains(hit.Offset) })
	return places[e.Offset], linked.Hits[:min(len(linked.Hits), relatedNodes)], coverage.limitedBy(placed).limitedBy(expanded), err
}
