package reads

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/doubt"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/metadata"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
)

// Filter is the arguments of the query allow, of the role scope.
type Filter struct {
	Project       string    `json:"project,omitempty"`
	OrNoProject   bool      `json:"or_no_project,omitempty"`
	OrGlobal      bool      `json:"or_global,omitempty"`
	NoProject     bool      `json:"no_project,omitempty"`
	NodeType      string    `json:"node_type,omitempty"`
	Agent         string    `json:"agent,omitempty"`
	SessionID     string    `json:"session_id,omitempty"`
	Types         []string  `json:"types,omitempty"`
	Since         time.Time `json:"since,omitzero"`
	Until         time.Time `json:"until,omitzero"`
	IncludeHidden bool      `json:"include_hidden,omitempty"`
	// Foreign keeps to the events whose recall text is not English.
	Foreign bool `json:"foreign,omitempty"`
	// OwnOnly leaves out the global notes, which are shown beside a project's memories but not counted among them.
	OwnOnly bool `json:"-"`
	// Metadata is applied by the host, with its dates in TimeZone.
	Metadata metadata.Filters `json:"-"`
	TimeZone string           `json:"-"`
}

// Allowed is the set of events that a question may be answered with.
type Allowed struct {
	Answer
	Bitmap  []byte
	Offsets *roaring64.Bitmap
	// Project is the one that was asked about, if any.
	Project string
	// Withheld means that it leaves out memories which may have ended.
	Withheld bool
	// Point is where to ask the plugins that get the bitmap. A write may have
	// taken the scope's holder past the point first asked for, and it then allows a
	// node's new event in place of the old. An arm that lacked the new one would
	// lose the node.
	Point projection.Point
}

// Allow returns the events in a scope that the caller may see.
func (s *Service) Allow(ctx context.Context, at projection.Point, within Filter) (all Allowed, err error) {
	projects := access.CallerOf(ctx).Projects
	within.OrNoProject = within.OrNoProject && len(projects) == 0
	within.OrGlobal = within.Project != "" && len(projects) == 0 && !within.OwnOnly
	switch {
	case len(projects) == 0 || within.Project != "" && slices.Contains(projects, within.Project):
		return s.askScope(ctx, at, within)
	case within.Project != "":
		return all, fault.Forbidden("the project is %.80q, but this caller is bound to %q", within.Project, projects)
	default:
		return s.allowProjects(ctx, at, within, projects)
	}
}

// allowProjects joins the allowances of several projects.
func (s *Service) allowProjects(ctx context.Context, at projection.Point, within Filter, projects []string) (all Allowed, err error) {
	all = Allowed{Answer: Answer{Status: health.OK}, Offsets: roaring64.New(), Point: at}
	for _, within.Project = range projects {
		if within.Project == "" {
			continue // To the scope's holder that would mean every project.
		}
		one, err := s.askScope(ctx, all.Point, within)
		if err != nil || one.Status == health.Unavailable || len(projects) == 1 {
			return one, err
		}
		all.Answer, all.Point = one.LimitedBy(all.Answer), one.Point
		all.Offsets.Or(one.Offsets)
		all.Withheld = all.Withheld || one.Withheld
	}
	all.Bitmap, err = all.Offsets.ToBytes()
	return all, err
}

func (s *Service) askScope(ctx context.Context, at projection.Point, within Filter) (a Allowed, err error) {
	var result struct {
		Bitmap []byte `json:"bitmap"`
	}
	a.Offsets, a.Project = roaring64.New(), within.Project
	if a.Answer, err = s.Consult(ctx, abi.RoleScope, Recurring(at), "allow", within, nil, &result); err != nil {
		return a, err
	}
	a.Bitmap, a.Point = result.Bitmap, at
	a.Point.Offset = max(at.Offset, a.Offset)
	if a.Status != health.Unavailable {
		if err := ReadBitmap(a.Offsets, a.Bitmap); err != nil {
			a.Status, a.Reason, a.Offsets = health.Unavailable, s.Holder(abi.RoleScope, at)+" allow gave no valid bitmap: "+err.Error(), roaring64.New()
		}
	}
	if len(within.Metadata) > 0 && a.Status != health.Unavailable {
		err = s.keepFitting(ctx, &a, &within)
	}
	// A dead letter that was dismissed may have ended a memory all the same.
	lacksEvents := a.Status == health.Partial || a.Status == health.OK && a.HasSkipped()
	if err == nil && lacksEvents && !within.IncludeHidden {
		err = a.withhold(ctx, s.unfolded(at, a.Answer))
	}
	return a, err
}

// keepFitting takes out the events whose metadata does not fit.
func (s *Service) keepFitting(ctx context.Context, a *Allowed, within *Filter) error {
	zone, err := timeline.Zone(within.TimeZone)
	if err != nil {
		return err
	}
	conditions, err := metadata.Parse(within.Metadata, zone)
	if err == nil {
		err = s.Metadata.Keep(ctx, s.Log, a.Point.Tenant, conditions, a.Offsets)
	}
	if err == nil {
		a.Bitmap, err = a.Offsets.ToBytes()
	}
	return err
}

// withhold takes out whatever may have been ended by events that the scope's holder lacks.
func (a *Allowed) withhold(ctx context.Context, unfolded doubt.Unfolded) (err error) {
	doubted, err := unfolded.Doubted(ctx)
	if errors.Is(err, doubt.ErrTooFar) {
		a.Status, a.Reason, a.Offsets = health.Unavailable, health.Join(a.Reason, "it is "+err.Error()), roaring64.New()
		a.Withheld = true
		return nil
	} else if err != nil || !a.Offsets.Intersects(doubted) {
		return err
	}
	a.Offsets.AndNot(doubted)
	a.Withheld = true
	a.Status, a.Reason = health.Partial, health.Join(a.Reason, "memories that may have changed since are left out")
	a.Bitmap, err = a.Offsets.ToBytes()
	return err
}

// ReadBitmap reads a bitmap that a plugin has written, and so may have got wrong.
func ReadBitmap(into *roaring64.Bitmap, data []byte) error {
	header := abi.NewReader(data)
	if buckets := header.Uint64(); buckets > uint64(len(data)) {
		return fmt.Errorf("it claims %d parts in %d bytes", buckets, len(data))
	}
	if err := into.UnmarshalBinary(data); err != nil {
		return err
	}
	return into.Validate()
}
