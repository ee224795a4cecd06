package runtime

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/recall"
)

const (
	defaultHits      = 10
	maxHits          = 1000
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
	// Arms names the plugins that rank. By default, all that can.
	Arms []string `json:"arms,omitempty"`
	AsOf AsOf     `json:"as_of,omitzero"`
	// MaxTokens bounds the hits' text. Zero means no bound.
	MaxTokens int `json:"max_tokens,omitempty"`
	// Project, Agent, SessionID, Types, Since and Until narrow the scope.
	Project   string    `json:"project,omitempty"`
	Agent     string    `json:"agent,omitempty"`
	SessionID string    `json:"session_id,omitempty"`
	Types     []string  `json:"types,omitempty"`
	Since     time.Time `json:"since,omitzero"`
	Until     time.Time `json:"until,omitzero"`
	// Notes of no project are found beside those of Project. OrNoProject adds every
	// other event that has none. A caller that is bound to projects gets neither.
	OrNoProject bool `json:"or_no_project,omitempty"`
	// NodeType keeps to the nodes of one type.
	NodeType string `json:"node_type,omitempty"`
	// IncludeHidden also finds what was superseded, overruled, retracted or deleted.
	IncludeHidden bool `json:"include_hidden,omitempty"`
	// Depth is how many links the graph arm follows: 2 by default, at most 5.
	Depth int `json:"depth,omitempty"`
	// Explain asks for [Recalled.Explanation].
	Explain bool `json:"explain,omitempty"`
	// Rerank orders the best hits again with Options.Reranker.
	Rerank bool `json:"rerank,omitempty"`
	// Wait bounds the wait for projections and embeddings. Zero means
	// Options.Wait, and less for embeddings.
	Wait time.Duration `json:"-"`

	// askedAt is what "yesterday" counts back from, in a recall that is replayed.
	askedAt time.Time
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
	// OverBudget counts the hits that MaxTokens left out.
	OverBudget int `json:"over_budget,omitempty"`
	// Explanation is there if the request asked for it.
	Explanation *Explanation `json:"explanation,omitempty"`
}

// Arm is one arm's part in a recall.
type Arm struct {
	Status Health `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Halted is as in [Answer].
	Halted bool `json:"halted,omitempty"`
	// Hits counts the events that it put forward.
	Hits int `json:"hits"`
}

func (a Arm) coverage() Answer { return Answer{Status: a.Status, Reason: a.Reason, Halted: a.Halted} }

func armOf(answer Answer, hits int) Arm {
	return Arm{Status: answer.Status, Reason: answer.Reason, Halted: answer.Halted, Hits: hits}
}

// Recall finds the events that bear on a question. An arm that is missing, behind
// or broken says so in the answer, and the others still answer.
func (s *Store) Recall(ctx context.Context, request RecallRequest) (Recalled, error) {
	q, err := s.search(ctx, request)
	if err != nil {
		return Recalled{}, err
	}
	return q.answer(ctx)
}

func (r *RecallRequest) check() error {
	switch {
	case strings.TrimSpace(r.Query) == "" && r.Vector == nil:
		return fail(ErrInvalid, "the query is empty")
	case len(r.Query) > maxQuestionBytes:
		return fail(ErrTooLarge, "the query is %d bytes, past the limit of %d KiB", len(r.Query), maxQuestionBytes>>10)
	case r.Limit < 0 || r.Limit > maxHits:
		return fail(ErrInvalid, "limit is %d, but it must be from 1 to %d", r.Limit, maxHits)
	case r.Depth < 0 || r.Depth > maxGraphDepth:
		return fail(ErrInvalid, "depth is %d, but it must be from 1 to %d", r.Depth, maxGraphDepth)
	case r.MaxTokens < 0:
		return fail(ErrInvalid, "max_tokens is %d, but it cannot be negative", r.MaxTokens)
	case !r.Until.IsZero() && r.Since.After(r.Until):
		return fail(ErrInvalid, "since is later than until, so nothing could fit")
	case r.Vector == nil && r.VectorModel != "":
		return fail(ErrInvalid, "vector_model is given without a vector")
	case r.Vector != nil:
		if err := new(event.EmbeddingDerived).SetVector(r.Vector); err != nil {
			return err
		}
	}
	return checkPatterns(r.Types)
}

// offeredArms returns the query that each of a tenant's arms ranks with. The
// built-in arms are there even if removed, so that an answer says so.
func (s *Store) offeredArms(tenant string) map[string]string {
	offered := map[string]string{keywordPlugin: "search", vectorPlugin: "search", graphPlugin: "expand"}
	for _, p := range s.setup.Load().serving(tenant) {
		for _, q := range p.Manifest.Queries {
			if q.Arm && p.Name() != recall.RerankSignal {
				offered[p.Name()] = q.Name
			}
		}
	}
	return offered
}

func (s *Store) chooseArms(tenant string, request *RecallRequest) (map[string]string, error) {
	offered, asked := s.offeredArms(tenant), request.Arms
	textless := strings.TrimSpace(request.Query) == ""
	if len(asked) == 0 && !textless {
		return offered, nil
	} else if len(asked) == 0 {
		asked = []string{vectorPlugin, graphPlugin}
	}
	chosen := map[string]string{}
	for _, name := range asked {
		if chosen[name] = offered[name]; chosen[name] == "" {
			return nil, fail(ErrInvalid, "there is no arm %.80q: the arms are %s", name, strings.Join(slices.Sorted(maps.Keys(offered)), ", "))
		}
		if textless && name != vectorPlugin && name != graphPlugin {
			return nil, fail(ErrInvalid, "the arm %s needs a query, not only a vector", name)
		}
	}
	return chosen, nil
}
