package language

import (
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
)

var stemmers = [Other + 1]func(*snowballstem.Env) bool{
	Arabic:     arabic.Stem,
	Danish:     danish.Stem,
	Dutch:      dutch.Stem,
	English:    english.Stem,
	Finnish:    finnish.Stem,
	French:     french.Stem,
	German:     german.Stem,
	Hungarian:  hungarian.Stem,
	Italian:    italian.Stem,
	Norwegian:  norwegian.Stem,
	Portuguese: portuguese.Stem,
	Romanian:   romanian.Stem,
	Russian:    russian.Stem,
	Spanish:    spanish.Stem,
	Swedish:    swedish.Stem,
	Tamil:      tamil.Stem,
	Turkish:    turkish.Stem,
}

// Stem returns the stem of a word in lower case: Snowball's, or in a language that
// has no stemmer there, the word less its longest inflection.
func Stem(code Code, word string) string {
	if code > Other || stemmers[code] == nil {
		return uninflected(code, word)
	}
	env := snowballstem.NewEnv(word)
	stemmers[code](env)
	if stem := env.Current(); stem != "" {
		return stem
	}
	return word
}

func uninflected(code Code, word string) string {
	const shortestStem = 3
	letters := 0
	for at := range word {
		if letters >= shortestStem && find(step(hash(word[at:]), '-')).common&(1<<code) != 0 {
			return word[:at]
		}
		letters++
	}
	return word
}
