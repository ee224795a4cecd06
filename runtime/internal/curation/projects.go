package curation

import (
	"context"
	"errors"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// ProjectsRequest asks which projects a tenant has.
type ProjectsRequest struct {
	Tenant string
	AsOf   timeline.AsOf
	// Limit, unless zero, keeps to so many of the last to be written.
	Limit int
}

// ListedProject is a project that has memories.
type ListedProject struct {
	Name string `json:"name"`
	// Memories counts all that recall can find in it.
	Memories uint64 `json:"memories"`
	// LastStored is when the newest of them was stored.
	LastStored time.Time `json:"last_stored"`
}

// ListedProjects has the projects that the caller may see, the last to be written first.
type ListedProjects struct {
	Projects []ListedProject `json:"projects" nullable:"false"`
	// More means that the limit left some out.
	More   bool          `json:"more,omitempty"`
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// Projects lists a tenant's projects. It reads one event of each.
func (s *Service) Projects(ctx context.Context, request ProjectsRequest) (ListedProjects, error) {
	if request.Limit < 0 {
		return ListedProjects{}, fault.Invalid("limit is %d, but it cannot be negative", request.Limit)
	}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, 0)
	if err != nil {
		return ListedProjects{}, err
	}
	left, err := s.Reads.Allow(ctx, at, reads.Filter{})
	if err != nil {
		return ListedProjects{}, err
	}
	list, view := ListedProjects{Projects: []ListedProject{}}, access.View(ctx, s.Log, at.Tenant)
	for !left.Offsets.IsEmpty() && left.Status != health.Unavailable {
		newest := left.Offsets.Maximum()
		left.Offsets.Remove(newest)
		e, err := s.Log.ByOffset(ctx, at.Tenant, newest)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return list, err
		}
		name, err := view.Of(ctx, &e, rules.Project)
		if err != nil {
			return list, err
		}
		if name != "" && request.Limit > 0 && len(list.Projects) == request.Limit {
			list.More = true
			break
		}
		own, err := s.Reads.Allow(ctx, left.Point, reads.Filter{Project: name, NoProject: name == "", OwnOnly: true})
		if err != nil || own.Status == health.Unavailable {
			return ListedProjects{Projects: list.Projects, Status: own.Status, Reason: own.Reason}, err
		}
		left.Offsets.AndNot(own.Offsets)
		if name != "" {
			list.Projects = append(list.Projects, ListedProject{Name: name, Memories: own.Offsets.GetCardinality(), LastStored: e.RecordedAt})
		}
	}
	list.Status, list.Reason = left.Status, left.Reason
	return list, nil
}
