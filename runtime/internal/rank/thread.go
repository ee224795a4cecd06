package rank

import (
	"cmp"
	"maps"
	"slices"
)

// threadKind says what the events around a candidate tell of it.
type threadKind int

const (
	// alone is a note, or a list of one speaker's messages, which need have nothing to do with each other.
	alone threadKind = iota
	session
	betweenPeople
	withAssistant
)

// threadSummary is what the candidates show of one thread.
type threadSummary struct {
	kind    threadKind
	speaker uint32
	best    float64
	// seen holds the terms of its candidates that have been described.
	seen termSet
}

// threadOf adds a candidate to what is known of its thread.
func (p *Pool) threadOf(c *Candidate) *threadSummary {
	t := p.threads[c.Thread]
	if t == nil {
		t = new(threadSummary)
		p.threads[c.Thread] = t
	}
	t.best, t.speaker = max(t.best, c.own), cmp.Or(t.speaker, c.Speaker)
	switch {
	case c.Thread == 0:
	case c.Assistant:
		t.kind = withAssistant
	case c.Speaker == 0:
		t.kind = max(t.kind, session)
	case c.Speaker != t.speaker:
		t.kind = max(t.kind, betweenPeople)
	}
	return t
}

// Reach is how many events on each side of a candidate bear on its score.
const Reach = 2

// AddNeighbours makes candidates of the events around those that there are, since an
// answer seldom repeats the words of the turn that asked for it. It returns the new ones.
func (p *Pool) AddNeighbours() (added []uint64) {
	for _, offset := range slices.Sorted(maps.Keys(p.Candidates)) {
		c := p.Candidates[offset]
		for _, side := range [][]uint64{c.Before, c.After} {
			for i, neighbour := range side {
				other := p.Candidates[neighbour]
				if other == nil {
					other, added = p.Add(neighbour), append(added, neighbour)
				}
				other.promise += [Reach]float64{0.4, 0.25}[i] * c.own
			}
		}
	}
	return added
}

// Keep leaves the n candidates that are most worth reading, by a rough score from their places alone.
func (p *Pool) Keep(n int) {
	const forOtherSpeaker = 0.6
	for _, c := range p.Candidates {
		p.threadOf(c)
	}
	for _, c := range p.Candidates {
		if c.Thread == 0 {
			c.promise += 2 * c.own // It is its own thread, and has no neighbours to lend to it.
		} else {
			c.promise += p.threads[c.Thread].best
		}
		c.promise += flag(p.Question.nearPeriod(c.Timestamp)) - forOtherSpeaker*flag(p.Question.namesOtherThan(c.Speaker))
	}
	all := p.Promising(len(p.Candidates))
	// An arm's best stays, since a busy thread could crowd it out.
	for _, dropped := range all[min(n, len(all)):] {
		if slices.Max(p.Candidates[dropped.Offset].matches) < 1 {
			delete(p.Candidates, dropped.Offset)
		}
	}
}
