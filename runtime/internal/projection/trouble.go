package projection

import (
	"context"
	"maps"
	"slices"
)

// Trouble is what is wrong with one projection, less what an operator has dismissed.
type Trouble struct {
	Plugin *Plugin
	Tenant string
	// Resident means that the projection is in memory. If not, the rest is as it was when that left.
	Resident    bool
	Halted      bool
	DeadLetters uint64
	Drift       int
}

// knownTrouble is what the engine keeps of a projection in trouble, so that an eviction does not
// pass for a cure. It has offsets and digests alone, which an erasure need not reach.
type knownTrouble struct {
	// state has its offset, and those of its halt and its dead letters.
	state     State
	driftKeys []string
}

// Troubles describes the projections that have halted, drifted or left out events, among those
// that have been in memory since the engine started. It wakes none.
func (e *Engine) Troubles(ctx context.Context) []Trouble {
	resident := map[key]bool{}
	for _, p := range e.resident() {
		resident[p.key] = p.noteTrouble(ctx)
	}
	var troubles []Trouble
	for k, t := range e.knownTroubles() {
		dismissed := k.plugin.Dismissed(k.tenant)
		standing := slices.DeleteFunc(slices.Clone(t.driftKeys), func(key string) bool { return slices.Contains(dismissed.Drift, key) })
		troubles = append(troubles, Trouble{
			Plugin: k.plugin, Tenant: k.tenant, Resident: resident[k],
			Halted: t.state.Halt != nil, DeadLetters: t.state.DeadLetters() - dismissed.count(&t.state), Drift: len(standing),
		})
	}
	return troubles
}

// noteTrouble brings up to date what is known of a projection, and reports whether that has a state.
func (p *projection) noteTrouble(ctx context.Context) (loaded bool) {
	f, running := p.current()
	if f == nil {
		return false
	}
	var now knownTrouble
	f.change(func() { now.state = f.state.lettersAlone() })
	for _, d := range p.latestDrift(ctx) {
		now.driftKeys = append(now.driftKeys, d.Key)
	}
	e := p.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	switch was := e.troubles[p.key]; {
	case was != nil && now.state.Halt == nil && (now.state.Offset < was.state.Offset || running && now.state.Offset == was.state.Offset):
		// It is on its way back to where the trouble was.
	case p.plugin.retired || now.state.DeadLetters() == 0 && len(now.driftKeys) == 0:
		delete(e.troubles, p.key)
	default:
		e.troubles[p.key] = new(now)
	}
	return true
}

// lettersAlone returns a state that has only the offsets of this one, of its halt and of its dead letters.
func (s *State) lettersAlone() State {
	bare := State{Offset: s.Offset, Passed: s.Passed}
	for i := range s.Letters {
		bare.Letters = append(bare.Letters, Letter{Offset: s.Letters[i].Offset})
	}
	if s.Halt != nil {
		bare.Halt = &Letter{Offset: s.Halt.Offset}
	}
	return bare
}

// forgetTroubles is for projections that are gone for good.
func (e *Engine) forgetTroubles(choose func(key) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.troubles, func(k key, _ *knownTrouble) bool { return choose(k) })
}

// retryTroubled wakes those of the chosen projections that were in trouble, after a change that may have ended it.
func (e *Engine) retryTroubled(choose func(key) bool) {
	for k := range e.knownTroubles() {
		if !choose(k) {
			continue
		}
		if head, err := e.Log.Head(e.ctx, k.tenant); err == nil {
			e.Wake(k.plugin, k.tenant, head)
		}
	}
}

func (e *Engine) knownTroubles() map[key]*knownTrouble {
	e.mu.Lock()
	defer e.mu.Unlock()
	return maps.Clone(e.troubles)
}
