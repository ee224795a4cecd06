package main

import (
	"encoding/json"
	"errors"
	"fmt"
)

type historyArguments struct {
	EntityID string  `json:"entity_id"`
	Key      string  `json:"key"`
	Limit    *int    `json:"limit,omitempty" doc:"The most events to return; 100 by default."`
	After    *string `json:"after,omitempty" doc:"The next of the page before."`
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
	f := l.FindFact(arguments.EntityID, arguments.Key)
	e, firstErr := l.firstEntry(f, arguments.After)
	limit, limitErr := limitRange.Read(arguments.Limit)
	if err := errors.Join(firstErr, limitErr); err != nil {
		return historyResult{}, err
	}
	a, result := answer{ledger: l}, historyResult{Events: []pastEvent{}}
	if f != 0 {
		result.Count = l.facts.At(f).events
	}
	for ; e != 0; e = l.entries.At(e).earlier {
		if n := len(result.Events); n == limit || a.full() {
			result.Next = result.Events[n-1].EventID
			break
		}
		result.Events = append(result.Events, a.pastEvent(e))
	}
	return result, nil
}

// firstEntry returns where the page starts, or 0 if it is empty.
func (l *ledger) firstEntry(f fact, after *string) (entry, error) {
	switch {
	case after != nil:
		if e := l.FindEntry(*after); f != 0 && l.FactOf(e) == f {
			return l.entries.At(e).earlier, nil
		}
		return 0, fmt.Errorf("after: %.200q is not an event of this fact: give the next of the page before", *after)
	case f == 0:
		return 0, nil
	default:
		return l.facts.At(f).latest, nil
	}
}

func (a *answer) pastEvent(e entry) pastEvent {
	record := a.entries.At(e)
	past := pastEvent{evidence: a.evidence(e), Value: a.value(e), Reason: a.text(record.reason)}
	if record.kind == retracted {
		return past
	}
	switch by, verdict := a.EndedBy(e), a.Verdict(a.FactOf(e)); {
	case by == 0 && a.Rank(a.ClaimOf(e)) < verdict.Rank:
		past.Status = "overruled"
	case by == 0 && verdict.Leading == 1:
		past.Status = "current"
	case by == 0:
		past.Status = "disputed"
	case a.entries.At(by).kind == corrected:
		past.Status, past.EndedBy = "superseded", a.spend(a.EventID(by))
	default:
		past.Status, past.EndedBy = "retracted", a.spend(a.EventID(by))
	}
	return past
}
