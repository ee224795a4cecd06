package drift

import (
	"regexp"
	"slices"
	"strings"
)

// Likeness says how surely two names are those of one event type. It is far stricter than
// [NearestName], since siblings are often a letter or a word apart: shipped and skipped, locked and unlocked.
type Likeness int

const (
	// Unlike names say different things.
	Unlike Likeness = iota
	// Qualified means that the new name is the old one in a namespace, or with a word for its success.
	Qualified
	// Respelt means that they differ in case, separators, inflection or version, or by a slip.
	Respelt
)

// TypeName is the name of an event type, as the words that say what happened.
type TypeName struct {
	words, stems []string
}

var (
	filler = regexp.MustCompile(`^(v\d+|events?)$`)
	// successes add nothing to a past tense: order.refund.completed says what order.refunded does.
	successes = strings.Fields(`complete completed done finished issued processed succeeded success successful successfully`)
)

// ParseType splits the name of an event type.
func ParseType(name string) TypeName {
	t := TypeName{words: slices.DeleteFunc(words(name), func(word string) bool {
		return (word[0] == 'v' || word[0] == 'e') && filler.MatchString(word)
	})}
	for _, word := range t.words {
		t.stems = append(t.stems, stem(word))
	}
	return t
}

// stem takes off a plural or a past tense. It leaves -ing, since job.starting is not job.started.
func stem(word string) string {
	switch end := len(word); {
	case end < 3 || isNumbered(word):
		return word
	case strings.HasSuffix(word, "ies"), strings.HasSuffix(word, "ied"):
		return word[:end-3] + "y"
	case end > 3 && (strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "es")):
		word = word[:end-2]
	case end > 3 && word[end-1] == 's' && word[end-2] != 's':
		word = word[:end-1]
	}
	word = strings.TrimSuffix(word, "e")
	if end := len(word); end > 1 && word[end-1] == word[end-2] {
		return word[:end-1]
	}
	return word
}

func isNumbered(word string) bool { return strings.ContainsAny(word, "0123456789") }

// Mentions reports whether the name has the first word of a prefix, as any that is like one of its types must.
func (t TypeName) Mentions(prefix TypeName) bool {
	return len(prefix.stems) > 0 && slices.ContainsFunc(t.stems, func(stem string) bool { return strings.HasPrefix(stem, prefix.stems[0]) })
}

// Becomes says how likely it is that a writer has given the type a new name.
func (t TypeName) Becomes(next TypeName) Likeness {
	was, now := t.stems, next.stems
	switch {
	case len(was) == 0 || len(now) == 0:
		return Unlike
	case slices.Equal(was, now),
		len(was) != len(now) && strings.Join(t.words, "") == strings.Join(next.words, ""),
		len(was) == 2 && len(now) == 2 && was[0] == now[1] && was[1] == now[0],
		len(now) == len(was)+1 && slices.Equal(was, now[:len(was)]) && strings.Trim(now[len(was)], "0123456789") == "",
		len(was) == len(now) && t.differsBySlip(next):
		return Respelt
	case len(was) > 1 && len(now) > len(was) && slices.Equal(was, now[len(now)-len(was):]),
		len(now) == len(was)+1 && slices.Equal(was, now[:len(was)]) && strings.HasSuffix(t.words[len(was)-1], "ed") && slices.Contains(successes, next.words[len(was)]):
		return Qualified
	}
	return Unlike
}

func (t TypeName) differsBySlip(other TypeName) bool {
	slips := 0
	for i := range t.stems {
		if t.stems[i] == other.stems[i] {
			continue
		}
		slips++
		if slips > 1 || !isSlip(t.words[i], other.words[i]) {
			return false
		}
	}
	return true
}

// isSlip reports whether two words are one edit apart, in a way that seldom makes another word.
func isSlip(a, b string) bool {
	const shortest, shortestChanged = 6, 9
	if min(len(a), len(b)) < shortest || max(len(a), len(b)) > maxNameBytes || a[0] != b[0] || a[len(a)-1] != b[len(b)-1] || isNumbered(a+b) {
		return false
	}
	x, y := []rune(a), []rune(b)
	if edits(x, y) != 1 {
		return false
	}
	slices.Sort(x)
	slices.Sort(y)
	return len(x) != len(y) || len(x) >= shortestChanged || slices.Equal(x, y)
}
