package captured

import (
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/shape"
)

// ShapedPayload is that of a [TypeShaped].
type ShapedPayload struct {
	Format int    `json:"format"`
	Tool   string `json:"tool,omitempty"`
	// Author is set on what came as a prompt. See [misattributed] for one that lacks it.
	Author capture.Author `json:"author,omitempty"`
	shape.Shape
}

// MarkedPayload is that of a [TypeMarked].
type MarkedPayload struct {
	Format int          `json:"format"`
	Kind   capture.Kind `json:"kind"`
	Cause  string       `json:"cause,omitempty"`
}

// StepOf reads a shaped event. It reports false for any other.
func StepOf(e *event.Event) (shape.Step, bool) {
	var payload ShapedPayload
	ok := e.Type == TypeShaped && log.Decode(e, &payload, Format) == nil
	if parts, mixed := misattributed(e); mixed && parts.Request != "" {
		payload.Shape = shape.Of(&capture.Observation{Kind: capture.Prompt, Text: parts.Request})
	} else if mixed {
		payload.Type = shape.TypeRelayed
	}
	return shape.Step{ID: e.ID, Shape: payload.Shape}, ok
}

// ShapedID returns the id of what was shaped from raw tool output, or "" for any other event.
func ShapedID(e *event.Event) string {
	if id, ok := strings.CutSuffix(e.ID, RawSuffix); ok && e.Type == event.TypeToolObserved && e.Stamp.Route == event.RouteHook {
		return id
	}
	return ""
}

// IsLandmark reports whether an event is the node of a captured file or concept, which has only a name.
func IsLandmark(e *event.Event) bool {
	return e.Type == event.TypeNodeCreated && e.Stamp.Route == event.RouteHook && !IsSummary(e)
}

// IsPrompt reports whether an event is a shaped request, without reading all of it.
func IsPrompt(e *event.Event) bool {
	return e.Type == TypeShaped && bind.StringMember(e.Payload, "type") == shape.TypePrompt
}

// Schedules reports whether a step has set the prompt with a [shape.Schedule] for later.
func Schedules(e *event.Event, schedule string) bool {
	return bind.StringMember(e.Payload, "schedules") == schedule
}
