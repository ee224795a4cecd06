package provenance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// RecordedRecall is the recall behind a decision, and what it selects when it
// is run again at its offset.
type RecordedRecall struct {
	// Forgotten means that it was erased with one of the memories that it selected.
	// Nothing else is then set.
	Forgotten bool                  `json:"forgotten,omitempty"`
	Request   *recall.RecallRequest `json:"request,omitempty"`
	Offset    uint64                `json:"offset"`
	// Selected holds the ids of its hits, the best first.
	Selected []string `json:"selected,omitempty"`
	// Arms is what each arm gave at the time.
	Arms   map[string]recall.Arm `json:"arms,omitempty"`
	Replay *Replay               `json:"replay,omitempty"`
}

// Replay is a recorded recall run again, with the plugins and models of today.
type Replay struct {
	// Same means that it selected the same events, in whatever order.
	Same     bool     `json:"same"`
	Selected []string `json:"selected"`
	// Missing were selected only then, and Added only now.
	Missing []string `json:"missing,omitempty"`
	Added   []string `json:"added,omitempty"`
	// Status is partial if an arm stands otherwise than it did, and unavailable
	// if the recall could not be run.
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// replay returns nil for a decision that was recorded with no recall.
func (t *tracer) replay(ctx context.Context, decisionID string, wait time.Duration) (*RecordedRecall, error) {
	record, forgotten, err := t.service.recordedRecall(ctx, t.At.Tenant, decisionID)
	if forgotten {
		return &RecordedRecall{Forgotten: true}, nil
	} else if err != nil || record == nil {
		return nil, err
	}
	shown := &RecordedRecall{Request: &record.Request, Offset: record.Offset, Selected: record.Selected, Arms: record.Arms}
	if !t.covers(record) {
		shown.Arms, shown.Replay = nil, noReplay("the recall reached beyond this caller's projects")
		return shown, nil
	}
	request := record.Request
	request.Tenant, request.AsOf, request.Wait = t.At.Tenant, timeline.AsOfOffset(record.Offset), wait
	request.Explain = false
	asker := t.Caller
	asker.Projects = record.Projects
	ctx = access.WithCaller(ctx, asker)
	var recalled recall.Recalled
	q, err := t.service.Recall.Search(ctx, request, record.AskedAt)
	if err == nil {
		recalled, err = q.Answer(ctx)
	}
	switch {
	case errors.Is(err, fault.ErrInvalid):
		// An arm that it names may have been removed.
		shown.Replay = noReplay(err.Error())
	case err != nil:
		return nil, err
	default:
		shown.Replay = record.compare(&recalled)
	}
	return shown, nil
}

func noReplay(reason string) *Replay {
	return &Replay{Selected: []string{}, Status: health.Unavailable, Reason: reason}
}

// covers reports whether all that a recall could see is the caller's to see.
func (t *tracer) covers(record *recallRecord) bool {
	reach := record.Projects
	if record.Request.Project != "" && len(reach) > 0 { // Any other caller was shown the global notes too.
		reach = []string{record.Request.Project}
	}
	return !t.Bound() || len(reach) > 0 && len(idsBeyond(reach, t.Caller.Projects)) == 0
}

func (record *recallRecord) compare(now *recall.Recalled) *Replay {
	if reasons := unanswered(now.Arms); reasons != "" {
		return noReplay(reasons)
	}
	r := &Replay{Selected: idsOfHits(now.Hits)}
	r.Missing, r.Added = idsBeyond(record.Selected, r.Selected), idsBeyond(r.Selected, record.Selected)
	r.Same = len(r.Missing)+len(r.Added) == 0
	arms := maps.Clone(now.Arms)
	maps.Copy(arms, record.Arms)
	status := func(arms map[string]recall.Arm, name string) health.Health {
		if arm, ok := arms[name]; ok {
			return arm.Status
		}
		return "absent"
	}
	for _, name := range slices.Sorted(maps.Keys(arms)) {
		if was, is := status(record.Arms, name), status(now.Arms, name); was != is {
			r.Reason = health.Join(r.Reason, fmt.Sprintf("the %s arm was %s then and is %s now", name, was, is))
		}
	}
	r.Status = health.Of(true, r.Reason)
	return r
}

// idsBeyond returns those of ids that others lacks.
func idsBeyond(ids, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(others, id)
		return found
	})
}
