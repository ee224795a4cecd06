package main

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/sdk/sdktest"
)

// modelRun keeps every open start, and searches them all for everything.
type modelRun struct {
	entityID string
	starts   []openAttempt
	started  bool
	ended    *ending
}

type model struct {
	runs          []*modelRun
	unmatchedEnds uint64
}

const anything = "*"

func (r *modelRun) find(step, key string) []openAttempt {
	return slices.DeleteFunc(slices.Clone(r.starts), func(s openAttempt) bool {
		return step != anything && s.Step != step || key != anything && s.IdempotencyKey != key
	})
}

// merge makes one attempt of the starts that share a step and a key.
func merge(starts []openAttempt) (attempts []openAttempt) {
	for _, s := range starts {
		i := slices.IndexFunc(attempts, func(a openAttempt) bool { return a.Step == s.Step && a.IdempotencyKey == s.IdempotencyKey })
		if i < 0 {
			attempts = append(attempts, s)
		} else {
			attempts[i].Starts, attempts[i].Restarted = attempts[i].Starts+1, &s.mark
		}
	}
	return attempts
}

// end follows the rules in the order that the manual gives them.
func (r *modelRun) end(as string, e openAttempt) (matched bool) {
	step, key := e.Step, e.IdempotencyKey
	candidates := r.find(step, key)
	if sameKey := r.find(anything, key); key != "" && step == "" && r.ended == nil && len(merge(sameKey)) == 1 {
		candidates = append(sameKey, candidates...)
	}
	if key != "" {
		candidates = append(r.find(step, ""), candidates...)
	} else {
		candidates = append(r.find(step, anything), candidates...)
	}
	if key == "" && step == "" && as == completed && !r.started && r.ended == nil && len(merge(r.starts)) == 1 {
		candidates = r.starts
	}
	if len(candidates) == 0 {
		if step == "" && len(r.find("", anything)) == 0 {
			r.ended = &ending{as, e.mark}
		}
		return false
	}
	closed := candidates[len(candidates)-1]
	if closed.Step == "" {
		r.ended = &ending{as, e.mark}
	}
	r.starts = slices.DeleteFunc(r.starts, func(s openAttempt) bool { return s.Step == closed.Step && s.IdempotencyKey == closed.IdempotencyKey })
	return true
}

func (m *model) fold(entityID, what string, e openAttempt) {
	i := slices.IndexFunc(m.runs, func(r *modelRun) bool { return r.entityID == entityID })
	if i < 0 {
		i, m.runs = len(m.runs), append(m.runs, &modelRun{entityID: entityID})
	}
	if r := m.runs[i]; what == started {
		r.starts = append(r.starts, e)
		if e.Step == "" {
			r.started, r.ended = true, nil
		}
	} else if !r.end(what, e) {
		m.unmatchedEnds++
	}
	m.runs = slices.DeleteFunc(m.runs, func(r *modelRun) bool { return len(r.starts) == 0 })
}

func (m *model) incomplete() incompleteResult {
	result := incompleteResult{Count: len(m.runs), UnmatchedEnds: m.unmatchedEnds}
	for _, r := range m.runs {
		attempts := merge(r.starts)
		result.Runs = append(result.Runs, openRun{r.entityID, "", "unknown", r.ended, len(attempts), attempts})
		result.Note = unknownNote
	}
	return result
}

func allRuns(p *sdktest.Projection, limit int) incompleteResult {
	var runs []openRun
	for arguments := (incompleteArguments{Limit: &limit}); ; {
		var page incompleteResult
		p.Query("incomplete", arguments, &page)
		runs, arguments.After = append(runs, page.Runs...), &page.Next
		if page.Next == 0 {
			page.Runs = runs
			return page
		}
	}
}

func TestRunsFollowTheModel(t *testing.T) {
	for seed := range uint64(30) {
		r, p := rand.New(rand.NewPCG(seed, 0)), sdktest.New(t, newPlugin())
		var m model
		for n := range 120 {
			entityID, what := fmt.Sprint("run:", r.IntN(3)), plugintest.Pick(r, started, started, completed, completed, failed)
			e := openAttempt{
				Step: plugintest.Pick(r, "", "", "test", "ship"), IdempotencyKey: plugintest.Pick(r, "", "", "k1", "k2"), Starts: 1,
				mark: mark{fmt.Sprint("e", n), uint64(2*n + 1), time.Unix(r.Int64N(1e9), 0).UTC()},
			}
			written := write(entityID, what, e.Step, e.IdempotencyKey)
			written.ID, written.Offset, written.Timestamp = e.EventID, e.Offset, e.Timestamp
			p.Apply(written)
			m.fold(entityID, what, e)
			if got, want := allRuns(p, 1+r.IntN(3)), m.incomplete(); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, event %d: got\n%+v\nwant\n%+v", seed, n, got, want)
			}
		}
	}
}
