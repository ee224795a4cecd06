package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/plugins/internal/claims"
)

type historyArguments struct {
	EntityID string            `json:"entity_id"`
	Key      string            `json:"key"`
	Limit    *int              `json:"limit,omitempty" doc:"The most events to return; 100 by default."`
	After    *string           `json:"after,omitempty" doc:"The next of the page before."`
	Projects argument.Projects `json:"projects,omitempty" doc:"Only these projects. An empty name stands for no project."`
}

type historyResult struct {
	Events []pastEvent `json:"events"`
	Count  uint32      `json:"count" doc:"How many events the fact has in all."`
	Next   string      `json:"next,omitempty" doc:"There are older events: ask again with this as after."`
}

type pastEvent struct {
	evidence
	Value   json.RawMessage `json:"value,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	Status  string          `json:"status,omitempty" enum:"current,disputed,overruled,superseded,retracted" doc:"What became of the value. A retraction has none."`
	EndedBy string          `json:"ended_by,omitempty" doc:"The correction or retraction that ended the value."`
}

func (l *ledger) history(arguments historyArguments) (historyResult, error) {
	a, f := answer{ledger: l, projects: arguments.Projects}, l.FindFact(arguments.EntityID, arguments.Key)
	e, firstErr := a.firstEntry(f, arguments.After)
	limit, limitErr := limitRange.Read(arguments.Limit)
	if err := errors.Join(firstErr, limitErr); err != nil || f == 0 {
		return historyResult{Events: []pastEvent{}}, err
	}
	result := historyResult{Events: []pastEvent{}, Count: a.countEvents(f)}
	judge := judge{answer: &a, ranks: l.Ranks(f), leading: map[string]int{}}
	for ; e != 0; e = l.entries.At(e).earlier {
		if !a.sees(e) {
			continue
		}
		if n := len(result.Events); n == limit || a.full() {
			result.Next = result.Events[n-1].EventID
			break
		}
		result.Events = append(result.Events, judge.pastEvent(e))
	}
	return result, nil
}

// countEvents counts those of a fact that the query may tell of.
func (a *answer) countEvents(f fact) (count uint32) {
	if f == 0 {
		return 0
	} else if a.projects == nil {
		return a.facts.At(f).events
	}
	for e := a.facts.At(f).latest; e != 0; e = a.entries.At(e).earlier {
		if a.sees(e) {
			count++
		}
	}
	return count
}

// firstEntry returns where the page starts, or 0 if it is empty.
func (a *answer) firstEntry(f fact, after *string) (entry, error) {
	switch {
	case after != nil:
		if e := a.FindEntry(*after); f != 0 && a.FactOf(e) == f && a.sees(e) {
			return a.entries.At(e).earlier, nil
		}
		return 0, fmt.Errorf("after: %.200q is not an event of this fact: give the next of the page before", *after)
	case f == 0:
		return 0, nil
	default:
		return a.facts.At(f).latest, nil
	}
}

// judge says what became of the values of one fact, each in its own project.
type judge struct {
	*answer
	ranks claims.Ranks
	// leading counts the claims that lead, in the projects met so far.
	leading map[string]int
}

func (j *judge) isDisputed(project string) bool {
	if _, known := j.leading[project]; !known {
		j.leading[project] = len(j.ranks.Verdict(project, j.projects.Has("")).Leading)
	}
	return j.leading[project] > 1
}

func (j *judge) pastEvent(e entry) pastEvent {
	record := j.entries.At(e)
	past := pastEvent{evidence: j.evidence(e), Value: j.value(e), Reason: j.text(record.reason)}
	if record.kind == retracted {
		return past
	}
	by, project := j.EndedBy(e), j.Project(e)
	switch {
	case by != 0 && j.entries.At(by).kind == corrected:
		past.Status = "superseded"
	case by != 0:
		past.Status = "retracted"
	case j.ranks.Of(project, j.ClaimOf(e)) < j.ranks.Top(project):
		past.Status = "overruled"
	case j.isDisputed(project):
		past.Status = "disputed"
	default:
		past.Status = "current"
	}
	if by != 0 && j.sees(by) {
		past.EndedBy = j.spend(j.EventID(by))
	}
	return past
}
