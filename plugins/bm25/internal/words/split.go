// Package words turns text into the tokens that bm25 indexes and searches
// for: folded words, identifiers and paths whole and in parts, and character
// pairs for scripts that are written without spaces.
//
// It may import x/text, sdk/abi, and the packages dictionary, language, packed and segment.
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
	// Pair is two neighbours in such a name. Pairs find it within a longer one, and tell it from its parts in another order.
	Pair
	// Extra is indexed, so that a query of that token alone finds it, but a query for
	// what it came from does not ask for it: one character of a run, or the "v1" of "v1.2".
	Extra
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
	emit Sink
	// onRun, unless nil, is given each run that is not spaced, in place of its pairs.
	onRun  func(string)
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
		s.token, s.folded = nil, nil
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
	// These are where the current ones began. A host is a name's part between ":" and "@".
	identifier, host, name := start, start, start
	pair := -1 // where the word before began, if it makes a pair with this one
	for at := start; ; {
		end := at
		for end < len(text) && classes[text[end]]&inWord != 0 {
			end++
		}
		version := versionIn(text, at, end)
		if version == at+1 && text[at]|' ' == 'v' {
			s.send(text[at:end], Extra)
			for _, began := range [...]*int{&identifier, &host, &name, &start, &at} {
				if *began == version-1 {
					*began = version
				}
			}
		} else if version > at {
			s.send(text[version:end], Extra)
		}
		parts, stop, resume := s.word(text, at, end)
		joiner, next := joinerAt(text, resume)
		if pair >= 0 {
			s.send(text[pair:stop], Pair)
		}
		endsName := joiner&(joinsIdentifier|joinsName) == 0
		if joiner != joinsIdentifier && (parts > 1 || at > identifier) && identifier != pair {
			s.send(text[identifier:stop], Whole)
		}
		endsHost := endsName || joiner == joinsName && text[resume] != '.'
		if endsHost && identifier > host && host != pair {
			s.send(text[host:stop], Whole)
		}
		if endsName && host > name && name != pair {
			s.send(text[name:stop], Whole)
		}
		switch {
		case joiner == 0:
			if name > start && start != pair {
				s.send(text[start:stop], Whole)
			}
			return resume
		case endsName:
			identifier, host, name = next, next, next
		case endsHost:
			identifier, host = next, next
		case joiner == joinsName:
			identifier = next
		}
		// The plain words of an identifier make no pairs: it is whole already, and they are many.
		if pair = version; joiner == joinsIdentifier && classes[text[stop-1]] != digit && classes[text[next]] != digit {
			pair = -1
		}
		at = next
	}
}

// versionIn returns where the number begins in a word such as the first of "go1.22", and otherwise start.
func versionIn(text string, start, end int) int {
	if end+1 >= len(text) || text[end] != '.' || classes[text[end+1]] != digit {
		return start
	}
	from := end
	for from > start && classes[text[from-1]] == digit {
		from--
	}
	if from == end {
		return start
	}
	return from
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
