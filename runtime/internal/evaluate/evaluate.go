package evaluate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/status"
)

const maxEvalQuestions = 100_000

// EvalRequest scores recall on questions whose evidence is known.
type EvalRequest struct {
	Tenant    string             `json:"-"`
	Questions []LabelledQuestion `json:"questions"`
	// Cutoffs are the numbers of hits to score at: 5, 10 and 20 by default.
	Cutoffs []int `json:"cutoffs,omitempty"`
	// Rerank adds a row for the reranker, which is slow.
	Rerank bool `json:"rerank,omitempty"`
}

// LabelledQuestion is a question with the ids of the events that answer it.
type LabelledQuestion struct {
	Query    string   `json:"query"`
	Evidence []string `json:"evidence"`
	Project  string   `json:"project,omitempty"`
}

// Evaluation holds a score for each arm alone, and for all of them together.
type Evaluation struct {
	Questions int         `json:"questions"`
	Cutoffs   []int       `json:"cutoffs"`
	Scores    []EvalScore `json:"scores"`
	// Unknown lists evidence ids that name no event. They count as missed.
	Unknown []string `json:"unknown,omitempty"`
}

// EvalScore is how well one way of recalling did.
type EvalScore struct {
	// Name is an arm's, "fused" for all arms, or "reranked".
	Name string `json:"name"`
	// Recall has, for each cutoff, the mean share of a question's evidence found.
	Recall []float64 `json:"recall"`
	// MRR is the mean of one over the rank of the first evidence found.
	MRR          float64 `json:"mrr"`
	MedianMillis float64 `json:"median_ms"`
	// Status and Reason are those of an arm that was not whole.
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// Evaluate syncs a tenant, and then asks every question of each arm and of all.
func (s *Service) Evaluate(ctx context.Context, request EvalRequest) (Evaluation, error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return Evaluation{}, err
	}
	result := Evaluation{Questions: len(request.Questions), Cutoffs: slices.Compact(slices.Sorted(slices.Values(request.Cutoffs)))}
	if len(result.Cutoffs) == 0 {
		result.Cutoffs = []int{5, 10, 20}
	}
	if result.Cutoffs[0] < 1 || slices.Max(result.Cutoffs) > recall.MaxHits {
		return Evaluation{}, fault.Invalid("a cutoff must be from 1 to %d", recall.MaxHits)
	}
	if result.Unknown, err = s.checkQuestions(ctx, tenant, request.Questions); err != nil {
		return Evaluation{}, err
	}
	if _, err := s.Status.Sync(ctx, status.StatusRequest{Tenant: tenant}); err != nil {
		return Evaluation{}, err
	}
	type way struct {
		name    string
		request recall.RecallRequest
	}
	var ways []way
	for _, arm := range slices.Sorted(maps.Keys(s.Reads.Setup.For(tenant).Arms)) {
		ways = append(ways, way{arm, recall.RecallRequest{Arms: []string{arm}}})
	}
	ways = append(ways, way{name: "fused"})
	if request.Rerank {
		ways = append(ways, way{"reranked", recall.RecallRequest{Rerank: true}})
	}
	for _, w := range ways {
		w.request.Tenant, w.request.Limit = tenant, slices.Max(result.Cutoffs)
		score, err := s.score(ctx, w.name, w.request, request.Questions, result.Cutoffs)
		if err != nil {
			return Evaluation{}, err
		}
		result.Scores = append(result.Scores, score)
	}
	return result, nil
}

// checkQuestions returns the evidence ids that name no event. If all are such,
// the questions are for another store or tenant.
func (s *Service) checkQuestions(ctx context.Context, tenant string, questions []LabelledQuestion) (unknown []string, err error) {
	if len(questions) == 0 || len(questions) > maxEvalQuestions {
		return nil, fault.Invalid("there are %d questions, but there must be 1 to %d", len(questions), maxEvalQuestions)
	}
	ids := map[string]bool{}
	for i, q := range questions {
		if err := recall.Check(&recall.RecallRequest{Query: q.Query}); err != nil {
			return nil, fmt.Errorf("question %d: %w", i+1, err)
		}
		if len(q.Evidence) == 0 {
			return nil, fault.Invalid("question %d has no evidence: list the ids of the events that answer it", i+1)
		}
		for _, id := range q.Evidence {
			ids[id] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		if _, err := s.Reads.Event(ctx, tenant, id); errors.Is(err, fault.ErrNotFound) {
			unknown = append(unknown, id)
		} else if err != nil {
			return nil, err
		}
	}
	if len(unknown) == len(ids) {
		return nil, fault.NotFound("the tenant %q has none of the evidence, such as %.200q: append the events first", tenant, unknown[0])
	}
	return unknown, nil
}

func (s *Service) score(ctx context.Context, name string, request recall.RecallRequest, questions []LabelledQuestion, cutoffs []int) (EvalScore, error) {
	task := s.Background.Begin("scoring " + name)
	defer task.End()
	score := EvalScore{Name: name, Recall: make([]float64, len(cutoffs)), Status: health.OK}
	millis := make([]float64, len(questions))
	for i, q := range questions {
		task.Progress(uint64(i), uint64(len(questions)))
		request.Query, request.Project = q.Query, q.Project
		start := time.Now()
		recalled, err := s.Recall.Recall(ctx, request)
		if err != nil {
			return score, err
		}
		millis[i] = float64(time.Since(start)) / float64(time.Millisecond)
		for _, name := range slices.Sorted(maps.Keys(recalled.Arms)) {
			if arm := recalled.Arms[name]; arm.Status != health.OK && score.Status == health.OK {
				score.Status, score.Reason = health.Of(len(recalled.Arms) > 1 || arm.Status == health.Partial, arm.Reason), arm.Reason
			}
		}
		evidence, found, within := slices.Compact(slices.Sorted(slices.Values(q.Evidence))), 0, make([]float64, len(cutoffs))
		for rank, hit := range recalled.Hits {
			if !slices.Contains(evidence, hit.ID) {
				continue
			}
			found++
			if found == 1 {
				score.MRR += 1 / float64(rank+1)
			}
			for j, cutoff := range cutoffs {
				if rank < cutoff {
					within[j]++
				}
			}
		}
		for j := range within {
			score.Recall[j] += within[j] / float64(len(evidence))
		}
	}
	// Dividing once keeps a perfect score at exactly 1.
	score.MRR /= float64(len(questions))
	for j := range score.Recall {
		score.Recall[j] /= float64(len(questions))
	}
	slices.Sort(millis)
	score.MedianMillis = millis[len(millis)/2]
	return score, nil
}
