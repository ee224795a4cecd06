package recall

import (
	"context"
	"errors"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/sdk/abi"
)

// Hit is one recalled event.
type Hit struct {
	ID        string    `json:"id"`
	EntityID  string    `json:"entity_id"`
	EventType string    `json:"event_type"`
	Offset    uint64    `json:"offset"`
	Timestamp time.Time `json:"timestamp"`
	// RecordedAt is when the log took it. A writer chooses only Timestamp.
	RecordedAt time.Time `json:"recorded_at"`
	Text       string    `json:"text"`
	// Truncated means that Text is only the parts that best fit the question.
	// [Store.Expand] gives all of it.
	Truncated bool `json:"truncated,omitempty"`
	// Score gives the order of one recall's hits.
	Score float64 `json:"score"`
	// Relevance is from 0 to 1, and means the same for every question: from 0.5, a hit is
	// more likely to bear on it than not. It is absent if there was no question.
	Relevance float64 `json:"relevance,omitempty"`
	// OutdatedBy is the id of a later memory that seems to replace it, and OutdatedAt that one's
	// timestamp. Replaces and ReplacesFrom are their like for an earlier one. Both are guesses.
	OutdatedBy   string    `json:"outdated_by,omitempty"`
	OutdatedAt   time.Time `json:"outdated_at,omitzero"`
	Replaces     string    `json:"replaces,omitempty"`
	ReplacesFrom time.Time `json:"replaces_from,omitzero"`
	// Copies has the ids of the other events with the same text that it stands for, as far as they were found.
	Copies []string `json:"copies,omitempty"`
	// Shares splits Score by arm. "context" is what the events around it lent.
	Shares map[string]float64 `json:"shares,omitempty"`
	// Standing says whose word it is. It and Stamp are what the runtime vouches for.
	Standing event.Standing `json:"standing"`
	Stamp    event.Stamp    `json:"stamp,omitzero"`
	// Source is what the event's metadata says of where it came from.
	Source Source `json:"source,omitzero"`
	// Global marks a memory of no project that is shown beside a project's own.
	Global bool `json:"global,omitempty"`
	// Hidden is set on a hit that only IncludeHidden lets through.
	Hidden fate.State `json:"hidden,omitempty" enum:"superseded,overruled,retracted,deleted"`
}

// Source holds the known keys of an event's metadata. They are its writer's claims.
type Source struct {
	Name      string `json:"name,omitempty"`
	EventID   string `json:"event_id,omitempty"`
	Version   string `json:"version,omitempty"`
	Origin    string `json:"origin,omitempty"`
	SessionID string `json:"session_id,omitempty"`
	Project   string `json:"project,omitempty"`
	Agent     string `json:"agent,omitempty"`
}

// ClaimedSource returns what an event's own metadata says.
func ClaimedSource(e *event.Event) Source {
	key := func(name string) string { return bind.StringMember(e.Metadata, name) }
	return Source{
		Name: key("source"), EventID: key("source_event_id"), Version: key("source_version"),
		Origin: key("origin"), SessionID: scope.Stated(e, rules.Session), Project: scope.Stated(e, rules.Project), Agent: scope.Stated(e, rules.Agent),
	}
}

// SourceOf adds the scope that an event inherits to what it claims.
func SourceOf(ctx context.Context, view *scope.View, e *event.Event) (source Source, err error) {
	source = ClaimedSource(e)
	for key, name := range [...]*string{rules.Project: &source.Project, rules.Agent: &source.Agent, rules.Session: &source.SessionID} {
		if *name, err = view.Of(ctx, e, rules.Key(key)); err != nil {
			break
		}
	}
	return source, err
}

// Hit reads a candidate back from the log. An event that has been erased since it was
// ranked gives [fault.ErrNotFound].
func (q *Search) Hit(ctx context.Context, c *rank.Candidate) (Hit, error) {
	scored := c.Scored
	if q.Match(c, abi.RoleMeaning) <= q.Match(c, abi.RoleKeywords) {
		scored.Start = nil
	}
	hit, err := q.hit(ctx, &q.Allowed, scored, q.Question)
	hit.Relevance, hit.Shares = c.Relevance, q.Shares(c)
	for _, other := range c.Copies {
		hit.Copies = append(hit.Copies, other.ID)
	}
	if later := c.OutdatedBy; later != nil {
		hit.OutdatedBy, hit.OutdatedAt = later.ID, later.Timestamp
	}
	if earlier := c.Replaces; earlier != nil {
		hit.Replaces, hit.ReplacesFrom = earlier.ID, earlier.Timestamp
	}
	return hit, err
}

// hit reads an event with the parts of its text that matched: where the question's words
// are, or else where its meaning is.
func (s *Service) hit(ctx context.Context, allow *reads.Allowed, c rank.Scored, question *rank.Question) (Hit, error) {
	e, text, err := s.Reads.ReadText(ctx, allow.Point.Tenant, c.Offset)
	if err != nil {
		return Hit{}, err
	}
	source, err := SourceOf(ctx, access.View(ctx, s.Log, allow.Point.Tenant), &e)
	if err != nil {
		return Hit{}, err
	}
	excerpt := question.Excerpt(text, c.Start)
	return Hit{
		ID: e.ID, EntityID: e.EntityID, EventType: e.Type, Offset: e.Offset, Timestamp: e.Timestamp, RecordedAt: e.RecordedAt,
		Text: excerpt, Truncated: excerpt != text, Score: c.Score,
		Standing: e.Standing(), Stamp: e.Stamp, Source: source, Global: allow.Project != "" && source.Project == "",
	}, nil
}

// hits reads events that no question has scored, less those erased meanwhile.
func (s *Service) hits(ctx context.Context, allow *reads.Allowed, scored []rank.Scored, question *rank.Question) ([]Hit, error) {
	hits := make([]Hit, 0, len(scored))
	for i := range scored {
		hit, err := s.hit(ctx, allow, scored[i], question)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

func unscored(offsets []uint64) []rank.Scored {
	scored := make([]rank.Scored, len(offsets))
	for i, offset := range offsets {
		scored[i].Offset = offset
	}
	return scored
}
