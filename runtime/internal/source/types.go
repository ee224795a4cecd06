package source

import (
	"hash/crc32"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

// maxFamilies bounds what a ledger lists. A source with more may give any type.
const maxFamilies = 64

// Family stands for the first word of an event type, as "order" is of order.placed.
// It is a hash, since a type may come from a record, and a ledger keeps nothing of one.
type Family uint32

// FamilyOf returns the family of an event type.
func FamilyOf(eventType string) Family {
	word, _, _ := strings.Cut(eventType, ".")
	return Family(crc32.ChecksumIEEE([]byte(word)))
}

// MayGive reports whether the mapping can make an event whose type fits a pattern.
func (m *Mapping) MayGive(pattern string) bool {
	if strings.HasPrefix(pattern, abi.ReservedPrefix) {
		return false
	}
	tombstone := m.templates["tombstone"]
	return m.templates["type"].mayFit(pattern) || tombstone != nil && !m.SkipsTombstones() && tombstone.mayFit(pattern)
}

// NamesTypes reports whether the mapping itself gives every event its type.
func (m *Mapping) NamesTypes() bool {
	name, constant := m.templates["type"].constant()
	return constant && name != ""
}

// mayFit goes by the constant text that a template begins with. No template may give anything.
func (t template) mayFit(pattern string) bool {
	if text, constant := t.constant(); constant && text != "" {
		return abi.Match(pattern, text)
	}
	start := ""
	for _, s := range t {
		if s.root != "" {
			break
		}
		start += s.text
	}
	prefix, wildcard := strings.CutSuffix(pattern, "*")
	return strings.HasPrefix(prefix, start) || wildcard && strings.HasPrefix(start, prefix)
}

// MayHaveGiven reports whether a type like a pattern's has come from the source.
// It has, for all that is known, if none has come yet.
func (l *Ledger) MayHaveGiven(pattern string) bool {
	if !l.ListsFamilies || len(l.Families) == 0 || strings.HasSuffix(pattern, "*") && !strings.Contains(pattern, ".") {
		return true
	}
	return l.Families[FamilyOf(pattern)]
}
