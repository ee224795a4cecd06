package provenance

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// DecideRequest records an action with the memories that led to it.
type DecideRequest struct {
	Tenant string `json:"-"`
	// ID names the decision's event. With it, a retry stores nothing twice.
	ID     string `json:"id,omitempty"`
	Action string `json:"action"`
	// EntityID is "decision:" and the id by default.
	EntityID string `json:"entity_id,omitempty"`
	Model    string `json:"model,omitempty"`
	// Recall is run now, and its hits are the decision's memories. It is kept, so
	// that [Store.Why] can replay it.
	Recall *recall.RecallRequest `json:"recall,omitempty"`
	// MemoryEventIDs names up to 1,000 memories, beside or in place of a recall's.
	MemoryEventIDs []string `json:"memory_event_ids,omitempty"`
	// Project, Agent and SessionID are the decision's scope: by default, the recall's.
	Project   string        `json:"project,omitempty"`
	Agent     string        `json:"agent,omitempty"`
	SessionID string        `json:"session_id,omitempty"`
	Wait      time.Duration `json:"-"`
}

// Decided names a stored decision.
type Decided struct {
	ID             string   `json:"id"`
	EntityID       string   `json:"entity_id"`
	Offset         uint64   `json:"offset"`
	MemoryEventIDs []string `json:"memory_event_ids"`
	// Recalled is the answer to the request's recall. For a duplicate it has the
	// hits that were selected the first time, with no scores.
	Recalled *recall.Recalled `json:"recalled,omitempty"`
	// Duplicate means that the log already had this decision.
	Duplicate bool `json:"duplicate,omitempty"`
}

// Decide records a decision with the exact memories that it relied on: those that
// a recall selects now, those that the request names, or both.
func (s *Service) Decide(ctx context.Context, request DecideRequest) (d Decided, err error) {
	if err := request.check(); err != nil {
		return d, err
	}
	if request.Recall != nil && !access.MayRead(ctx) {
		return d, fault.Forbidden("a decision with a recall also needs the right %q: name its memories by id instead", access.RightRead)
	}
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return d, err
	}
	d.ID = cmp.Or(request.ID, event.NewID())
	d.EntityID = cmp.Or(request.EntityID, "decision:"+d.ID)
	if request.MemoryEventIDs, err = s.Reads.ResolveIDs(ctx, tenant, request.MemoryEventIDs, reads.ToRead); err != nil {
		return Decided{}, err
	}
	if err := s.checkMemories(ctx, tenant, &request); err != nil {
		return Decided{}, err
	}
	var record *recallRecord
	if request.Recall != nil {
		if record, d.Recalled, err = s.recallFor(ctx, tenant, d.ID, &request); err != nil {
			return Decided{}, err
		}
		d.MemoryEventIDs = record.Selected
	}
	d.MemoryEventIDs = distinctIDs(slices.Concat(d.MemoryEventIDs, request.MemoryEventIDs))
	batch, err := s.decisionBatch(ctx, tenant, &request, &d, record)
	if err != nil {
		return Decided{}, err
	}
	stored, err := s.Ingest.Store(ctx, tenant, batch)
	if err != nil {
		return Decided{}, err
	}
	d.Offset, d.Duplicate = stored.Events[0].Offset, stored.Events[0].Duplicate
	return d, nil
}

func (r *DecideRequest) check() error {
	switch {
	case strings.TrimSpace(r.Action) == "":
		return fault.Invalid("the action is empty: say what was decided")
	case len(r.MemoryEventIDs) > recall.MaxHits:
		return fault.TooLarge("`memory_event_ids` has %d items, past the limit of %d", len(r.MemoryEventIDs), recall.MaxHits)
	case fault.CheckText(r.Action, r.Model, r.Project, r.Agent, r.SessionID, cmp.Or(r.Recall, &recall.RecallRequest{}).Query) != nil:
		return fault.Invalid("the decision is not valid UTF-8")
	}
	return nil
}

func distinctIDs(ids []string) []string {
	seen, distinct := map[string]bool{}, []string{}
	for _, id := range ids {
		if !seen[id] {
			seen[id], distinct = true, append(distinct, id)
		}
	}
	return distinct
}

// checkMemories refuses an id that names nothing which the caller could have relied on.
func (s *Service) checkMemories(ctx context.Context, tenant string, request *DecideRequest) error {
	if len(request.MemoryEventIDs) == 0 {
		return nil
	}
	at, err := s.Reads.Point(ctx, tenant, timeline.AsOf{}, request.Wait)
	if err != nil {
		return err
	}
	t, err := s.trace(ctx, at)
	if err != nil {
		return err
	}
	for _, id := range request.MemoryEventIDs {
		if _, absence, err := t.Find(ctx, id); err != nil {
			return err
		} else if absence == fate.StateUnknown {
			return fault.Invalid("`memory_event_ids` has %.200q, but there is no such event: give the id of a hit", id)
		}
	}
	return nil
}

// decisionBatch returns the decision's event, and its recall's if that is new.
func (s *Service) decisionBatch(ctx context.Context, tenant string, request *DecideRequest, d *Decided, record *recallRecord) ([]event.Event, error) {
	decision := event.DecisionRecorded{Action: request.Action, MemoryEventIDs: d.MemoryEventIDs, Model: request.Model}
	e, err := ingest.NewEvent(d.ID, d.EntityID, decision, request.scope(ctx))
	if err != nil {
		return nil, err
	}
	if err := ingest.Redact(&e); err != nil {
		return nil, err
	}
	batch, err := s.Ingest.Admit(ctx, tenant, "", []event.Event{e})
	if err != nil || record == nil || record.stored {
		return batch, err
	}
	kept, err := recallEvent(&batch[0], record)
	return append(batch, kept), err
}

func (r *DecideRequest) scope(ctx context.Context) recall.Source {
	asked := cmp.Or(r.Recall, &recall.RecallRequest{})
	project := access.ProjectOf(ctx, cmp.Or(r.Project, asked.Project))
	return recall.Source{Project: project, Agent: cmp.Or(r.Agent, asked.Agent), SessionID: cmp.Or(r.SessionID, asked.SessionID)}
}
