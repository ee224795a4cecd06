package hook

import (
	"slices"
	"time"
)

// maxPauses bounds what every hook reads.
const maxPauses = 200

// Pause is a time in which nothing was to be kept. Until is zero while it lasts.
type Pause struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until,omitzero"`
}

// SetPaused begins or ends a pause at a time, unless it has begun or ended already.
func (r *Rules) SetPaused(paused bool, at time.Time) {
	r.Paused = paused
	last := len(r.Pauses) - 1
	switch lasts := last >= 0 && r.Pauses[last].Until.IsZero(); {
	case paused && !lasts:
		if len(r.Pauses) >= maxPauses {
			r.joinClosestPauses()
		}
		r.Pauses = append(r.Pauses, Pause{From: at.UTC()})
	case !paused && lasts:
		r.Pauses[last].Until = at.UTC()
	}
}

// joinClosestPauses makes room by leaving out a little more, since dropping a pause would let its turns in.
func (r *Rules) joinClosestPauses() {
	gapAfter := func(i int) time.Duration { return r.Pauses[i+1].From.Sub(r.Pauses[i].Until).Abs() }
	closest := 0
	for i := range len(r.Pauses) - 1 {
		if gapAfter(i) < gapAfter(closest) {
			closest = i
		}
	}
	a, b := r.Pauses[closest], r.Pauses[closest+1]
	times := []time.Time{a.From, a.Until, b.From, b.Until} // The clock may have been set back.
	joined := Pause{slices.MinFunc(times, time.Time.Compare), slices.MaxFunc(times, time.Time.Compare)}
	r.Pauses = slices.Replace(r.Pauses, closest, closest+2, joined)
}

// WasPaused reports whether capture was paused at a time.
func (r Rules) WasPaused(at time.Time) bool {
	return slices.ContainsFunc(r.Pauses, func(p Pause) bool {
		return !at.Before(p.From) && (p.Until.IsZero() || at.Before(p.Until))
	})
}
