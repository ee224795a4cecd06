package shape

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// common holds the words that say nothing of a topic: those of any English
// sentence, of any request to an agent, and of any program.
var common = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(`about above after again all already also am an and any anything are as at back be because been before being
		both but by can cannot could did didn do does doesn doing don done down each else ever every few for from had has have he her here him his how if in
		instead into is isn it its just last ll me might more most much must my never next no nor not now of off on once one only or other our out over own per
		rather re same shall she should since so some something still such than that the their them then there these they this those through to too two under
		until up us ve very via was way we well were what when where which while who whom whose why will with without would yet you your
		add added adding ahead change changed check code continue edit explain file files fine fix fixed get give go good got great hello help hi keep know let
		like look looks made make need new ok okay please proceed put read remind run see show sure take tell thank thanks thing think try update use used uses
		using want work works write yes
		bool class const declares def err export false fn func function import int nil null package private public return self string succeeded true var void
		recalled redacted trimmed`) {
		set[word] = true
	}
	return set
})

// chores holds the stems of what is done in every task. They tell of a rule,
// such as how to run the tests, but not of one task among others.
var chores = sync.OnceValue(func() map[string]bool {
	return Terms(`branch broken bug build commit compile diff error fail failure git issue lint main master merge pass pr problem pull push
		rebase refactor review revert running status test undo warning`)
})

// words yields the telling words of a text in lower case. It splits identifiers,
// and cuts scripts that have no spaces into pairs.
func words(text string) iter.Seq[string] {
	const maxWordRunes = 32
	return func(yield func(string) bool) {
		var word []rune
		flush := func() bool {
			lower, length := strings.ToLower(string(word)), len(word)
			word = word[:0]
			return length < 2 || length > maxWordRunes || common()[lower] || yield(lower)
		}
		var previous rune
		for _, r := range text {
			inWord := (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !isUnspaced(r)
			if (!inWord || unicode.IsUpper(r) && unicode.IsLower(previous)) && !flush() {
				return
			}
			if inWord {
				word = append(word, r)
			} else if isUnspaced(r) && isUnspaced(previous) && !yield(string([]rune{previous, r})) {
				return
			}
			previous = r
		}
		flush()
	}
}

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// Stem returns the form that a word shares with its inflections.
func Stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// Terms returns the stems of a text's telling words.
func Terms(text string) map[string]bool {
	terms := map[string]bool{}
	for word := range words(text) {
		terms[Stem(word)] = true
	}
	return terms
}

// tally counts words by their stems, under the spelling that came first.
type tally struct {
	order    []string
	spelling map[string]string
	weight   map[string]int
}

func (t *tally) add(word string, weight int) {
	if t.weight == nil {
		t.spelling, t.weight = map[string]string{}, map[string]int{}
	}
	stem := Stem(word)
	if t.spelling[stem] == "" {
		t.order, t.spelling[stem] = append(t.order, stem), word
	}
	t.weight[stem] += weight
}

// best returns the heaviest words, and the earliest among equals.
func (t *tally) best(count int) []string {
	slices.SortStableFunc(t.order, func(a, b string) int { return t.weight[b] - t.weight[a] })
	best := []string{}
	for _, stem := range t.order[:min(count, len(t.order))] {
		best = append(best, t.spelling[stem])
	}
	return best
}

// concepts returns the words that a text dwells on.
func concepts(text string) []string {
	var t tally
	for word := range words(text) {
		if len(word) > 2 && !strings.ContainsFunc(word, unicode.IsDigit) && !strings.Contains(extensions, " "+word+" ") {
			t.add(word, 1)
		}
	}
	return t.best(maxConcepts)
}
