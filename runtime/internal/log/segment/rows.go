package segment

import (
	"math"
	"sort"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

const rowBytes = 32

// A row is all that the index holds of one event. It has the same bytes in
// memory as in an index file, so loading one decodes nothing.
type row []byte

func (r row) offset() uint64     { return le.Uint64(r) }
func (r row) at() int64          { return int64(le.Uint32(r[8:])) }
func (r row) end() int64         { return r.at() + int64(le.Uint32(r[12:])) }
func (r row) idHash() uint32     { return le.Uint32(r[16:]) }
func (r row) entityHash() uint32 { return le.Uint32(r[20:]) }
func (r row) period() uint32     { return le.Uint32(r[24:]) }
func (r row) typeNumber() uint32 { return le.Uint32(r[28:]) &^ setbackBit }
func (r row) isSetback() bool    { return le.Uint32(r[28:])&setbackBit != 0 }

// setbackBit, beside a type's number, marks a row that was recorded at an earlier
// time than the one before it in its section.
const setbackBit = 1 << 31

// periodOf counts the 128-second periods since the year 1: the finest power of
// two at which 9,999 years fit 32 bits. A filter on time passes over rows by
// period, and leaves the exact test to the record.
func periodOf(t time.Time) uint32 {
	seconds := t.Unix() - time.Time{}.Unix()
	return uint32(min(max(seconds>>7, 0), math.MaxUint32))
}

// An entry is an event on its way to becoming a row.
type entry struct {
	offset                                    uint64
	at, sizeBytes, idHash, entityHash, period uint32
	eventType                                 string
	recordedAt                                time.Time
}

func newEntry(e *event.Event, at int64, sizeBytes int, keys *identity) entry {
	return entry{
		offset: e.Offset, at: uint32(at), sizeBytes: uint32(sizeBytes),
		idHash: keys.hash(e.ID), entityHash: keys.hash(e.EntityID), period: periodOf(e.Timestamp),
		eventType: e.Type, recordedAt: e.RecordedAt,
	}
}

func appendRow(out []byte, e *entry, typeNumber uint32) []byte {
	out = le.AppendUint64(out, e.offset)
	for _, field := range [...]uint32{e.at, e.sizeBytes, e.idHash, e.entityHash, e.period, typeNumber} {
		out = le.AppendUint32(out, field)
	}
	return out
}

// A section holds the rows of one tenant in one segment.
type section struct {
	segment    *segment
	first      int // the number of its first row in the tenant
	data       []byte
	types      []string  // by type number
	recordedAt time.Time // of its last event
}

func (s *section) end() int { return s.first + len(s.data)/rowBytes }

func (s *section) row(number int) row {
	start := (number - s.first) * rowBytes
	return s.data[start : start+rowBytes]
}

// rows are a tenant's rows in order of offset, numbered from zero. They are
// never changed in place, so a copy of this struct is a snapshot that needs no lock.
type rows struct {
	earlier []section
	last    section
}

func (r *rows) count() int { return r.last.end() }

func (r *rows) sectionOf(number int) *section {
	if number >= r.last.first {
		return &r.last
	}
	return &r.earlier[sort.Search(len(r.earlier), func(i int) bool { return r.earlier[i].end() > number })]
}

// sectionIn returns the rows in a segment, or nil.
func (r *rows) sectionIn(s *segment) *section {
	if r.last.segment == s {
		return &r.last
	}
	i := sort.Search(len(r.earlier), func(i int) bool { return r.earlier[i].segment.number >= s.number })
	if i < len(r.earlier) && r.earlier[i].segment == s {
		return &r.earlier[i]
	}
	return nil
}

func (r *rows) row(number int) row { return r.sectionOf(number).row(number) }

func (r *rows) head() uint64 {
	if r.count() == 0 {
		return 0
	}
	return r.row(r.count() - 1).offset()
}

// find returns the number of the row with an offset, if there is one.
func (r *rows) find(offset uint64) (number int, found bool) {
	number = r.countThrough(offset) - 1
	return number, number >= 0 && r.row(number).offset() == offset
}

// countThrough returns how many rows have at most the offset.
func (r *rows) countThrough(offset uint64) int {
	// Offsets rise from 1, so only their gaps are left to search.
	count, head := uint64(r.count()), r.head()
	least, most := int(count-min(count, head-min(head, offset))), int(min(count, offset))
	return least + sort.Search(most-least, func(i int) bool { return r.row(least+i).offset() > offset })
}

// typesFit reports whether the sections alone show that all of the rows in
// [from, to) fit the patterns, or that none does. Most reads then need no lookup.
func (r *rows) typesFit(patterns []string, from, to int) (all, none bool) {
	if len(patterns) == 0 {
		return true, false
	}
	all, none = true, true
	for from < to && (all || none) {
		sec := r.sectionOf(from)
		for i := 0; i < len(sec.types) && (all || none); i++ {
			fits := fitsAny(patterns, sec.types[i])
			all, none = all && fits, none && !fits
		}
		from = sec.end()
	}
	return all, none
}
