package projection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
)

// maxMetTypes bounds the types that one wildcard tells apart. The rest count as one, with no name.
const maxMetTypes = 1024

// MetType says how a wildcard has fared with one type. Each offset is that of the first such event, or 0.
type MetType struct {
	Type   string `json:"type"`
	Fit    uint64 `json:"fit,omitempty"`
	Passed uint64 `json:"passed,omitempty"`
	// Clash was passed over although it has the declared fields: see [bind.Read.Clashes].
	Clash uint64 `json:"clash,omitempty"`
}

// MetTypes are sorted by type. They change seldom and never in place, so copies can share them.
type MetTypes []MetType

func (types MetTypes) find(eventType string) (int, bool) {
	i, found := slices.BinarySearchFunc(types, eventType, func(t MetType, name string) int { return strings.Compare(t.Type, name) })
	if !found && len(types) >= maxMetTypes {
		return 0, types[0].Type == ""
	}
	return i, found
}

// fittedBefore reports whether a type had fitted before an offset.
func (types MetTypes) fittedBefore(eventType string, offset uint64) bool {
	i, found := types.find(eventType)
	return found && types[i].Fit != 0 && types[i].Fit < offset
}

// with returns the types once something later has been met.
func (types MetTypes) with(later MetType) MetTypes {
	i, found := types.find(later.Type)
	if !found {
		if len(types) >= maxMetTypes {
			later.Type = ""
		}
		return slices.Insert(slices.Clip(types), i, later)
	}
	was := types[i]
	now := MetType{was.Type, cmp.Or(was.Fit, later.Fit), cmp.Or(was.Passed, later.Passed), cmp.Or(was.Clash, later.Clash)}
	if now != was {
		types = slices.Clone(types)
		types[i] = now
	}
	return types
}

// after returns the types once an entry of their declaration has been met.
func (types MetTypes) after(e *entry) MetTypes {
	switch {
	case e.fits:
		return types.with(MetType{Type: e.eventType, Fit: e.offset})
	case e.misfit == nil || e.letter != nil || e.read.Excuses(e.eventType, e.misfit):
		return types
	case e.clashes:
		return types.with(MetType{Type: e.eventType, Passed: e.offset, Clash: e.offset})
	}
	return types.with(MetType{Type: e.eventType, Passed: e.offset})
}

func (s *State) met(read int) MetTypes {
	if s.Met == nil {
		return nil
	}
	return s.Met[read]
}

func (s *State) setMet(read int, types MetTypes) {
	was := s.met(read)
	if len(was) == len(types) && (len(was) == 0 || &was[0] == &types[0]) {
		return
	}
	met := make([]MetTypes, len(s.Tallies))
	copy(met, s.Met)
	met[read], s.Met = types, met
}

// metTypes returns those of each declaration, for a reader that binds ahead of the fold.
// It is nil if no declaration needs them.
func (f *fold) metTypes() (met []MetTypes) {
	if slices.ContainsFunc(f.plugin.Reads, (*bind.Read).Watches) {
		met = make([]MetTypes, len(f.state.Tallies))
		copy(met, f.state.Met)
	}
	return met
}

// judgeMisfit makes a dead letter of an entry that could not be bound, unless a wildcard may pass over it.
func (b *batch) judgeMisfit(e *entry, payload []byte) {
	switch read := e.read; {
	case read.Wildcard && (!read.Watches() || read.Excuses(e.eventType, e.misfit)):
	case read.Wildcard && !b.met[read.Index].fittedBefore(e.eventType, e.offset):
		e.clashes = read.Clashes(payload, e.misfit)
	default:
		e.markDead(KindMismatch, e.misfit.Path, e.misfit.Error())
	}
}

// agreesWith reports whether the state of the next range, which was folded alone, passed over
// only what it would have as a part of the whole.
func (s *State) agreesWith(next *State) bool {
	for i := range s.Tallies {
		earlier, later := s.met(i), next.met(i)
		overflows := len(earlier) > 0 && len(later) > 0 && len(earlier)+len(later) > maxMetTypes
		if overflows || slices.ContainsFunc(later, func(t MetType) bool { return earlier.fittedBefore(t.Type, t.Passed) }) {
			return false
		}
	}
	return true
}

// restsOn reports whether what a wildcard makes of some type follows from one of the chosen events.
func (s *State) restsOn(choose func(offset uint64) bool) bool {
	return slices.ContainsFunc(s.Met, func(types MetTypes) bool {
		return slices.ContainsFunc(types, func(t MetType) bool {
			return slices.ContainsFunc([]uint64{t.Fit, t.Passed, t.Clash}, func(offset uint64) bool { return offset != 0 && choose(offset) })
		})
	})
}
