package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/memrt/memrt/internal/rules/claims"
	"github.com/memrt/memrt/plugins/internal/argument"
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

func (s *store) history(arguments historyArguments) (historyResult, error) {
	l, f := s.judgeKey(arguments.EntityID, arguments.Key)
	a := answer{ledger: l, projects: arguments.Projects}
	e, firstErr := a.firstEntry(f, arguments.After)
	limit, limitErr := limitRange.Read(arguments.Limit)
	if err := errors.Join(firstErr, limitErr); err != nil || f == 0 {
		return historyResult{Events: []pastEvent{}}, err
	}
	result := historyResult{Events: []pastEvent{}, Count: a.countEvents(f)}
	ranks := l.Ranks(f)
	for ; e != 0; e = l.entries[e].earlier {
		if !a.sees(e) {
			continue
		}
		if n := len(result.Events); n == limit || a.full() {
			result.Next = result.Events[n-1].EventID
			break
		}
		result.Events = append(result.Events, a.pastEvent(e, ranks))
	}
	return result, nil
}

// countEvents counts those of a fact that the query may tell of.
func (a *answer) countEvents(f fact) (count uint32) {
	if f == 0 {
		return 0
	} else if a.projects == nil {
		return a.facts[f].events
	}
	for e := a.facts[f].latest; e != 0; e = a.entries[e].earlier {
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
			return a.entries[e].earlier, nil
		}
		return 0, fmt.Errorf("after: %.200q is not an event of this fact: give the next of the page before", *after)
	case f == 0:
		return 0, nil
	default:
		return a.facts[f].latest, nil
	}
}

func (a *answer) pastEvent(e entry, ranks claims.Ranks) pastEvent {
	past := pastEvent{
		evidence: a.evidence(e), Value: a.value(e), Reason: a.spend(a.entries[e].Reason), Status: a.Status(e, ranks, a.projects.Has("")),
	}
	if by := a.EndedBy(e); by != 0 && a.sees(by) {
		past.EndedBy = a.spend(a.EventID(by))
	}
	return past
}
