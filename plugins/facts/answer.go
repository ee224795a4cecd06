package main

import (
	"encoding/json"
	"time"

	"github.com/memrt/memrt/plugins/internal/argument"
)

var limitRange = argument.Range{Name: "limit", Min: 1, Max: 10_000, Default: 100}

const (
	// maxAnswerBytes is where every list in an answer stops, once it has an item.
	maxAnswerBytes = 4 << 20
	// evidenceBytes is about what an event's names, numbers and times take.
	evidenceBytes = 200
)

// answer reads a ledger for one query, and counts what it hands out.
type answer struct {
	*ledger
	projects argument.Projects
	bytes    int
}

func (a *answer) sees(e entry) bool { return a.projects.Has(a.Project(e)) }

func (a *answer) full() bool { return a.bytes >= maxAnswerBytes }

func (a *answer) spend(text string) string {
	a.bytes += len(text)
	return text
}

func (a *answer) value(e entry) json.RawMessage {
	a.bytes += len(a.entries[e].Value)
	return a.entries[e].Value
}

// evidence is what every answer says of an event.
type evidence struct {
	EventID       string    `json:"event_id"`
	Kind          string    `json:"kind" enum:"observed,corrected,retracted"`
	Offset        uint64    `json:"offset"`
	Project       string    `json:"project,omitempty"`
	Timestamp     time.Time `json:"timestamp"`
	RecordedAt    time.Time `json:"recorded_at"`
	Confidence    *float64  `json:"confidence,omitempty"`
	Standing      string    `json:"standing" doc:"Whose word it is, by its stamp. source and origin are only what its writer said."`
	VouchedSource string    `json:"vouched_source,omitempty" doc:"The source, if its writer may claim it."`
	Route         string    `json:"route,omitempty"`
	source
	Supersedes string `json:"supersedes,omitempty"`
	Unmatched  string `json:"unmatched,omitempty" enum:"unknown,other_fact" doc:"Why supersedes names no event of this fact."`
}

var kindNames = [...]string{observed: "observed", corrected: "corrected", retracted: "retracted"}

func (a *answer) evidence(e entry) evidence {
	r := a.entries[e]
	a.bytes += evidenceBytes + r.Source.bytes()
	return evidence{
		EventID: a.spend(r.ID), Kind: kindNames[r.Kind], Offset: r.Offset, Project: a.spend(a.Project(e)),
		Timestamp: r.Timestamp, RecordedAt: r.RecordedAt, Confidence: r.Confidence,
		Standing: a.spend(r.Stamp.Standing), VouchedSource: a.spend(r.Stamp.Source), Route: a.spend(r.Stamp.Route), source: r.Source,
		Supersedes: a.spend(r.Supersedes), Unmatched: a.unmatched(e),
	}
}

func (l *ledger) unmatched(e entry) string {
	f, r := l.FactOf(e), l.entries[e]
	if r.Kind == observed || l.FactOf(l.FindEntry(r.Supersedes)) == f || l.OfText(f) {
		return ""
	}
	target, known := l.store.find(r.Supersedes)
	if !known {
		return "unknown"
	}
	// The ledger may lack the start of the thread.
	if name := threadFor(l.Key(f)); name != sharedThread && name == target.Thread {
		if _, ours := l.store.events.Get(target.key(l.entityID)); ours {
			return ""
		}
	}
	return "other_fact"
}
