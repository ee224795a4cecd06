package recall

import (
	"context"
	"strings"
	"time"

	"cmp"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/metadata"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	defaultHits = 10
	// MaxHits is the largest limit.
	MaxHits          = 1000
	maxGraphDepth    = 5
	maxQuestionBytes = 64 << 10
)

// RecallRequest looks for the events that bear on a question.
type RecallRequest struct {
	Tenant string `json:"-"`
	// Query may be empty if there is a Vector.
	Query string `json:"query,omitempty"`
	// Vector searches vectors that callers have brought, in place of the query's
	// embedding. VectorModel names their space, if there are several.
	Vector      []float32 `json:"vector,omitempty"`
	VectorModel string    `json:"vector_model,omitempty"`
	// Limit is 10 by default and at most 1,000.
	Limit int `json:"limit,omitempty"`
	// Arms names the plugins that rank, each perhaps as an [abi.Role.Holder]. By default, all that can.
	Arms []string      `json:"arms,omitempty"`
	AsOf timeline.AsOf `json:"as_of,omitzero"`
	// MinRelevance, from 0 to 1, leaves out the hits below it. 0 gives the nearest, however far.
	// The default is 0.5, and less among few memories, where a doubtful hit may well be right.
	MinRelevance *float64 `json:"min_relevance,omitempty"`
	// MaxTokens bounds the hits' text. Zero means no bound.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Project, Agent, SessionID, Types, Since and Until narrow the scope.
	Project   string    `json:"project,omitempty"`
	Agent     string    `json:"agent,omitempty"`
	SessionID string    `json:"session_id,omitempty"`
	Types     []string  `json:"types,omitempty"`
	Since     time.Time `json:"since,omitzero" format:"date-or-time"`
	Until     time.Time `json:"until,omitzero" format:"date-or-time"`
	// Filters keeps to the events whose metadata fits, before the limit.
	Filters metadata.Filters `json:"filters,omitempty"`
	// TimeZone is the user's, in which days are read: an IANA name, or an offset such as +05:30. UTC by default.
	TimeZone string `json:"time_zone,omitempty"`
	// Notes of no project are found beside those of Project. OrNoProject adds every
	// other event that has none. A caller that is bound to projects gets neither.
	OrNoProject bool `json:"or_no_project,omitempty"`
	// NodeType keeps to the nodes of one type.
	NodeType string `json:"node_type,omitempty"`
	// IncludeHidden also finds what was superseded, overruled, retracted or deleted.
	IncludeHidden bool `json:"include_hidden,omitempty"`
	// Depth is how many links the arm of links follows: 2 by default, at most 5.
	Depth int `json:"depth,omitempty"`
	// Explain asks for [Recalled.Explanation].
	Explain bool `json:"explain,omitempty"`
	// Rerank orders the best hits again with Options.Reranker.
	Rerank bool `json:"rerank,omitempty"`
	// Wait bounds the wait for projections and embeddings. Zero means
	// Options.Wait, and less for embeddings.
	Wait time.Duration `json:"-"`
}

// Recalled is the answer to a recall.
type Recalled struct {
	Hits []Hit `json:"hits"`
	// Arms says what each arm gave, and whether it was whole. It also has an
	// entry "rerank" if that was asked for.
	Arms   map[string]Arm `json:"arms"`
	Offset uint64         `json:"offset"`
	// Tokens counts the hits' text in the cl100k_base vocabulary.
	Tokens int `json:"tokens"`
	// BelowRelevance counts the hits that were left out as not relevant, up to the limit.
	BelowRelevance int `json:"below_relevance"`
	// OverBudget counts the hits that MaxTokens left out.
	OverBudget int `json:"over_budget,omitempty"`
	// Explanation is there if the request asked for it.
	Explanation *Explanation `json:"explanation,omitempty"`
}

// Arm is one arm's part in a recall.
type Arm struct {
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
	// Halted is as in [Answer].
	Halted bool `json:"halted,omitempty"`
	// Hits counts the events that it put forward.
	Hits int `json:"hits"`
	// Role is keywords, meaning or links, if its plugin holds one of those.
	Role abi.Role `json:"role,omitempty"`
}

// Coverage says how whole its part was.
func (a Arm) Coverage() reads.Answer {
	return reads.Answer{Status: a.Status, Reason: a.Reason, Halted: a.Halted}
}

func armOf(role abi.Role, answer reads.Answer, hits int) Arm {
	return Arm{Status: answer.Status, Reason: answer.Reason, Halted: answer.Halted, Hits: hits, Role: role}
}

// Recall finds the events that bear on a question. An arm that is missing, behind
// or broken says so in the answer, and the others still answer.
func (s *Service) Recall(ctx context.Context, request RecallRequest) (Recalled, error) {
	q, err := s.Search(ctx, request, time.Time{})
	if err != nil {
		return Recalled{}, err
	}
	return q.Answer(ctx)
}

// Check refuses a malformed request.
func Check(r *RecallRequest) error {
	switch {
	case strings.TrimSpace(r.Query) == "" && r.Vector == nil:
		return fault.Invalid("the query is empty")
	case len(r.Query) > maxQuestionBytes:
		return fault.TooLarge("the query is %d bytes, past the limit of %d KiB", len(r.Query), maxQuestionBytes>>10)
	case r.Limit < 0 || r.Limit > MaxHits:
		return fault.Invalid("limit is %d, but it must be from 1 to %d", r.Limit, MaxHits)
	case r.Depth < 0 || r.Depth > maxGraphDepth:
		return fault.Invalid("depth is %d, but it must be from 1 to %d", r.Depth, maxGraphDepth)
	case r.MinRelevance != nil && !(*r.MinRelevance >= 0 && *r.MinRelevance <= 1):
		return fault.Invalid("min_relevance is %v, but it must be from 0 to 1", *r.MinRelevance)
	case r.MaxTokens < 0:
		return fault.Invalid("max_tokens is %d, but it cannot be negative", r.MaxTokens)
	case r.Vector == nil && r.VectorModel != "":
		return fault.Invalid("vector_model is given without a vector")
	case r.Vector != nil:
		if err := new(event.EmbeddingDerived).SetVector(r.Vector); err != nil {
			return err
		}
	}
	return cmp.Or(fault.CheckPatterns(r.Types), checkWithin(r.Since, r.Until, r.TimeZone, r.Filters))
}
