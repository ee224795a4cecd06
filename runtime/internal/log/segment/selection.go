package segment

import (
	"iter"
	"math"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// fewRows is a range so short that testing each row beats a lookup, which may
// first have to be built.
const fewRows = 256

// A selection applies a filter to a view: first to rows, which rules out nearly
// all that does not pass, and then exactly, to the events that were read.
type selection struct {
	*view
	filter                  log.Filter
	entityHash              uint32
	firstPeriod, lastPeriod uint32
	// reached is the offset of the last event read.
	reached uint64
}

func newSelection(v *view, filter log.Filter) *selection {
	s := &selection{view: v, filter: filter, firstPeriod: periodOf(filter.Since), lastPeriod: math.MaxUint32}
	if !filter.Until.IsZero() {
		s.lastPeriod = periodOf(filter.Until)
	}
	if filter.EntityID != "" {
		s.entityHash = v.keys.hash(filter.EntityID)
	}
	return s
}

// candidates yields, in the filter's order, the numbers of the rows to test,
// and says whether they are known to be of the right types.
func (s *selection) candidates() (numbers iter.Seq[int], typed bool) {
	from, to := s.rows.countThrough(s.filter.After), s.rows.count()
	if s.filter.Through != 0 {
		to = s.rows.countThrough(s.filter.Through)
	}
	all, none := s.rows.typesFit(s.filter.Types, from, to)
	switch {
	case none:
		return span(0, 0, false), true
	case to-from > fewRows && s.filter.EntityID != "":
		return merge([][]uint32{s.lookups.withEntity(&s.rows, s.entityHash)}, from, to, s.filter.Reverse), all
	case to-from > fewRows && !all:
		return merge(s.lookups.withTypes(&s.rows, s.filter.Types), from, to, s.filter.Reverse), true
	}
	return span(from, to, s.filter.Reverse), all
}

// matchingRows yields the rows whose events may pass.
func (s *selection) matchingRows(yield func(*section, row) bool) {
	numbers, typed := s.candidates()
	sec := &s.rows.last
	for number := range numbers {
		if number < sec.first || number >= sec.end() {
			sec = s.rows.sectionOf(number)
		}
		r := sec.row(number)
		matches := r.period() >= s.firstPeriod && r.period() <= s.lastPeriod &&
			(s.filter.EntityID == "" || r.entityHash() == s.entityHash) &&
			(typed || fitsAny(s.filter.Types, sec.types[r.typeNumber()]))
		if matches && !yield(sec, r) {
			return
		}
	}
}

// passes decides what a hash and a period leave open.
func (s *selection) passes(e *event.Event) bool {
	f := &s.filter
	return (f.EntityID == "" || e.EntityID == f.EntityID) &&
		(f.Since.IsZero() || !e.Timestamp.Before(f.Since)) &&
		(f.Until.IsZero() || !e.Timestamp.After(f.Until))
}
