package language

import (
	_ "embed"
	"strings"
)

// set has a bit for each language.
type set = uint32

// latin is the languages that are told by their words, less English.
const latin set = 1<<Russian - 2

//go:embed words.txt
var lists string

// entry says which languages have a word, an ending or a letter. It is known by its hash alone.
type entry struct {
	key              uint64
	function, common set
	// doubtful means that it also turns up in English, if only in names or code.
	doubtful bool
}

// table has linear probing. A map would take longer to fill, and to read in a guest.
var table [1 << 13]entry

func init() {
	var code Code
	for line := range strings.Lines(lists) {
		kind, words, _ := strings.Cut(line, " ")
		if kind == "language" {
			for code = English; code < Other && !strings.HasPrefix(words, code.String()); {
				code++
			}
		} else if kind != "#" {
			for word := range strings.FieldsSeq(words) {
				list(code, kind, hash(word))
			}
		}
	}
}

func list(code Code, kind string, key uint64) {
	switch kind {
	case "endings":
		key = step(key, '$')
	case "inflections":
		key = step(key, '-')
	case "letters":
		key = step(key, '*')
	}
	e := find(key)
	e.key = key
	switch kind {
	case "function":
		e.function |= 1 << code
	case "doubtful":
		e.doubtful = true
	default:
		e.common |= 1 << code
	}
}

func step(sum uint64, c byte) uint64 { return (sum ^ uint64(c)) * 0x9e3779b97f4a7c15 }

// hash reads a word backwards, so that each of its endings is hashed on the way.
func hash[T string | []byte](word T) uint64 {
	sum := uint64(1)
	for i := len(word) - 1; i >= 0; i-- {
		sum = step(sum, word[i])
	}
	return sum
}

// find returns a key's entry, or the empty one where it belongs.
func find(key uint64) *entry {
	for i := key >> 51; ; i++ {
		if e := &table[i%uint64(len(table))]; e.key == key || e.key == 0 {
			return e
		}
	}
}

// IsFunctionWord reports whether a word in lower case is an article, pronoun,
// preposition, conjunction, auxiliary or question word of a language.
func IsFunctionWord(code Code, word string) bool { return find(hash(word)).function&(1<<code) != 0 }

// elided returns the languages of a word such as "j'habite", "ai-je" or "Ana's", by its short part.
func elided(word []byte) set {
	at := 0
	for at < len(word) && word[at] != '\'' && word[at] != '-' {
		at++
	}
	if at == len(word) {
		return 0
	}
	if after := find(hash(word[at:])).common; after != 0 {
		return after
	}
	return find(hash(word[:at+1])).common
}

// byEnding returns the languages in which words often end as this one does.
func byEnding(word []byte) (languages set) {
	const longest, shortestStem = 5, 2
	sum := uint64(1)
	for i := len(word) - 1; i >= max(shortestStem, len(word)-longest); i-- {
		sum = step(sum, word[i])
		languages |= find(step(sum, '$')).common
	}
	return languages
}

// byLetters returns the languages that have all of a word's accented letters, and its ending if any does.
func byLetters(word []byte, ending set) set {
	languages := latin
	for _, r := range string(word) {
		if r >= 0x1ea0 {
			languages &= 1 << Vietnamese
		} else if r > 'z' {
			languages &= find(step(hash(string(r)), '*')).common
		}
	}
	if languages&ending != 0 {
		return languages & ending
	}
	return languages
}
