// Package rank turns the rankings of several arms into one, with the help of
// context and time, and cuts long texts to excerpts. docs/internals/recall.md gives what
// each signal contributes.
//
// It does no I/O, and imports nothing from memrt.
package rank

import (
	"cmp"
	"maps"
	"slices"
)

// Ranking is one arm's answer, the best first.
type Ranking struct {
	Hits []Scored `json:"hits"`
	// Ideal is the score of a full match, or 0 if the arm cannot tell.
	Ideal float64 `json:"ideal"`
	// Floor is the score of an event that has nothing to do with the question.
	Floor float64 `json:"-"`
}

// Scored is an event with a score.
type Scored struct {
	Offset uint64  `json:"offset"`
	Score  float64 `json:"score"`
	// Start is where in a long text the match is, in bytes, if the arm knows.
	Start *int `json:"start"`
}

// Candidate is an event that may become a hit.
type Candidate struct {
	Scored
	// Shares splits Score by arm, or by the signal that lent it.
	Shares map[string]float64
}

func (c *Candidate) add(signal string, share float64) {
	if share > 0 {
		c.Shares[signal] += share
		c.Score += share
	}
}

func (c *Candidate) scale(factor float64) {
	c.Score *= factor
	for signal := range c.Shares {
		c.Shares[signal] *= factor
	}
}

// Candidates holds the events found so far, by offset.
type Candidates map[uint64]*Candidate

func (cs Candidates) at(offset uint64) *Candidate {
	if cs[offset] == nil {
		cs[offset] = &Candidate{Scored{Offset: offset}, map[string]float64{}}
	}
	return cs[offset]
}

// Best returns up to n candidates, the best first and the newest among equals.
func (cs Candidates) Best(n int) []*Candidate {
	all := slices.SortedFunc(maps.Values(cs), byScore)
	return all[:min(n, len(all))]
}

func byScore(a, b *Candidate) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Offset, a.Offset))
}

// Merge adds the hits of another ranking by the same arm, whose scores are on
// the same scale.
func (r *Ranking) Merge(other Ranking) {
	known := map[uint64]bool{}
	for _, hit := range r.Hits {
		known[hit.Offset] = true
	}
	r.Hits = append(r.Hits, slices.DeleteFunc(other.Hits, func(hit Scored) bool { return known[hit.Offset] })...)
}

// Fuse averages the arms' scores, each scaled so that its best is 1. An arm
// whose best hit matches only part of the question counts for that part.
func Fuse(rankings map[string]Ranking) Candidates {
	cs, arms := Candidates{}, 0.0
	for _, arm := range slices.Sorted(maps.Keys(rankings)) {
		r, best := rankings[arm], 0.0
		for _, hit := range r.Hits {
			best = max(best, hit.Score)
		}
		if best <= r.Floor {
			continue
		}
		arms++
		trust := 1.0
		if r.Ideal > best {
			trust = best / r.Ideal
		}
		for _, hit := range r.Hits {
			if hit.Score <= r.Floor || cs[hit.Offset] != nil && cs[hit.Offset].Shares[arm] > 0 {
				continue
			}
			c := cs.at(hit.Offset)
			c.add(arm, trust*(hit.Score-r.Floor)/(best-r.Floor))
			c.Start = cmp.Or(hit.Start, c.Start)
		}
	}
	for _, c := range cs {
		c.scale(1 / arms)
	}
	return cs
}

// linkShare is how much of a seed's score reaches a node that is tied to it alone.
const linkShare = 0.5

// AddLinked adds the events that an arm reached from the best candidates. Its
// scores are already parts of theirs.
func (cs Candidates) AddLinked(arm string, r Ranking) {
	for _, hit := range r.Hits {
		if hit.Score > 0 {
			cs.at(hit.Offset).add(arm, linkShare*hit.Score)
		}
	}
}
