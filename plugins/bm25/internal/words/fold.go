package words

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/memrt/memrt/internal/packed"
)

// norm builds its composition table on first use. In a query, that work
// would be thrown away and repeated every time.
func init() { norm.NFC.String("e\u0301") }

// fold returns text in which every byte past ASCII belongs to a lower-case
// letter of a spaced script. It emits what else is worth finding, and leaves
// a space in its place. ASCII keeps its case, which marks an identifier's parts.
func (s *Splitter) fold(text string) string {
	s.folded = s.folded[:0]
	for done := 0; ; {
		start := done + asciiPrefix(text[done:])
		if done == 0 && start == len(text) {
			return text
		}
		s.folded = append(s.folded, text[done:start]...)
		if start == len(text) {
			return packed.View(s.folded)
		}
		for done = start; done < len(text) && text[done] >= utf8.RuneSelf; {
			done++
		}
		s.foldSpan(withoutAccents(text[start:done]))
	}
}

// asciiPrefix returns the number of ASCII bytes that text begins with.
func asciiPrefix(text string) int {
	b, i := packed.Bytes(text), 0
	for ; i+8 <= len(text); i += 8 {
		if binary.LittleEndian.Uint64(b[i:i+8])&highBits != 0 {
			break
		}
	}
	for i < len(text) && text[i] < utf8.RuneSelf {
		i++
	}
	return i
}

// withoutAccents also maps ligatures and full-width forms to plain letters.
// It composes again at the end, for Hangul syllables and voiced kana.
func withoutAccents(span string) string {
	if len(span) == 3 && span >= "\u2010" && span <= "\u2023" {
		return span // dashes and quotes, the commonest case by far
	}
	if !strings.ContainsFunc(span, func(r rune) bool { return !commonHan(r) }) {
		return span
	}
	decomposed := norm.NFKD.String(span)
	kept := make([]byte, 0, len(decomposed))
	for _, r := range decomposed {
		if !ignorable(r) {
			kept = utf8.AppendRune(kept, r)
		}
	}
	return norm.NFC.String(packed.View(kept))
}

// ignorable is true of accents, of the optional vowel points of Hebrew and
// Arabic, and of what is invisible. Other scripts' marks spell the word.
func ignorable(r rune) bool {
	switch {
	case r >= 0x300 && r <= 0x36f, r == 0xad, r == 0x640, r == 0x200c, r == 0x200d, r == 0x2060,
		r >= 0xfe00 && r <= 0xfe0f, r >= 0xe0100 && r <= 0xe01ef:
		return true
	default:
		return r >= 0x590 && r <= 0x6ff && unicode.Is(unicode.Mn, r)
	}
}

func (s *Splitter) foldSpan(span string) {
	for i := 0; i < len(span); {
		r, size := utf8.DecodeRuneInString(span[i:])
		switch {
		case r < utf8.RuneSelf:
			s.folded = append(s.folded, byte(r))
		case r == '’', r == 'ʼ':
			s.folded = append(s.folded, '\'')
		case r == '‐', r == '‑':
			s.folded = append(s.folded, '-')
		case unspaced(r):
			size = s.pairs(span[i:])
			s.folded = append(s.folded, ' ')
		case unicode.IsLetter(r), unicode.IsNumber(r), unicode.IsMark(r):
			s.folded = appendLetter(s.folded, r)
		default:
			if r != utf8.RuneError && unicode.Is(unicode.So, r) {
				s.emit(span[i:i+size], Whole) // an emoji
			}
			s.folded = append(s.folded, ' ')
		}
		i += size
	}
}

// appendLetter folds case, and the Latin letters that do not decompose.
func appendLetter(to []byte, r rune) []byte {
	folded := unicode.ToLower(unicode.ToUpper(r))
	plain := plainLatin(folded)
	if plain == "" {
		return utf8.AppendRune(to, folded)
	}
	for _, c := range plain {
		if unicode.IsUpper(r) {
			c = unicode.ToUpper(c)
		}
		to = append(to, byte(c))
	}
	return to
}

func plainLatin(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'þ':
		return "th"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ', 'ð':
		return "d"
	case 'ħ':
		return "h"
	}
	return ""
}

func commonHan(r rune) bool { return r >= 0x4e00 && r <= 0x9fff }

// unspaced is true in scripts whose spaces, if any, do not bound words.
func unspaced(r rune) bool {
	switch {
	case r < 0xe00:
		return false
	case commonHan(r), r == 'ー':
		return true
	}
	return (unicode.IsLetter(r) || unicode.IsMark(r) || r == '〇') &&
		unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Han,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// pairs emits the unspaced run that text begins with, and returns its size.
func (s *Splitter) pairs(text string) int {
	if s.onRun != nil {
		size := len(text) - len(strings.TrimLeftFunc(text, unspaced))
		s.onRun(text[:size])
		return size
	}
	_, end := utf8.DecodeRuneInString(text)
	last := 0
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		if !unspaced(r) {
			break
		}
		s.emit(text[last:end], Extra)
		s.emit(text[last:end+size], Word)
		last, end = end, end+size
	}
	if last == 0 {
		s.emit(text[:end], Word)
	} else {
		s.emit(text[last:end], Extra)
	}
	return end
}
