package main

import (
	"slices"

	"github.com/memrt/memrt/internal/rules/claims"
)

// thread says how much of a fact's history its current value depends on. So a key that one
// writer corrects or repeats for years is judged from its last few events.
type thread struct {
	// From is the offset at which judging may start. All that came before it has ended,
	// but for the repeats.
	From    uint64  `json:"from,omitempty"`
	Repeats repeats `json:"repeats,omitzero"`
	// Bytes is what the records from there on take, and DueBytes when to try to move From.
	Bytes    int `json:"bytes"`
	DueBytes int `json:"due_bytes,omitempty"`
	// Awaited lists ids that were named before they came. One that comes ends at once.
	Awaited []string `json:"awaited,omitempty"`
}

// repeats sums up the events from an offset until From, which say what the event at From says, in the same voice.
type repeats struct {
	Since      uint64  `json:"since"`
	Count      uint32  `json:"count"`
	Confidence float64 `json:"confidence"`
}

// A handler judges a thread once it has so many bytes, then at twice that, and never past the most.
const (
	firstDueBytes  = 8 << 10
	maxJudgedBytes = 1 << 20
	maxAwaited     = 16
)

// extend notes a record that has been put at the end of a thread.
func (s *store) extend(t *thread, entityID string, r *record) {
	if r.Kind != observed && t.Bytes <= maxJudgedBytes {
		if target, known := s.find(r.Supersedes); !known || target.Offset == r.Offset {
			t.Awaited = append(t.Awaited, r.Supersedes)
		}
	}
	t.Bytes = min(t.Bytes+r.bytes(), maxJudgedBytes+1)
	switch {
	case len(t.Awaited) > maxAwaited || len(r.Supersedes) > maxNameBytes || t.From > 0 && slices.Contains(t.Awaited, r.ID):
		*t = thread{Bytes: maxJudgedBytes + 1} // Only its whole history will do, from now on.
	case t.Bytes >= max(t.DueBytes, firstDueBytes) && t.Bytes <= maxJudgedBytes:
		records, _ := s.readFrom(nil, entityID, r.Key, t)
		s.shorten(t, entityID, records)
		t.DueBytes = 2 * t.Bytes
	}
}

// shorten moves From, if the records end in one unbroken run that alone stands, or if none stands.
func (s *store) shorten(t *thread, entityID string, records []*record) {
	// Who may end whose word depends on the authorities, unless all have one source.
	if slices.ContainsFunc(records, func(r *record) bool { return r.Stamp.Source != records[0].Stamp.Source }) {
		return
	}
	l := s.judge(entityID, records)
	sole, ok := l.SoleBacking(l.FactOf(1))
	if !ok {
		return
	}
	if sole == 0 {
		t.From, t.Repeats, t.Bytes = records[len(records)-1].Offset+1, repeats{}, 0
		return
	}
	first := entry(1)
	for l.BackingOf(first) != sole {
		first++
	}
	run := l.entries[first:]
	for i := range run {
		if l.BackingOf(first+entry(i)) != sole {
			return
		}
	}
	if run[0].Repeats.Count == 0 {
		t.Repeats = repeats{Since: run[0].Offset, Confidence: claims.Unstated}
	}
	for ; len(run) > maxEvidence; run = run[1:] {
		t.Repeats.Count++
		if run[0].Confidence != nil {
			t.Repeats.Confidence = max(t.Repeats.Confidence, *run[0].Confidence)
		}
	}
	t.From, t.Bytes = run[0].Offset, 0
	for _, kept := range run {
		t.Bytes += kept.bytes()
	}
}

// readFrom appends the records that a thread's current value depends on, and says about how many bytes they take.
func (s *store) readFrom(records []*record, entityID, name string, t *thread) (_ []*record, bytes int) {
	if len(entityID) > maxNameBytes {
		return records, 0
	}
	prefix, start := threadKey(entityID, name), len(records)
	for key, row := range s.events.Range(prefix+keyNumber(t.From), prefix+afterNumbers) {
		r := s.whole(key, row)
		records, bytes = append(records, &r), bytes+r.bytes()
	}
	if t.Repeats.Count == 0 {
		return records, bytes
	}
	// The first record stands for the repeats, and what names one of them names it.
	first := records[start]
	first.Repeats = t.Repeats
	isRepeat := func(offset uint64) (found bool) {
		if t.Repeats.Since <= offset && offset < t.From {
			_, found = s.events.Get(prefix + keyNumber(offset))
		}
		return found
	}
	for _, r := range records[start:] {
		if r.Kind == observed {
			continue
		}
		if target, _ := s.find(r.Supersedes); isRepeat(target.Offset) {
			r.Ends = first.ID
		}
		if slices.ContainsFunc(r.Also, isRepeat) {
			r.Also = append(r.Also, first.Offset)
		}
	}
	return records, bytes
}

// readCurrent is readFrom for a query.
func (s *store) readCurrent(records []*record, entityID, name string) (_ []*record, bytes int) {
	var t thread
	if len(entityID) <= maxNameBytes {
		t, _ = s.threads.Get(threadKey(entityID, name))
	}
	return s.readFrom(records, entityID, name, &t)
}
