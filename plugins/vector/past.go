package main

import "sort"

// tally is what a space held after the event at an offset.
type tally struct {
	at            uint64
	rows, sources uint32
}

// noteTally follows every change to a space.
func (m *modelSpace) noteTally(at uint64) { m.tallies.Append(tally{at, m.Rows(), uint32(m.sources)}) }

// asOf returns the index as it was at an offset, for search and similar. The
// index itself must not be used until resume is called.
func (x *index) asOf(offset uint64) (past *index, resume func()) {
	if offset >= x.offset {
		return x, func() {}
	}
	past = &index{offset: offset, names: x.names, subjects: x.subjects, versions: x.versions}
	var resumes []func()
	for _, m := range x.spaces {
		count := sort.Search(int(m.tallies.Len()), func(i int) bool { return m.tallies.At(uint32(i)).at > offset })
		if count == 0 {
			break // The later spaces are newer still.
		}
		then := m.tallies.At(uint32(count - 1))
		earlier, resumeSpace := m.AsOf(offset, then.rows)
		past.spaces = append(past.spaces, &modelSpace{Space: earlier, model: m.model, sources: int(then.sources)})
		resumes = append(resumes, resumeSpace)
	}
	return past, func() {
		for _, resumeSpace := range resumes {
			resumeSpace()
		}
	}
}

// revise keeps a subject as it is, before the event being folded changes it.
func (x *index) revise(s *subject) {
	if s.since != 0 {
		s.earlier = x.versions.Append(*s) + 1
	}
	s.since = x.offset
}

// version returns a subject as it was at the index's offset.
func (x *index) version(s *subject) *subject {
	for s.since > x.offset {
		if s.earlier == 0 {
			return new(subject)
		}
		s = x.versions.At(s.earlier - 1)
	}
	return s
}
