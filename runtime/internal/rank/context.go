package rank

import (
	"math"
	"slices"
	"time"
)

// ContextSignal names the share of a score that comes from an event's thread.
const ContextSignal = "context"

// An answer seldom repeats the words of the turn that asked for it, so an event
// borrows from those around it, and from the best of its thread.
var (
	fromEarlier = [Reach]float64{0.4, 0.15}
	fromLater   = [Reach]float64{0.2, 0.15}
)

const (
	// Reach is how many events on each side lend to an event.
	Reach      = 2
	fromThread = 0.5
	// standIn is what a neighbour that does not exist lends, as a part of the
	// event's own score. Without it a note could never outrank a conversation.
	standIn = 0.5
	// bestPossible is the score of a perfect match among perfect matches.
	bestPossible = 1 + 0.4 + 0.15 + 0.2 + 0.15 + fromThread

	otherSpeaker = 0.6
	otherTime    = 0.5
	// recencyShare is the most that age can cost, half of it after recencyHalfLife.
	recencyShare    = 0.05
	recencyHalfLife = 30 * 24 * time.Hour
)

// Place is where an event stands in time and in its thread.
type Place struct {
	Timestamp time.Time
	// Thread is 0 for an event that belongs to no conversation or session.
	Thread uint32
	// Speaker is 0 for an event that is not a message.
	Speaker uint32
	// Before and After are the nearest events in scope, nearest first.
	Before, After []uint64
}

// Cues are what a question says beside its topic.
type Cues struct {
	Speakers []uint32
	Periods  []Period
}

// Spread lets candidates lend to their neighbours, which become candidates too.
// places has an entry for every candidate.
func (cs Candidates) Spread(places map[uint64]Place) {
	own := make([]Scored, 0, len(cs))
	for _, c := range cs.Best(len(cs)) {
		own = append(own, c.Scored)
	}
	threads, bestOf := map[uint64]uint32{}, map[uint32]float64{}
	for _, c := range own {
		place := places[c.Offset]
		if place.Thread == 0 {
			place.Before, place.After = nil, nil
			cs[c.Offset].add(ContextSignal, fromThread*c.Score)
		}
		threads[c.Offset], bestOf[place.Thread] = place.Thread, max(bestOf[place.Thread], c.Score)
		lend := func(neighbours []uint64, to, instead [Reach]float64) {
			for i := range Reach {
				if i < len(neighbours) {
					cs.at(neighbours[i]).add(ContextSignal, to[i]*c.Score)
					threads[neighbours[i]] = place.Thread
				} else {
					cs[c.Offset].add(ContextSignal, standIn*instead[i]*c.Score)
				}
			}
		}
		lend(place.After, fromEarlier, fromLater)
		lend(place.Before, fromLater, fromEarlier)
	}
	for offset, c := range cs {
		if thread := threads[offset]; thread != 0 {
			c.add(ContextSignal, fromThread*bestOf[thread])
		}
		c.scale(1 / bestPossible)
	}
}

// Weigh lowers the candidates that are old, that lie outside the times which the
// question names, or that someone other than the speakers it names has said.
func (cs Candidates) Weigh(places map[uint64]Place, cues Cues) {
	var newest time.Time
	for offset := range cs {
		if t := places[offset].Timestamp; t.After(newest) {
			newest = t
		}
	}
	for offset, c := range cs {
		place := places[offset]
		factor := 1 - recencyShare*(1-math.Exp2(-float64(newest.Sub(place.Timestamp))/float64(recencyHalfLife)))
		if len(cues.Speakers) > 0 && place.Speaker != 0 && !slices.Contains(cues.Speakers, place.Speaker) {
			factor *= otherSpeaker
		}
		if len(cues.Periods) > 0 && !slices.ContainsFunc(cues.Periods, func(p Period) bool { return p.Holds(place.Timestamp) }) {
			factor *= otherTime
		}
		c.scale(factor)
	}
}
