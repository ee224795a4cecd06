// Package words turns text into the tokens that bm25 indexes and searches
// for: folded words, identifiers and paths whole and in parts, and character
// pairs for scripts that are written without spaces.
//
// It may import x/text and package packed.
package words

import (
	"encoding/binary"
	"strings"

	"github.com/memrt/memrt/internal/packed"
)

// Kind says what a token is to the index.
type Kind uint8

const (
	// Word is a unit of the text, and counts towards its length.
	Word Kind = iota
	// Whole is another reading of words that were emitted too: an identifier,
	// a file name or a path.
	Whole
	// Character is one character of a run that was emitted as pairs. It is
	// indexed, so that a query of that character alone finds it, but a query
	// for the longer run does not ask for it.
	Character
)

// maxTokenBytes bounds a token. A longer one keeps its start and a hash.
const maxTokenBytes = 96

// keepBytes bounds a buffer that is kept for the next text.
const keepBytes = 64 << 10

// Sink receives tokens, in no particular order. A token is valid only during
// the call.
type Sink func(token string, kind Kind)

// Splitter holds the buffers of Split. The zero value is ready.
type Splitter struct {
	emit   Sink
	token  []byte
	folded []byte
}

// Split passes each token of text to emit.
func (s *Splitter) Split(text string, emit Sink) {
	s.emit = emit
	text = s.fold(text)
	for i := 0; i < len(text); {
		if classes[text[i]]&inWord == 0 {
			i++
		} else {
			i = s.next(text, i)
		}
	}
	s.release()
}

// next emits the tokens that begin at start, and returns their end.
func (s *Splitter) next(text string, start int) int {
	end := start + 1
	for end < len(text) && classes[text[end]] == lower {
		end++
	}
	// Most of any prose is plain words, which need none of path's rules.
	if pausesAt(text, end) || text[end] == '.' && pausesAt(text, end+1) {
		s.send(text[start:end], Word)
		return end
	}
	return s.path(text, start)
}

// release lets go of the buffers that a large text has grown.
func (s *Splitter) release() {
	if cap(s.token) > keepBytes || cap(s.folded) > keepBytes {
		*s = Splitter{}
	}
}

// The classes of a byte of folded text. The last three join words, ever more
// loosely: into an identifier, a dotted name and a path.
const (
	lower = 1 << iota
	upper
	digit
	pause
	joinsIdentifier
	joinsName
	joinsPath

	inWord = lower | upper | digit
	joins  = joinsIdentifier | joinsName | joinsPath
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z', c >= 0x80:
			table[c] = lower
		case c >= 'A' && c <= 'Z':
			table[c] = upper
		case c >= '0' && c <= '9':
			table[c] = digit
		case c <= ' ', c == ',', c == '!', c == '?':
			table[c] = pause
		case c == '_', c == '-', c == '\'':
			table[c] = joinsIdentifier
		case c == '.', c == ':', c == '@':
			table[c] = joinsName
		case c == '/', c == '\\':
			table[c] = joinsPath
		}
	}
	return table
}()

func pausesAt(text string, i int) bool { return i == len(text) || classes[text[i]] == pause }

// path emits the joined words that begin at start, and returns their end.
func (s *Splitter) path(text string, start int) int {
	identifier, name := start, start // where the current ones began
	for at := start; ; {
		end := at
		for end < len(text) && classes[text[end]]&inWord != 0 {
			end++
		}
		parts, stop, resume := s.word(text, at, end)
		joiner, next := joinerAt(text, resume)
		if joiner != joinsIdentifier && (parts > 1 || at > identifier) {
			s.send(text[identifier:stop], Whole)
		}
		if joiner&(joinsIdentifier|joinsName) == 0 && identifier > name {
			s.send(text[name:stop], Whole)
		}
		switch joiner {
		case 0:
			if name > start {
				s.send(text[start:stop], Whole)
			}
			return resume
		case joinsPath:
			identifier, name = next, next
		case joinsName:
			identifier = next
		}
		at = next
	}
}

// joinerAt returns the class of the joiner at i and the start of the word
// after it, or 0 if no word is joined on. "::" and "__" are joiners, but a
// dash written "--" and an ellipsis are not.
func joinerAt(text string, i int) (class uint8, next int) {
	if i+1 >= len(text) {
		return 0, 0
	}
	next = i + 1
	if c := text[i]; c == text[next] && (c == ':' || c == '_' || c == '\\') {
		next++
	}
	if next == len(text) || classes[text[next]]&inWord == 0 {
		return 0, 0
	}
	return classes[text[i]] & joins, next
}

// word emits text[start:end], cut where its case changes. It returns the
// number of parts, where the word stops, and where the text goes on: past a
// possessive or a contraction, which is dropped.
func (s *Splitter) word(text string, start, end int) (parts, stop, resume int) {
	clitic := cliticAt(text, end)
	if clitic == "'t" {
		s.send(text[start:end+2], Word)
		return 1, end + 2, end + 2
	}
	if rest := text[end:]; end-start == 1 && strings.HasPrefix(rest, "++") {
		s.send(text[start:end+2], Whole)
	} else if end-start == 1 && strings.HasPrefix(rest, "#") {
		s.send(text[start:end+1], Whole)
	}
	word, from := text[start:end], 0
	for i := 1; i < len(word); i++ {
		if classes[word[i]] == upper && beginsPart(word, i) {
			s.part(word[from:i])
			from = i
			parts++
		}
	}
	s.part(word[from:])
	return parts + 1, end, end + len(clitic)
}

// beginsPart reports whether the capital at i starts a part, as in rateLimit
// and HTTPServer but not in URLs or 4K.
func beginsPart(word string, i int) bool {
	if classes[word[i-1]] == lower {
		return true
	}
	return i+2 < len(word) && classes[word[i+1]] == lower && classes[word[i+2]] == lower
}

// part emits a word, and also "oauth" for "oauth2".
func (s *Splitter) part(word string) {
	s.send(word, Word)
	letters := len(word)
	for letters > 0 && classes[word[letters-1]] == digit {
		letters--
	}
	if letters >= 3 && letters < len(word) && !strings.ContainsAny(word[:letters], "0123456789") {
		s.send(word[:letters], Whole)
	}
}

var clitics = [...]string{"'s", "'t", "'m", "'d", "'re", "'ve", "'ll"}

func cliticAt(text string, i int) string {
	if i == len(text) || text[i] != '\'' {
		return ""
	}
	for _, clitic := range clitics {
		end := i + len(clitic)
		if end <= len(text) && strings.EqualFold(text[i:end], clitic) &&
			(end == len(text) || classes[text[end]]&inWord == 0) {
			return clitic
		}
	}
	return ""
}

// send emits raw in lower case and without the joiners of identifiers, so
// that rateLimit, rate_limit and rate-limit are one token.
func (s *Splitter) send(raw string, kind Kind) {
	token := s.token[:0]
	for i := range len(raw) {
		switch c := raw[i]; classes[c] {
		case upper:
			token = append(token, c+'a'-'A')
		case joinsPath:
			token = append(token, '/')
		case joinsIdentifier:
		default:
			token = append(token, c)
		}
	}
	if len(token) > maxTokenBytes {
		token = binary.LittleEndian.AppendUint64(token[:maxTokenBytes], packed.Hash(packed.View(token)))
	}
	s.token = token
	s.emit(packed.View(token), kind)
}
