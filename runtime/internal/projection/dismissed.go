package projection

import "slices"

// Dismissed is what an operator has accepted of one projection, so that its answers no longer
// report it. It changes nothing that is folded.
type Dismissed struct {
	// Through covers every dead letter up to an offset, of which there were Count.
	Through, Count uint64
	// Offsets are those of later dead letters, in order.
	Offsets []uint64
	// Drift holds the keys of findings.
	Drift []string
}

// Has reports whether the dead letter at an offset is dismissed.
func (d Dismissed) Has(offset uint64) bool {
	_, listed := slices.BinarySearch(d.Offsets, offset)
	return listed || offset <= d.Through
}

// standing counts the dead letters behind a state that are not dismissed, and returns the latest, if it is kept.
func (d Dismissed) standing(s *State) (count uint64, latest *Letter) {
	dropped := s.Passed - uint64(len(s.Letters))
	count = dropped - min(dropped, d.Count)
	for i := range s.Letters {
		if !d.Has(s.Letters[i].Offset) {
			count, latest = count+1, &s.Letters[i]
		}
	}
	return count, latest
}

// count returns how many of a state's dead letters are dismissed.
func (d Dismissed) count(s *State) uint64 {
	standing, _ := d.standing(s)
	return s.Passed - standing
}

// SetDismissed gives what operators have dismissed, by tenant. It holds from the next answer.
func (p *Plugin) SetDismissed(byTenant map[string]Dismissed) { p.dismissed.Store(&byTenant) }

// Dismissed returns what has been dismissed for a tenant. Nobody may change it.
func (p *Plugin) Dismissed(tenant string) Dismissed {
	if byTenant := p.dismissed.Load(); byTenant != nil {
		return (*byTenant)[tenant]
	}
	return Dismissed{}
}
