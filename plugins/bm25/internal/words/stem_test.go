package words

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

func wantSnowballStem(t *testing.T, s *stemmer, word string) {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	if got, want := s.stem(word), env.Current(); got != want {
		t.Fatalf("%s: got %s, want %s", word, got, want)
	}
}

// Words are strung together from letters and the entries of Snowball's own tables.
func TestStemEqualsSnowballOnItsOwnRules(t *testing.T) {
	parts := strings.Split("aeiouyyybcdglnrstwxz", "")
	for _, table := range [][]*snowballstem.Among{
		english.A_0, english.A_2, english.A_3, english.A_4, english.A_5, english.A_6, english.A_7, english.A_8, english.A_9, english.A_10,
	} {
		for _, rule := range table {
			parts = append(parts, rule.Str, parts[len(parts)%19])
		}
	}
	s, r := new(stemmer), rand.New(rand.NewPCG(1, 0))
	for range 300_000 {
		word := ""
		for range 1 + r.IntN(6) {
			word += parts[r.IntN(len(parts))]
		}
		wantSnowballStem(t, s, word[:min(len(word), maxStemBytes)])
	}
}

func TestStemEqualsSnowballOnEveryShortEnding(t *testing.T) {
	s := new(stemmer)
	var extend func(word string, letters int)
	extend = func(word string, letters int) {
		wantSnowballStem(t, s, word)
		for c := 'a'; c <= 'z' && letters > 0; c++ {
			extend(word+string(c), letters-1)
		}
	}
	for _, start := range []string{"", "y", "hop", "gener", "delibera", "employ"} {
		extend(start, 3)
	}
}
