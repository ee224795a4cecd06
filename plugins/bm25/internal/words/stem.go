package words

import (
	"math/bits"
	"strings"

	"github.com/memrt/memrt/internal/packed"
)

// maxStemBytes is longer than any English word worth stemming.
const maxStemBytes = 40

func stemmable(token string) bool {
	if len(token) > maxStemBytes {
		return false
	}
	for i := range len(token) {
		if token[i] < 'a' || token[i] > 'z' {
			return false
		}
	}
	return true
}

// stemmer is Snowball's English stemmer, in its steps. Snowball's generated code
// makes hundreds of calls for a word, which in the sandbox is a third of indexing.
type stemmer struct {
	// The word follows eight zeros, so that its last eight bytes load at once.
	buffer [8 + maxStemBytes + 8]byte
	size   int
	// vowels has a bit for each letter that is one.
	vowels uint64
	// r1 and r2 are where the regions start in which suffixes may go.
	r1, r2 int
}

// stem returns the stem of a stemmable word, which is valid until the next call.
func (s *stemmer) stem(word string) string {
	if len(word) < 3 {
		return word
	}
	s.size = copy(s.buffer[8:], word)
	if whole := irregularStems.find(s.tail()); whole != nil && whole.size == s.size {
		return whole.with
	}
	s.markRegions(word)
	s.cutPlural()
	if whole := uninflected.find(s.tail()); whole == nil || whole.size != s.size {
		s.cutInflection()
		s.cutDerivations()
		s.cutLastLetter()
	}
	return packed.View(s.buffer[8 : 8+s.size])
}

func isVowel(c byte) uint64 {
	const vowels = 1<<('a'%32) | 1<<('e'%32) | 1<<('i'%32) | 1<<('o'%32) | 1<<('u'%32)
	return vowels >> (c % 32) & 1
}

func (s *stemmer) markRegions(word string) {
	var vowels uint64
	for i, last := 0, uint64(1); i < len(word); i++ {
		if word[i] == 'y' {
			last ^= 1
		} else {
			last = isVowel(word[i])
		}
		vowels |= last << (i % 64)
	}
	closed := vowels << 1 &^ vowels // the consonants that follow a vowel
	s.vowels, s.r1 = vowels, bits.TrailingZeros64(closed)+1
	if strings.HasPrefix(word, "gener") || strings.HasPrefix(word, "arsen") {
		s.r1 = 5
	} else if strings.HasPrefix(word, "commun") {
		s.r1 = 6
	}
	s.r2 = s.r1 + bits.TrailingZeros64(closed>>s.r1) + 1
}

// letter returns the word's letter at i, and zero before its start.
func (s *stemmer) letter(i int) byte { return s.buffer[8+i] }

func (s *stemmer) hasVowelBefore(i int) bool { return s.vowels&(1<<i-1) != 0 }

// shortSyllableBefore reports whether the first i letters end as "hop" and "at" do.
func (s *stemmer) shortSyllableBefore(i int) bool {
	if i < 3 {
		return i == 2 && s.vowels&0b11 == 0b01
	}
	return s.vowels>>(i-3)&0b111 == 0b010 && (s.letter(i-1) < 'w' || s.letter(i-1) == 'z')
}

// end replaces the letters from i on.
func (s *stemmer) end(i int, with string) {
	s.size, s.vowels = i+len(with), s.vowels&(1<<i-1)
	for n := range len(with) {
		s.buffer[8+i+n] = with[n]
		s.vowels |= isVowel(with[n]) << (i + n)
	}
}

func (s *stemmer) cutPlural() {
	r := plurals.find(s.tail())
	if r == nil {
		return
	}
	switch at := s.size - r.size; {
	case r.with == "i" && at < 2:
		s.end(at, "ie")
	case r.with != "" || s.hasVowelBefore(at-1):
		s.end(at, r.with)
	}
}

func (s *stemmer) cutInflection() {
	if r := inflections.find(s.tail()); r != nil {
		if at := s.size - r.size; r.with != "" && at >= s.r1 {
			s.end(at, r.with)
		} else if r.with == "" && s.hasVowelBefore(at) {
			s.end(at, "")
			s.mendEnding()
		}
	}
	if last := s.size - 1; last > 1 && s.letter(last) == 'y' && s.vowels>>(last-1)&1 == 0 {
		s.end(last, "i")
	}
}

// mendEnding makes "hope" of what "hoping" leaves, and "hop" of what "hopping" does.
func (s *stemmer) mendEnding() {
	if r := bareEndings.find(s.tail()); r != nil {
		s.end(s.size-r.size, r.with)
	} else if s.size == s.r1 && s.shortSyllableBefore(s.size) {
		s.end(s.size, "e")
	}
}

func (s *stemmer) cutDerivations() {
	for i := range derivations {
		r := derivations[i].find(s.tail())
		if r == nil {
			continue
		}
		at := s.size - r.size
		if at >= s.r1 && (at >= s.r2 || !r.inR2) && (r.after == "" || strings.IndexByte(r.after, s.letter(at-1)) >= 0) {
			s.end(at, r.with)
		}
	}
}

func (s *stemmer) cutLastLetter() {
	switch last := s.size - 1; {
	case s.letter(last) == 'e' && (last >= s.r2 || last >= s.r1 && !s.shortSyllableBefore(last)),
		s.letter(last) == 'l' && last >= s.r2 && s.letter(last-1) == 'l':
		s.size--
	}
}
