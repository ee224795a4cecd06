package main

import (
	"time"

	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/sdk"
)

var limitRange = argument.Range{Name: "limit", Min: 1, Max: 10_000, Default: 100}

const (
	maxAttempts = 1000
	// maxAnswerBytes is where every list in an answer stops, once it has an item.
	maxAnswerBytes = 4 << 20
	// attemptBytes is about what an attempt's names, numbers and times take.
	attemptBytes = 200

	unknownNote = "The outcome of these attempts is unknown: each may be under way, have taken effect, or have done nothing. " +
		"Check before repeating one, and reuse its idempotency key."
)

type incompleteArguments struct {
	Limit    *int              `json:"limit,omitempty" doc:"The most runs to return; 100 by default."`
	After    *uint64           `json:"after,omitempty" doc:"The next of the page before."`
	Projects argument.Projects `json:"projects,omitempty" doc:"Only these projects. An empty name stands for no project."`
}

type incompleteResult struct {
	Runs          []openRun `json:"runs"`
	Count         int       `json:"count" doc:"How many runs are incomplete in all."`
	Next          uint64    `json:"next,omitempty" doc:"There are more runs: ask again with this as after."`
	UnmatchedEnds uint64    `json:"unmatched_ends" doc:"Ends that closed nothing."`
	Note          string    `json:"note,omitempty"`
}

type openRun struct {
	EntityID     string        `json:"entity_id"`
	Project      string        `json:"project,omitempty"`
	Outcome      string        `json:"outcome" enum:"unknown"`
	Ended        *ending       `json:"ended,omitempty" doc:"The run reported an end, and left these attempts open."`
	AttemptCount int           `json:"attempt_count"`
	Attempts     []openAttempt `json:"attempts" doc:"Those that are open, up to the 1,000 oldest."`
}

type openAttempt struct {
	Step           string `json:"step,omitempty" doc:"Absent for the run itself."`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
	mark
	Starts    uint64 `json:"starts"`
	Restarted *mark  `json:"restarted,omitempty" doc:"The latest start, if there were several."`
}

type ending struct {
	As string `json:"as" enum:"completed,failed"`
	mark
}

// mark is what an answer says of an event.
type mark struct {
	EventID   string    `json:"event_id"`
	Offset    uint64    `json:"offset"`
	Timestamp time.Time `json:"timestamp"`
}

func markOf(e sdk.Event) mark { return mark{e.ID, e.Offset, e.Timestamp.UTC()} }

func (t *tracker) incomplete(arguments incompleteArguments) (incompleteResult, error) {
	limit, err := limitRange.Read(arguments.Limit)
	if err != nil {
		return incompleteResult{}, err
	}
	result := incompleteResult{Runs: []openRun{}}
	for project, count := range t.unmatchedEnds {
		if arguments.Projects.Has(project) {
			result.UnmatchedEnds += count
		}
	}
	spentBytes, last := 0, uint64(0)
	for place := t.order.Front(); place != nil; place = place.Next() {
		r := place.Value.(*run)
		if !arguments.Projects.Has(r.project) {
			continue
		}
		result.Count++
		if arguments.After != nil && r.offset <= *arguments.After {
			continue
		}
		if len(result.Runs) == limit || spentBytes >= maxAnswerBytes {
			result.Next = last
			continue
		}
		last = r.offset
		described, bytes := r.describe()
		result.Runs, result.Note = append(result.Runs, described), unknownNote
		spentBytes += bytes
	}
	return result, nil
}

func (r *run) describe() (described openRun, bytes int) {
	described = openRun{EntityID: r.entityID, Project: r.project, Outcome: "unknown", Ended: r.ended, AttemptCount: r.attempts.Len()}
	bytes = len(r.entityID) + len(r.project)
	for place := r.attempts.Front(); place != nil && len(described.Attempts) < maxAttempts && bytes < maxAnswerBytes; place = place.Next() {
		a := place.Value.(*attempt)
		open := openAttempt{Step: a.step, IdempotencyKey: a.key, mark: a.first, Starts: a.starts}
		if a.starts > 1 {
			open.Restarted = &a.latest
		}
		described.Attempts = append(described.Attempts, open)
		bytes += attemptBytes + len(a.step) + len(a.key) + len(a.first.EventID) + len(a.latest.EventID)
	}
	return described, bytes
}
