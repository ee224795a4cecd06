package projection

import (
	"cmp"
	"slices"
)

// isBlank reports whether the state has met no event.
func (s *State) isBlank() bool {
	return !slices.ContainsFunc(s.Tallies, func(t Tally) bool { return t.Events > 0 })
}

// extend adds the state of the range of the log that comes next.
func (s *State) extend(next *State) {
	s.Offset, s.Seen, s.First = next.Offset, max(s.Seen, next.Seen), cmp.Or(s.First, next.First)
	s.Folded, s.Fuel, s.RecordBytes = s.Folded+next.Folded, s.Fuel+next.Fuel, s.RecordBytes+next.RecordBytes
	s.Passed, s.Skipped = s.Passed+next.Passed, append(s.Skipped, next.Skipped...)
	s.Letters = append(s.Letters, next.Letters...)
	s.trimLetters()
	s.Dropped = cmp.Or(s.Dropped, next.Dropped)
	for i := range s.Tallies {
		t, more := &s.Tallies[i], &next.Tallies[i]
		t.makeFields(len(more.Fields))
		for j := range more.Fields {
			t.Fields[j].extend(more.Fields[j], t.Fit.Count)
		}
		for _, met := range next.met(i) {
			s.setMet(i, s.met(i).with(met))
		}
		t.Fit.extend(more.Fit, t.Events)
		t.Events, t.FirstMisfit = t.Events+more.Events, cmp.Or(t.FirstMisfit, more.FirstMisfit)
	}
}

// extend adds the streak of a series that follows one of some length.
func (s *Streak) extend(next Streak, length uint64) {
	if next.Count > 0 {
		s.Count, s.Last = s.Count+next.Count, length+next.Last
	}
}

func (s *State) trimLetters() {
	if extra := len(s.Letters) - keptLetters; extra > 0 {
		s.Dropped, s.Letters = cmp.Or(s.Dropped, s.Letters[0].Offset), s.Letters[extra:]
	}
}

// asOf changes a copy of the state, and returns it with the dead letters that it had at an earlier offset. If they
// are no longer kept, it is not exact: Letters is empty, and Passed is the most there can have been.
func (s State) asOf(offset uint64) (_ State, exact bool) {
	kept, _ := slices.BinarySearchFunc(s.Letters, offset+1, func(l Letter, offset uint64) int { return cmp.Compare(l.Offset, offset) })
	s.Passed -= uint64(len(s.Letters) - kept)
	s.Offset, s.Letters, s.Halt = offset, s.Letters[:kept], nil
	if offset < s.Dropped {
		s.Passed = 0
	}
	if offset < s.First {
		s.Folded = 0
	}
	for i := range s.Tallies {
		t := &s.Tallies[i]
		if offset < s.First {
			t.Fit = Streak{}
		}
		if t.FirstMisfit != nil && t.FirstMisfit.Offset > offset {
			t.FirstMisfit = nil
		}
	}
	return s, s.Passed == 0 || s.Dropped == 0
}

// dropLetters forgets what went wrong at the chosen offsets. No letter may have been trimmed.
func (s *State) dropLetters(choose func(offset uint64) bool) {
	s.Letters = slices.DeleteFunc(s.Letters, func(l Letter) bool { return choose(l.Offset) })
	s.Passed, s.Skipped = uint64(len(s.Letters)), slices.DeleteFunc(s.Skipped, choose)
	for i := range s.Tallies {
		if t := &s.Tallies[i]; t.FirstMisfit != nil && choose(t.FirstMisfit.Offset) {
			t.FirstMisfit = nil
		}
	}
}

// addLetters puts dead letters among those that are kept, which must have room for them.
func (s *State) addLetters(letters []Letter) {
	for _, l := range letters {
		if l.Kind == KindSkipped {
			s.Skipped = append(s.Skipped, l.Offset)
		}
	}
	s.Letters = append(s.Letters, letters...)
	s.Passed = uint64(len(s.Letters))
	slices.Sort(s.Skipped)
	slices.SortFunc(s.Letters, func(a, b Letter) int { return cmp.Compare(a.Offset, b.Offset) })
}
