// Package measure times contestants in turns, and reports rows of a table. It
// imports only the standard library.
package measure

import (
	"runtime"
	"slices"
	"time"
)

// Samples are measurements of one thing.
type Samples []float64

// Quantile returns the sample that has this share of the others below it.
func (s Samples) Quantile(share float64) float64 {
	return slices.Sorted(slices.Values(s))[min(int(share*float64(len(s))), len(s)-1)]
}

// Median returns the middle sample.
func (s Samples) Median() float64 { return s.Quantile(0.5) }

// Mean returns the average sample.
func (s Samples) Mean() (mean float64) {
	for _, sample := range s {
		mean += sample / float64(len(s))
	}
	return mean
}

// Turn is one contestant's part of a round. It records what it times.
type Turn func(round int, seconds *Samples)

// Time adds how long some work takes, in seconds.
func (s *Samples) Time(work func()) {
	start := time.Now()
	work()
	*s = append(*s, time.Since(start).Seconds())
}

// Interleave gives each contestant a turn in every round, and returns the
// samples of each. Who goes first rotates, so that a machine whose speed drifts
// favours none, and none pays for another's garbage.
func Interleave(rounds int, turns ...Turn) []Samples {
	samples := make([]Samples, len(turns))
	for round := range rounds {
		for i := range turns {
			next := (round + i) % len(turns)
			runtime.GC()
			turns[next](round, &samples[next])
		}
	}
	return samples
}

// Share returns a round's part of some items.
func Share[T any](items []T, round, rounds int) []T {
	return items[len(items)*round/rounds : len(items)*(round+1)/rounds]
}
