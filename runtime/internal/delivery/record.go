package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/scope"
)

const (
	typeDelivered  = "memrt.delivery.recorded"
	deliveryFormat = 1
	// maxDeliveries bounds how far back the records of deliveries are read.
	maxDeliveries = 2000
	// maxCut keeps a record within the size of an event.
	maxCut = 10_000
)

// Record says what one call of Deliver did. It holds ids, and no text.
type Record struct {
	Format int `json:"format"`
	// PromptID is empty at the start of a session.
	PromptID  string   `json:"prompt_id,omitempty"`
	AtStart   bool     `json:"at_start,omitempty"`
	Delivered []string `json:"delivered"`
	// Passages has a digest of the part that was given, for each memory that was not given whole.
	Passages map[string]string `json:"passages,omitempty"`
	// Cut did not fit in MaxTokens, and Repeats had been delivered before.
	Cut       []string      `json:"cut"`
	Repeats   []string      `json:"repeats,omitempty"`
	MaxTokens int           `json:"max_tokens"`
	Status    health.Health `json:"status"`

	// Event is the record's own, once it is read back.
	Event event.Event `json:"-"`
}

// deliveryOf reads a delivery's record. It reports false for any other event.
func deliveryOf(e *event.Event) (record Record, ok bool) {
	ok = e.Type == typeDelivered && log.Decode(e, &record, deliveryFormat) == nil
	record.Event = *e
	return record, ok
}

// LastDelivery returns the newest record that the caller may see in which a
// memory was delivered or cut, or nil. An empty sessionID means any session.
func (s *Service) LastDelivery(ctx context.Context, tenant, sessionID, memoryID string) (*Record, error) {
	filter, caller, left := log.Filter{Types: []string{typeDelivered}, Reverse: true}, access.CallerOf(ctx), maxDeliveries
	if sessionID != "" {
		filter.EntityID = captured.Entity(sessionID)
	}
	for e, err := range s.Log.Read(ctx, tenant, filter) {
		left--
		if err != nil || left < 0 {
			return nil, err
		}
		if record, ok := deliveryOf(&e); ok && caller.Has(scope.Stated(&e, rules.Project)) && slices.Contains(slices.Concat(record.Delivered, record.Cut), memoryID) {
			return &record, nil
		}
	}
	return nil, nil
}

// record stores what was delivered. If it cannot, as on a full disk, the agent
// still gets its context, and the answer says that it may get it again.
func (d *delivery) record(ctx context.Context, page prompt.Quotation, maxTokens int) {
	if page.Text == "" && len(page.Cut) == 0 {
		return
	}
	// A record keeps its memories from the session that it names, which may be anyone's.
	if token := access.TokenOf(ctx); !token.Has(access.RightWrite) {
		d.lacksBecause("the delivery was not recorded, so it may be repeated: that needs the right \"write\"")
		return
	}
	if page.Shortened != "" && d.passages[page.Shortened] == "" {
		d.passages[page.Shortened] = captured.Digest(page.Text)
	}
	maps.DeleteFunc(d.passages, func(id, _ string) bool { return !slices.Contains(page.Quoted, id) })
	caller, cut := access.CallerOf(ctx), page.Cut[:min(len(page.Cut), maxCut)]
	m := captured.Metadata{Project: d.session.Project, SessionID: d.session.ID, DerivedFrom: slices.Concat(page.Quoted, cut, d.repeats)}
	if _, err := d.view.ByID(ctx, d.request.PromptID); err == nil {
		m.DerivedFrom = append(m.DerivedFrom, d.request.PromptID)
	}
	e := m.Event(event.NewID(), typeDelivered, captured.Entity(d.session.ID), time.Time{}, Record{
		Format: deliveryFormat, PromptID: d.request.PromptID, AtStart: d.request.Prompt == "", Delivered: page.Quoted, Passages: d.passages, Cut: cut,
		Repeats: d.repeats, MaxTokens: maxTokens, Status: d.coverage.Status,
	})
	e.TenantID, e.Stamp = d.at.Tenant, event.Stamp{Writer: caller.Name}
	if err := d.Ingest.StoreDerived(ctx, d.at.Tenant, e); err != nil && !errors.Is(err, context.Canceled) {
		d.lacksBecause("the delivery was not recorded, so it may be repeated: " + err.Error())
	}
}

// sessionContext is what an agent still has of what it was told.
type sessionContext struct {
	// started means that the host has reported the session's start or a compaction, and so wants it told the rules.
	started bool
	// memories were given, and cut had no room.
	memories, cut map[string]bool
	// passages has the digests of what was given, for each memory that was given in part.
	passages map[string][]string
	// compacted is the offset of the last compaction, or 0.
	compacted uint64
}

func (s *Service) sessionContext(ctx context.Context, n captured.Session) (sessionContext, error) {
	had, left := sessionContext{memories: map[string]bool{}, cut: map[string]bool{}, passages: map[string][]string{}}, maxDeliveries
	// A host may report a fresh start only after it has asked for that start's
	// context, so a start ends what was delivered before its time, not its offset.
	var restarted time.Time
	for e, err := range s.Log.Read(ctx, n.Tenant, log.Filter{EntityID: captured.Entity(n.ID), Types: []string{typeDelivered, captured.TypeMarked}, Reverse: true}) {
		left--
		if err != nil || left < 0 {
			return had, err
		}
		var mark captured.MarkedPayload
		switch record, isDelivery := deliveryOf(&e); {
		case !n.Holds(&e):
		case isDelivery && e.RecordedAt.Before(restarted):
			return had, nil
		case isDelivery:
			had.add(&record)
		case json.Unmarshal(e.Payload, &mark) != nil:
		case mark.Kind == capture.Compaction:
			had.started, had.compacted = true, max(had.compacted, e.Offset)
			return had, nil
		case mark.Kind == capture.SessionStart && (mark.Cause == "compact" || mark.Cause == "clear") && had.compacted == 0:
			had.started, had.compacted, restarted = true, e.Offset, e.Timestamp
		case mark.Kind == capture.SessionStart:
			had.started = true
		}
	}
	return had, nil
}

func (had *sessionContext) add(record *Record) {
	had.started = had.started || record.AtStart
	for _, id := range record.Delivered {
		had.memories[id] = true
	}
	for _, id := range record.Cut {
		had.cut[id] = true
	}
	for id, passage := range record.Passages {
		had.passages[id] = append(had.passages[id], passage)
	}
}
