package trust

import (
	"context"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// Attribution says where a claim comes from, and its scope for recall. It becomes
// the event's metadata. The stamp vouches for Source and Origin only as far as
// the caller may claim them.
type Attribution struct {
	Source        string `json:"source,omitempty"`
	SourceEventID string `json:"source_event_id,omitempty"`
	SourceVersion string `json:"source_version,omitempty"`
	// Origin is "user", "tool" or "agent".
	Origin    string `json:"origin,omitempty"`
	Project   string `json:"project,omitempty"`
	Agent     string `json:"agent,omitempty"`
	SessionID string `json:"session_id,omitempty"`
}

func (a Attribution) check() error {
	if !slices.Contains([]event.Standing{"", event.StandingUser, event.StandingTool, event.StandingAgent}, event.Standing(a.Origin)) {
		return fault.Invalid("origin is %.80q: it is user, tool or agent", a.Origin)
	}
	return fault.CheckText(a.Source, a.SourceEventID, a.SourceVersion, a.Project, a.Agent, a.SessionID)
}

// within fills in the project of a caller that has only one.
func (a Attribution) within(ctx context.Context) Attribution {
	a.Project = access.ProjectOf(ctx, a.Project)
	return a
}
