package wordpiece

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// rules are the settings of a BertNormalizer.
type rules struct {
	Type         string `json:"type"`
	Clean        bool   `json:"clean_text"`
	SplitChinese bool   `json:"handle_chinese_chars"`
	Lowercase    bool   `json:"lowercase"`
	StripAccents *bool  `json:"strip_accents"` // nil follows Lowercase
}

// words normalises text and splits it in one pass. It calls emit with each
// word, until that returns false. A word is valid only during the call.
func (r rules) words(text string, maxWordRunes int, emit func(word []byte, tooLong bool) bool) {
	strip := r.Lowercase
	if r.StripAccents != nil {
		strip = *r.StripAccents
	}
	s := splitter{lowercase: r.Lowercase, strip: strip, maxRunes: maxWordRunes, emit: emit}
	for _, c := range text {
		switch {
		case s.stopped:
			return
		case r.Clean && isNoise(c):
		case r.SplitChinese && isChinese(c):
			s.flush()
			s.decompose(c)
			s.flush()
		default:
			s.decompose(c)
		}
	}
	s.flush()
}

// splitter gathers characters into words.
type splitter struct {
	lowercase, strip bool
	maxRunes         int
	emit             func(word []byte, tooLong bool) bool

	word, decomposed []byte
	runes            int
	stopped          bool
}

func (s *splitter) decompose(c rune) {
	if !s.strip || c < utf8.RuneSelf {
		s.add(c)
		return
	}
	s.decomposed = norm.NFD.AppendString(s.decomposed[:0], string(c))
	for _, part := range string(s.decomposed) {
		if !unicode.Is(unicode.Mn, part) {
			s.add(part)
		}
	}
}

func (s *splitter) add(c rune) {
	switch {
	case unicode.IsSpace(c):
		s.flush()
	case isPunctuation(c):
		s.flush()
		s.extend(c)
		s.flush()
	case !s.lowercase:
		s.extend(c)
	case c == 'İ': // The only letter whose lower case is two characters.
		s.extend('i')
		s.extend('\u0307')
	default:
		s.extend(unicode.ToLower(c))
	}
}

func (s *splitter) extend(c rune) {
	s.runes++
	if s.runes <= s.maxRunes {
		s.word = utf8.AppendRune(s.word, c)
	}
}

func (s *splitter) flush() {
	if s.runes > 0 && !s.stopped {
		s.stopped = !s.emit(s.word, s.runes > s.maxRunes)
	}
	s.word, s.runes = s.word[:0], 0
}

// isNoise also covers bytes that are not UTF-8, which range over as RuneError.
func isNoise(c rune) bool {
	if c < utf8.RuneSelf {
		return unicode.IsControl(c) && c != '\t' && c != '\n' && c != '\r'
	}
	return c == utf8.RuneError || unicode.In(c, unicode.Cc, unicode.Cf, unicode.Co)
}

// isPunctuation counts ASCII's symbols, such as $ and +, as BERT does.
func isPunctuation(c rune) bool {
	return unicode.IsPunct(c) || (c < utf8.RuneSelf && unicode.IsSymbol(c))
}

// isChinese covers the ideographs that tokenizers makes words of their own.
func isChinese(c rune) bool {
	within := func(low, high rune) bool { return low <= c && c <= high }
	return c >= 0x3400 && (within(0x3400, 0x4DBF) || within(0x4E00, 0x9FFF) || within(0xF900, 0xFAFF) ||
		within(0x20000, 0x2A6DF) || within(0x2A700, 0x2B81F) || within(0x2B920, 0x2CEAF) || within(0x2F800, 0x2FA1F))
}
