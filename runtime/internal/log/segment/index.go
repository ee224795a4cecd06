package segment

import (
	"slices"

	"github.com/memrt/memrt/runtime/internal/log"
)

// The index locates every stored event.
type index struct {
	tenants map[string]*tenant
}

type tenant struct {
	rows rows
	// typeNumbers inverts rows.last.types. It is made on the first append.
	typeNumbers map[string]uint32
	lookups     *lookups
	// No receipt lies past erasureHead, which is 0 if there is none.
	erasureHead uint64
	erasures    erasures
}

func (x *index) tenant(name string) *tenant {
	if x.tenants == nil {
		x.tenants = map[string]*tenant{}
	}
	t := x.tenants[name]
	if t == nil {
		t = &tenant{lookups: &lookups{}}
		x.tenants[name] = t
	}
	return t
}

// head returns the offset of a tenant's last event, or 0.
func (x *index) head(name string) uint64 {
	if t := x.tenants[name]; t != nil {
		return t.rows.head()
	}
	return 0
}

// addFrame indexes the next frame of the log.
func (x *index) addFrame(s *segment, f frame) {
	t := x.tenant(f.tenant)
	if t.rows.last.segment != s {
		t.push(section{segment: s})
	}
	last := &t.rows.last
	for i := range f.entries {
		e := &f.entries[i]
		typeNumber := t.typeNumber(e.eventType)
		if e.recordedAt.Before(last.recordedAt) {
			typeNumber |= setbackBit
		}
		last.data = appendRow(last.data, e, typeNumber)
		last.recordedAt = e.recordedAt
		if e.eventType == log.TypeReceipt {
			t.erasureHead = e.offset
		}
	}
}

// addSection takes a tenant's rows from the index file of the next segment.
func (x *index) addSection(name string, s section) {
	t := x.tenant(name)
	t.push(s)
	if slices.Contains(s.types, log.TypeReceipt) {
		t.erasureHead = t.rows.head()
	}
}

// replace puts the sections of a segment's copy in place of the original's.
func (x *index) replace(old *segment, sections map[string]section) {
	for name, t := range x.tenants {
		if t.rows.sectionIn(old) == nil {
			continue
		}
		before := t.rows
		t.rows = rows{}
		for _, s := range append(slices.Clone(before.earlier), before.last) {
			if s.segment == old {
				s = sections[name]
			}
			if len(s.data) > 0 {
				t.push(s)
			}
		}
		t.lookups = &lookups{}
	}
}

// sectionsIn returns each tenant's rows in a segment.
func (x *index) sectionsIn(s *segment) map[string]section {
	sections := map[string]section{}
	for name, t := range x.tenants {
		if found := t.rows.sectionIn(s); found != nil {
			sections[name] = *found
		}
	}
	return sections
}

func (t *tenant) push(s section) {
	s.first = t.rows.count()
	if s.first > 0 {
		t.rows.earlier = append(t.rows.earlier, t.rows.last)
	}
	t.rows.last, t.typeNumbers = s, nil
}

func (t *tenant) typeNumber(eventType string) uint32 {
	last := &t.rows.last
	if t.typeNumbers == nil {
		t.typeNumbers = make(map[string]uint32, len(last.types))
		for number, name := range last.types {
			t.typeNumbers[name] = uint32(number)
		}
	}
	number, ok := t.typeNumbers[eventType]
	if !ok {
		number = uint32(len(last.types))
		t.typeNumbers[eventType], last.types = number, append(last.types, eventType)
	}
	return number
}
