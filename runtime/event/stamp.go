package event

import "cmp"

// Standing says whose word an event is.
type Standing string

// The first three are also the values of metadata.origin, which is only a claim.
const (
	// StandingUser is a user's statement.
	StandingUser Standing = "user"
	// StandingTool is a tool's observed result.
	StandingTool Standing = "tool"
	// StandingAgent is an agent's own report, and whatever has no better claim.
	StandingAgent Standing = "agent"
	// StandingModel is a model's extraction or summary.
	StandingModel Standing = "model"
	// StandingApproved is a record that a caller with the right has approved.
	StandingApproved Standing = "approved"
)

// The routes of entry that a [Stamp] names. A plain append names none.
const (
	RouteMCP      = "mcp"
	RouteHook     = "hook"
	RouteSource   = "source"
	RouteProvider = "provider"
	RouteApproval = "approval"
	RouteErasure  = "erasure"
)

// Stamp is what the runtime vouches for. A writer cannot set it.
type Stamp struct {
	// Standing is empty for [StandingAgent]: see [Event.Standing].
	Standing Standing `json:"standing,omitempty"`
	// Source is metadata.source, if the writer may claim that source.
	Source string `json:"source,omitempty"`
	// Writer names the token. It is empty for the store's owner.
	Writer string `json:"writer,omitempty"`
	// Route is the way in.
	Route string `json:"route,omitempty"`
}

// Standing returns the standing that the event was stamped with.
func (e *Event) Standing() Standing {
	return cmp.Or(e.Stamp.Standing, StandingAgent)
}
