package plugins

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/sdk/abi"
)

// DiffRequest compares two versions of a plugin on a tenant's log.
type DiffRequest struct {
	Tenant string `json:"-"`
	// New is a .wasm file. Old is another, or empty for the installed version.
	New []byte `json:"new"`
	Old []byte `json:"old,omitempty"`
	// Questions are asked as well as both versions' examples.
	Questions []reads.Question `json:"questions,omitempty"`
}

// Diff holds the answers that differ between two versions of a plugin.
type Diff struct {
	Plugin     string `json:"plugin"`
	OldVersion string `json:"old_version"`
	NewVersion string `json:"new_version"`
	// Offset is how far into the log both were run.
	Offset      uint64       `json:"offset"`
	Asked       int          `json:"asked"`
	Differences []Difference `json:"differences"`
}

// Difference is one question that two versions answer differently.
type Difference struct {
	reads.Question
	Old reads.Answer `json:"old"`
	New reads.Answer `json:"new"`
}

// Diff runs two versions of a plugin on a tenant's log, to the same offset, and
// returns the answers that differ. Nothing is installed.
func (s *Service) Diff(ctx context.Context, request DiffRequest) (Diff, error) {
	done, err := s.Setup.Administer(ctx)
	if err != nil {
		return Diff{}, err
	}
	defer done()
	at, err := s.Reads.Point(ctx, request.Tenant, timeline.AsOf{}, 24*time.Hour)
	if err != nil {
		return Diff{}, err
	}
	at.Exact = true
	next, err := s.load(ctx, request.New)
	if err != nil {
		return Diff{}, err
	}
	defer s.Engine.Retire(next)
	old, err := s.baseline(ctx, request.Old, next.Name())
	if err != nil {
		return Diff{}, err
	}
	defer s.Engine.Retire(old)
	for _, plugin := range []*projection.Plugin{old, next} {
		plugin.SetSkips(s.Setup.Current().Registry.Skips[plugin.Hash])
		plugin.SetTransient(true)
	}

	questions := distinct(slices.Concat(examples(old.Manifest), examples(next.Manifest), request.Questions))
	if len(questions) == 0 {
		return Diff{}, fault.Invalid("neither version of %s has an example query, so there is nothing to compare: give a question", next.Name())
	}
	diff := Diff{
		Plugin: next.Name(), OldVersion: old.Manifest.Version, NewVersion: next.Manifest.Version,
		Offset: at.Offset, Asked: len(questions), Differences: []Difference{},
	}
	for _, q := range questions {
		difference, err := s.compare(ctx, old, next, at, q)
		if err != nil {
			return Diff{}, err
		}
		if difference != nil {
			diff.Differences = append(diff.Differences, *difference)
		}
	}
	return diff, nil
}

// baseline returns the old side of a diff: the module given, or the installed one.
func (s *Service) baseline(ctx context.Context, module []byte, name string) (*projection.Plugin, error) {
	if len(module) > 0 {
		return s.load(ctx, module)
	}
	current, err := s.Setup.Current().Plugin(name)
	if err != nil {
		return nil, err
	}
	return current.Fresh(), nil
}

// compare asks both versions, and returns nil if they agree. A question that a
// version refuses is a kind of answer, but two that cannot answer do not agree.
func (s *Service) compare(ctx context.Context, old, next *projection.Plugin, at projection.Point, q reads.Question) (*Difference, error) {
	var answers [2]reads.Answer
	var malformed, refused int
	var cause error
	for i, plugin := range []*projection.Plugin{old, next} {
		if _, err := plugin.QueryRequest(q.Query, q.Arguments, nil); err != nil {
			malformed++
		}
		answers[i], cause = s.Reads.AskScoped(ctx, plugin, at, q)
		if _, ok := errors.AsType[*fault.Error](cause); ok {
			answers[i] = reads.Answer{Offset: at.Offset, Status: health.Unavailable, Reason: cause.Error()}
			refused++
		} else if cause != nil {
			return nil, cause
		}
	}
	a, b := answers[0], answers[1]
	switch {
	case malformed == 2:
		return nil, cause
	case refused == 2 && a.Reason == b.Reason:
		return nil, nil
	case a.Status != health.Unavailable && a.Status == b.Status && a.DeadLetters == b.DeadLetters && samejson.Equal(a.Result, b.Result):
		return nil, nil
	default:
		return &Difference{q, a, b}, nil
	}
}

func examples(manifest *abi.Manifest) []reads.Question {
	var questions []reads.Question
	for _, q := range manifest.Queries {
		if q.Arguments == nil || len(q.Arguments.Required) == 0 {
			questions = append(questions, reads.Question{Query: q.Name})
		}
		for _, arguments := range q.Examples {
			questions = append(questions, reads.Question{Query: q.Name, Arguments: arguments})
		}
	}
	return questions
}

func distinct(questions []reads.Question) []reads.Question {
	var kept []reads.Question
	for _, q := range questions {
		if len(q.Arguments) == 0 {
			q.Arguments = []byte("{}")
		}
		if !slices.ContainsFunc(kept, func(k reads.Question) bool { return k.Query == q.Query && samejson.Equal(k.Arguments, q.Arguments) }) {
			kept = append(kept, q)
		}
	}
	return kept
}
