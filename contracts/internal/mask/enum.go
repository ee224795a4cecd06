package mask

import (
	"regexp"
	"slices"
	"strings"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/runtime/event"
)

// A field is an enum if its name says so and it has few values, or if a handful
// of plain words keep coming back in it under a name that suggests no person
// and no secret.
const (
	maxNamedValues  = 32
	maxCommonValues = 8
	minRepeats      = 3
	maxFields       = 10_000
)

var (
	enumNames = strings.Fields(`status state type kind level role relation origin domain currency tier plan priority
		severity category stage phase mode method channel outcome unit environment env tool step`)
	personalNames = strings.Fields(`id ids name names user username login handle speaker author owner assignee customer
		client member patient contact sender recipient actor by from to email phone address city street company org
		organization account tenant project agent host password passphrase secret token key credential pin text value
		message note content comment query`)

	label     = regexp.MustCompile(`^[A-Za-z][A-Za-z_ -]{0,30}[A-Za-z\d]?$`)
	constant  = regexp.MustCompile(`^([a-z_-]+|[A-Z_-]+)$`)
	nameWords = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
)

type field struct{ eventType, path string }

// tally counts a field's values, until it is plain that they are no enum.
type tally struct {
	counts map[string]int
	open   bool
}

// Observe takes in one event of the log.
func (m *Masker) Observe(e *event.Event) {
	jsontree.WalkEvent(e, func(t jsontree.Token) {
		f := field{e.Type, t.Path}
		if t.Type != "string" || t.Text == "" || m.fields[f] == nil && len(m.fields) == maxFields {
			return
		}
		if m.fields[f] == nil {
			m.fields[f] = &tally{counts: map[string]int{}}
		}
		if tally := m.fields[f]; tally.open || len(tally.counts) > maxNamedValues || !IsLabel(t.Text) || identifies(e, t) {
			tally.counts, tally.open = nil, true
		} else {
			tally.counts[t.Text]++
		}
	})
}

// IsLabel reports whether a value is a word or two, as an enum's are.
func IsLabel(value string) bool { return label.MatchString(value) && strings.Count(value, " ") < 2 }

// identifies reports whether a value is the one that tells the event's entity from others.
func identifies(e *event.Event, t jsontree.Token) bool {
	return !NamesEnum(t.Path, t.Text) && (e.EntityID == t.Text || strings.HasSuffix(e.EntityID, ":"+t.Text))
}

func (m *Masker) isEnum(eventType string, t jsontree.Token) bool {
	tally := m.fields[field{eventType, t.Path}]
	switch {
	case t.Path == "payload.node_type" && strings.HasPrefix(eventType, "prime."), t.Path == "metadata.origin":
		return IsLabel(t.Text)
	case tally == nil || tally.open:
		return false
	case NamesEnum(t.Path, t.Text):
		return true
	}
	if IsPersonal(t.Path) || len(tally.counts) < 2 || len(tally.counts) > maxCommonValues {
		return false
	}
	for value, count := range tally.counts {
		if count < minRepeats || !IsConstant(value) {
			return false
		}
	}
	return true
}

// IsConstant reports whether a value is written as a program's constant would be.
func IsConstant(value string) bool { return constant.MatchString(value) }

// IsPersonal reports whether a field's name suggests a person, a secret or free text.
func IsPersonal(path string) bool {
	return slices.ContainsFunc(LastName(path), func(word string) bool { return slices.Contains(personalNames, word) })
}

// NamesEnum reports whether a field's name and a value both look like an enum's.
func NamesEnum(path, value string) bool {
	if !IsLabel(value) {
		return false
	}
	words := LastName(path)
	return len(words) > 0 && slices.Contains(enumNames, words[len(words)-1])
}

// LastName returns the words of the last name in a path, in lower case.
func LastName(path string) []string {
	words := nameWords.FindAllString(path[strings.LastIndexByte(path, '.')+1:], -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}
