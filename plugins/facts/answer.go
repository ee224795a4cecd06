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

// answer reads the ledger for one query, and counts what it hands out.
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

func (a *answer) text(number uint32) string { return a.spend(a.texts.Name(number)) }

func (a *answer) value(e entry) json.RawMessage {
	return json.RawMessage(a.text(a.entries.At(e).value))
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
	record := a.entries.At(e)
	text := func(number uint32) json.RawMessage { return json.RawMessage(a.text(number)) }
	a.bytes += evidenceBytes
	return evidence{
		EventID: a.spend(a.EventID(e)), Kind: kindNames[record.kind], Offset: record.offset, Project: a.spend(a.Project(e)),
		Timestamp: record.timestamp.time(), RecordedAt: record.recordedAt.time(), Confidence: stated(record.confidence),
		Standing: a.text(record.standing), VouchedSource: a.text(record.vouched), Route: a.text(record.route),
		source:     source{text(record.source.name), text(record.source.eventID), text(record.source.version), text(record.source.origin)},
		Supersedes: a.spend(a.Supersedes(e)), Unmatched: a.unmatched(e),
	}
}

func (l *ledger) unmatched(e entry) string {
	switch f, target := l.FactOf(e), l.FactOf(l.FindEntry(l.Supersedes(e))); {
	case l.entries.At(e).kind == observed || target == f || l.OfText(f):
		return ""
	case target == 0:
		return "unknown"
	default:
		return "other_fact"
	}
}
