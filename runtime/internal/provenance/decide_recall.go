package provenance

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
)

const (
	typeRecallRecorded = "memrt.recall.recorded"
	recallRecordFormat = 1
)

// recallRecord is the payload of a [typeRecallRecorded]. It is an event of its
// own so that erasure can take the query and leave the decision.
type recallRecord struct {
	Format   int                   `json:"format"`
	Request  recall.RecallRequest  `json:"request"`
	AskedAt  time.Time             `json:"asked_at"`
	Offset   uint64                `json:"offset"`
	Selected []string              `json:"selected"`
	Arms     map[string]recall.Arm `json:"arms"`
	// Projects are those that the caller was bound to.
	Projects []string `json:"projects,omitempty"`

	// stored means that it was read from the log.
	stored bool
}

// recallRecordID is the id, and the entity, of a decision's recall.
func recallRecordID(decisionID string) string {
	return fmt.Sprintf("memrt:recall:%.16x", sha256.Sum256([]byte(decisionID)))
}

// recallFor runs a decision's recall. A retry gets the first attempt's selection
// instead: run again, the recall could find the decision itself.
func (s *Service) recallFor(ctx context.Context, tenant, decisionID string, request *DecideRequest) (*recallRecord, *recall.Recalled, error) {
	asked := *request.Recall
	asked.Tenant, asked.Wait = tenant, request.Wait
	switch _, err := s.Log.ByID(ctx, tenant, decisionID); {
	case err == nil, errors.Is(err, log.ErrForgotten):
		return s.recallOnceMore(ctx, decisionID, asked)
	case !errors.Is(err, fault.ErrNotFound):
		return nil, nil, err
	}
	q, err := s.Recall.Search(ctx, asked, time.Time{})
	if err != nil {
		return nil, nil, err
	}
	recalled, err := q.Answer(ctx)
	if err != nil {
		return nil, nil, err
	}
	if reasons := unanswered(recalled.Arms); reasons != "" {
		return nil, nil, fault.Unavailable("no arm could answer, so no decision was recorded: %s", reasons)
	}
	return &recallRecord{
		Format: recallRecordFormat, Request: asked, AskedAt: q.AskedAt.UTC(), Offset: recalled.Offset,
		Selected: idsOfHits(recalled.Hits), Arms: recalled.Arms, Projects: access.CallerOf(ctx).Projects,
	}, &recalled, nil
}

func (s *Service) recallOnceMore(ctx context.Context, decisionID string, asked recall.RecallRequest) (*recallRecord, *recall.Recalled, error) {
	record, _, err := s.recordedRecall(ctx, asked.Tenant, decisionID)
	if err != nil {
		return nil, nil, err
	}
	if record == nil || !slices.Equal(record.Projects, access.CallerOf(ctx).Projects) || !asksTheSame(record, asked) {
		return nil, nil, fault.Conflict("the id %.200q is taken, by another event or by a decision with another recall: choose a new one", decisionID)
	}
	recalled, err := s.Recall.Reread(ctx, asked, record.Selected)
	recalled.Arms, recalled.Offset = record.Arms, record.Offset
	return record, &recalled, err
}

// asksTheSame compares a request with a recorded one, which may have been redacted.
func asksTheSame(record *recallRecord, asked recall.RecallRequest) bool {
	again := *record
	again.Request = asked
	again.Request.TimeZone = record.Request.TimeZone // A retry may come from another machine.
	a, errA := recallEvent(&event.Event{}, record)
	b, errB := recallEvent(&event.Event{}, &again)
	return errA == nil && errB == nil && bytes.Equal(a.Payload, b.Payload)
}

// recordedRecall returns a decision's recall, or nil. forgotten tells one that
// was erased from one that was never kept.
func (s *Service) recordedRecall(ctx context.Context, tenant, decisionID string) (record *recallRecord, forgotten bool, err error) {
	e, err := s.Log.ByID(ctx, tenant, recallRecordID(decisionID))
	switch {
	case errors.Is(err, fault.ErrNotFound):
		return nil, errors.Is(err, log.ErrForgotten), nil
	case err != nil:
		return nil, false, err
	case e.Type != typeRecallRecorded:
		// An import may have brought any id.
		return nil, false, nil
	}
	record = &recallRecord{stored: true}
	if err := log.Decode(&e, record, recallRecordFormat); err != nil {
		return nil, false, err
	}
	return record, false, nil
}

// recallEvent returns the event that keeps a recall, in its decision's scope.
func recallEvent(decision *event.Event, record *recallRecord) (e event.Event, err error) {
	id, within := recallRecordID(decision.ID), recall.ClaimedSource(decision)
	e = event.Event{ID: id, Type: typeRecallRecorded, EntityID: id, TenantID: decision.TenantID, Stamp: decision.Stamp}
	if e.Payload, err = json.Marshal(record); err != nil {
		return e, fault.Invalid("the recall cannot be recorded: %w", err)
	}
	if e.Metadata, err = json.Marshal(struct {
		recall.Source
		DerivedFrom []string `json:"derived_from"`
	}{within, append([]string{decision.ID}, record.Selected...)}); err != nil {
		return e, err
	}
	err = ingest.RedactContent(&e)
	return e, err
}

func idsOfHits(hits []recall.Hit) []string {
	ids := make([]string, len(hits))
	for i := range hits {
		ids[i] = hits[i].ID
	}
	return ids
}

// unanswered returns the arms' reasons if none of them could answer, and else "".
func unanswered(arms map[string]recall.Arm) string {
	all := reads.Answer{Status: health.OK}
	for _, name := range slices.Sorted(maps.Keys(arms)) {
		if name != rank.RerankSignal && arms[name].Status != health.Unavailable {
			return ""
		}
		all = all.LimitedBy(arms[name].Coverage())
	}
	return all.Reason
}
