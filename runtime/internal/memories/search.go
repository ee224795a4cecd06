package memories

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/chat"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/metadata"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/tokens"
)

// SearchMemoriesRequest asks a question of one user's memories. Its options are those of [recall.RecallRequest].
type SearchMemoriesRequest struct {
	Tenant       string           `json:"-"`
	UserID       string           `json:"user_id"`
	Query        string           `json:"query"`
	Limit        int              `json:"limit,omitempty"`
	Filters      metadata.Filters `json:"filters,omitempty"`
	MinRelevance *float64         `json:"min_relevance,omitempty"`
	SessionID    string           `json:"session_id,omitempty"`
	AsOf         timeline.AsOf    `json:"as_of,omitzero"`
	Since        time.Time        `json:"since,omitzero" format:"date-or-time"`
	Until        time.Time        `json:"until,omitzero" format:"date-or-time"`
	TimeZone     string           `json:"time_zone,omitempty"`
	Rerank       bool             `json:"rerank,omitempty"`
	Wait         time.Duration    `json:"-"`
}

// MemoryHit is a hit whose Text is the content as it was given. Only a tool's long result is cut.
type MemoryHit struct {
	recall.Hit
	// Role, SessionID and Metadata are as in [UserMemory].
	Role      string         `json:"role,omitempty"`
	SessionID string         `json:"session_id,omitempty"`
	Metadata  MemoryMetadata `json:"metadata,omitempty"`
}

// FoundMemories is the answer to a search, with the fields of [recall.Recalled].
type FoundMemories struct {
	Hits []MemoryHit `json:"hits" nullable:"false"`
	// Status is OK if every arm's is, and Reason says what is wrong with the others.
	Status         health.Health         `json:"status"`
	Reason         string                `json:"reason,omitempty"`
	Arms           map[string]recall.Arm `json:"arms"`
	Offset         uint64                `json:"offset"`
	Tokens         int                   `json:"tokens"`
	BelowRelevance int                   `json:"below_relevance"`
}

// SearchMemories is [Service.Recall] among one user's memories.
func (s *Service) SearchMemories(ctx context.Context, r SearchMemoriesRequest) (FoundMemories, error) {
	request := recall.RecallRequest{
		Tenant: r.Tenant, Query: r.Query, Limit: r.Limit, Filters: r.Filters, MinRelevance: r.MinRelevance, SessionID: r.SessionID,
		AsOf: r.AsOf, Since: r.Since, Until: r.Until, TimeZone: r.TimeZone, Rerank: r.Rerank, Wait: r.Wait,
	}
	if err := recall.Check(&request); err != nil {
		return FoundMemories{}, err
	}
	found := FoundMemories{Hits: []MemoryHit{}, Arms: map[string]recall.Arm{}}
	if empty, err := s.isEmpty(ctx, r.Tenant); err != nil || empty {
		found.Status, found.Reason = s.statusOfEmpty(ctx, r.Tenant)
		return found, err
	}
	recalled, err := s.Recall.Recall(ctx, request)
	if err != nil {
		return FoundMemories{}, err
	}
	found.Arms, found.Offset, found.BelowRelevance = recalled.Arms, recalled.Offset, recalled.BelowRelevance
	found.Status, found.Reason = statusOf(recalled.Arms)
	for _, hit := range recalled.Hits {
		e, err := s.Log.ByOffset(ctx, r.Tenant, hit.Offset)
		if errors.Is(err, fault.ErrNotFound) {
			continue // It has just been forgotten.
		} else if err != nil {
			return FoundMemories{}, err
		}
		m, err := s.describe(ctx, r.Tenant, &e)
		if err != nil {
			return FoundMemories{}, err
		}
		if !hit.Truncated || m.Role != chat.Tool {
			hit.Text, hit.Truncated = m.Text, false
		}
		found.Hits = append(found.Hits, MemoryHit{hit, m.Role, m.SessionID, m.Metadata})
		found.Tokens += tokens.Count(hit.Text)
	}
	return found, nil
}

// isEmpty lets a question about nobody be answered without starting any projection.
func (s *Service) isEmpty(ctx context.Context, space string) (bool, error) {
	events, err := s.Log.CountTypes(ctx, space, "*")
	return events == 0, err
}

func (s *Service) statusOfEmpty(ctx context.Context, space string) (health.Health, string) {
	if caveat := s.Reads.Caveat(ctx, projection.Point{Tenant: space}); caveat != "" {
		return health.Partial, caveat
	}
	return health.OK, ""
}

func statusOf(arms map[string]recall.Arm) (status health.Health, reason string) {
	counts := map[health.Health]int{}
	for _, name := range slices.Sorted(maps.Keys(arms)) {
		counts[arms[name].Status]++
		if arms[name].Status != health.OK {
			reason = health.Join(reason, name+": "+arms[name].Reason)
		}
	}
	switch len(arms) {
	case counts[health.Unavailable]:
		return health.Unavailable, reason
	case counts[health.OK]:
		return health.OK, ""
	}
	return health.Partial, reason
}
