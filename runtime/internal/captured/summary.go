package captured

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	// SummaryPrefix begins the id of a summary.
	SummaryPrefix = "summary:"
	// EnrichedSuffix turns a plain summary's id into that of the model's.
	EnrichedSuffix = ":enriched"
	// SessionsDomain is the domain of a summary's node.
	SessionsDomain = "sessions"
	// WithdrawnSummary replaces a summary when no step is left to write one from.
	WithdrawnSummary = "The steps of this session were withdrawn."
)

// SummaryPayload creates a session's node. A new one replaces the one before.
type SummaryPayload struct {
	ID         string `json:"id"`
	NodeType   string `json:"node_type"`
	Properties struct {
		Text   string `json:"text"`
		Domain string `json:"domain"`
	} `json:"properties"`
	Format int `json:"format"`
	shape.Summary
	Enriched      bool   `json:"enriched"`
	Model         string `json:"model,omitempty"`
	PromptVersion int    `json:"prompt_version,omitempty"`
}

// IsSummary reports whether an event is a version of a session's summary.
func IsSummary(e *event.Event) bool {
	return e.Type == event.TypeNodeCreated && strings.HasPrefix(e.ID, SummaryPrefix) &&
		(e.Stamp.Route == event.RouteHook || e.Stamp.Route == event.RouteProvider)
}

// SummaryOf reads a summary's parts. They are empty if it cannot be read.
func SummaryOf(summary *event.Event) shape.Summary {
	var payload SummaryPayload
	_ = json.Unmarshal(summary.Payload, &payload)
	return payload.Summary
}

// IsEnriched reports whether a summary is a model's.
func IsEnriched(summary *event.Event) bool { return summary.Stamp.Route == event.RouteProvider }

// LatestSummary returns an event with no offset if the session has none.
func LatestSummary(ctx context.Context, l log.Log, n Session) (event.Event, error) {
	for e, err := range l.Read(ctx, n.Tenant, log.Filter{EntityID: n.Node(), Reverse: true}) {
		if err != nil || IsSummary(&e) {
			return e, err
		}
	}
	return event.Event{}, nil
}
