package redact

import (
	"strings"
	"unicode/utf8"
)

// How far a value may stand from its telling word.
const maxGapWords, maxGapBytes = 8, 160

// dropTold removes the values that a sentence says are secret.
func dropTold(text string) string {
	folded, v := fold(text), vocabulary()
	return dropFound(text, func(i int) (start, end int) {
		if text[i] == '@' {
			return afterEmail(text, i)
		}
		t, wordEnd := v.tellingAt(folded, i)
		if t == 0 {
			return 0, 0
		}
		s := sentence{lexicon: v, text: text, folded: folded, topic: t, wordStart: i, wordEnd: wordEnd}
		if s.isDiverted() {
			return 0, 0
		}
		if start, end = s.valueAfter(); end > start {
			return start, end
		}
		return s.valueBefore()
	})
}

// sentence reads on from a telling word.
type sentence struct {
	*lexicon
	text, folded       string
	topic              topic
	wordStart, wordEnd int

	// linked means that the last thing read was a link, such as "is" or a colon.
	linked bool
	// paired means that it was the slash after a user's name.
	paired bool
	// aside means that the words read are not just about the secret: "password field is".
	aside bool
	// others counts the words read that are no links, and previous is the last.
	others   int
	previous string
	// introduced means that a link came just before that word, as in "login is ada".
	introduced bool
}

// isDiverted reports whether what comes before makes it a variable, a part of an
// entity id, a "public key" or the like.
func (s *sentence) isDiverted() bool {
	before := s.folded[max(0, s.wordStart-maxNameBytes):s.wordStart]
	if strings.HasSuffix(before, "$") || strings.HasPrefix(s.text[s.wordEnd:], ":") && strings.HasSuffix(strings.TrimRightFunc(before, continuesName), ":") {
		return true
	} else if s.topic == password || s.topic == login {
		return false
	}
	before = strings.TrimRight(before, " _")
	word := before[strings.LastIndexAny(before, " \n\t(_\"")+1:]
	return word != "test" && s.roleOf(word) == diverts
}

func (s *sentence) valueAfter() (start, end int) {
	if s.topic == anyKey && s.wordEnd < len(s.text) && isQuote(s.text[s.wordEnd]) {
		return 0, 0 // The name of a member.
	}
	for at := s.wordEnd; s.others <= maxGapWords; {
		var goesOn bool
		if at, goesOn = s.skipPunctuation(at); !goesOn {
			return 0, 0
		}
		if start, end = s.quotedPassword(at); end > start {
			return start, end
		}
		word := s.wordAt(at)
		if from, isSecret := s.judge(word, at); isSecret {
			if len(word) > lookAheadBytes/2 {
				return at + from, at + valueLength(s.text, at, len(s.text))
			}
			return at + from, at + len(word)
		}
		if word == "" || strings.HasPrefix(s.text[at:], Mark) || !s.pass(s.folded[at:at+len(word)]) {
			return 0, 0
		}
		at += len(word)
	}
	return 0, 0
}

// skipPunctuation moves to the next word, unless the sentence ends first.
func (s *sentence) skipPunctuation(at int) (next int, goesOn bool) {
	for at < min(len(s.text), s.wordEnd+maxGapBytes) {
		r, size := utf8.DecodeRuneInString(s.text[at:])
		standsAlone := at+size == len(s.text) || s.text[at+size] <= ' '
		switch {
		case (r == ')' || r == '）') && s.others > 0:
			s.aside = false // It was in brackets.
		case r == '\n' && (!s.linked || opensMember(s.text[at+1:])), strings.ContainsRune("。；！？;)]}{<", r), strings.ContainsRune(".!?", r) && (standsAlone || at == s.wordEnd):
			return at, false
		case r == '/' && (standsAlone || at == s.wordEnd), r == '／', r == '|' && s.topic == login:
			s.paired, s.linked = s.others > 0, false
		case strings.ContainsRune(":=：＝→—–|", r), (r == '-' || r == '>') && (standsAlone || s.text[at+1] == '>'):
			s.linked = true
		case r == ',' || r == '，' || r == '、':
			s.aside, s.linked, s.paired = true, false, false
		case r == '*' && (standsAlone || s.text[at+1] == '*' || s.text[at-1] == '*'), r == '(' && at > s.wordEnd:
		case r > ' ' && wordLength(s.text[at:at+size]) > 0:
			return at, true
		}
		at += size
	}
	return at, false
}

// opensMember reports whether a line begins with a name and a colon or a sign.
func opensMember(line string) bool {
	line = strings.TrimLeft(ahead(line, 0), " \t-")
	name := run(line, isDotted)
	return name > 0 && hasAnyPrefix(line[name:], ":", " =", "= ") || opensSetting(line)
}

// wordAt returns a word less the punctuation that follows it.
func (s *sentence) wordAt(at int) string {
	word := ahead(s.text, at)
	word = word[:min(wordLength(word), valueLength(s.text, at, lookAheadBytes))]
	if before, _, ok := strings.Cut(word, `\n`); ok {
		word = before
	}
	return strings.TrimSuffix(strings.TrimRight(word, `.,;:)?\`), "**")
}

// pass steps over a word that is no value, and reports whether one may yet follow.
func (s *sentence) pass(word string) bool {
	switch r := s.roleOf(word); {
	case r == diverts && (s.others == 0 || !strings.HasPrefix(word, "test")):
		return false
	case r == links:
		s.linked = true
	default:
		s.aside = s.aside || s.others == 0 && (r != qualifies || s.linked && len(word) < len("set"))
		s.others, s.previous, s.introduced, s.linked = s.others+1, word, s.linked, false
	}
	s.paired = false
	return true
}

// quotedPassword finds what is in quotes at i, after "the password is". It may be any words.
func (s *sentence) quotedPassword(i int) (start, end int) {
	const maxBytes = 96
	opening, _ := utf8.DecodeLastRuneInString(s.text[:i])
	closing, isQuoted := map[rune]rune{'"': '"', '\'': '\'', '“': '”', '„': '“', '‘': '’', '«': '»', '「': '」', '『': '』'}[opening]
	gap := s.text[s.wordEnd:i]
	if s.topic != password || !isQuoted || !s.linked || s.aside || s.wordEnd-s.wordStart <= len("pass") ||
		strings.ContainsAny(gap[:len(gap)-utf8.RuneLen(opening)], "\"'`=:\n") {
		return 0, 0
	}
	value, _, isClosed := strings.Cut(s.text[i:min(len(s.text), i+maxBytes)], string(closing))
	if !isClosed || strings.Contains(value, "\n") || isPlaceholder(value) {
		return 0, 0
	}
	return i, i + len(value)
}

// valueBefore finds the value of "use … as the password".
func (s *sentence) valueBefore() (start, end int) {
	const mostWordsBetween = 3
	if s.topic < credential || s.wordEnd-s.wordStart <= len("pass") || !s.endsClause(s.wordEnd) {
		return 0, 0
	}
	from := max(0, s.wordStart-maxGapBytes)
	before := s.text[from:s.wordStart]
	for range mostWordsBetween + 1 {
		before = before[:max(0, strings.LastIndexByte(strings.TrimSuffix(before, " "), ' '))]
		switch word, _, _ := strings.Cut(s.folded[from+len(before)+1:max(s.wordStart, from+len(before)+1)], " "); word {
		case "is", "as", "ist", "als", "es", "como", "est", "comme", "é", "è", "come", "как":
			before = strings.TrimRight(before, "\"'`")
			start = strings.LastIndexAny(before, " \n\t\"'`") + 1
			if l := lookOf(before[start:]); l == cryptic || l == mixed && s.topic == password {
				return from + start, from + len(before)
			}
			return 0, 0
		}
	}
	return 0, 0
}

// afterEmail finds the password of "a@b.io / password", whose '@' is at i.
func afterEmail(text string, i int) (start, end int) {
	start = i + 1 + run(ahead(text, i+1), isDotted)
	if i == 0 || !isEmail(text[i-1:start]) {
		return 0, 0
	}
	least := cryptic
	switch {
	case strings.HasPrefix(text[start:], " / "):
		start, least = start+len(" / "), mixed
	case hasAnyPrefix(text[start:], ":", "/"):
		start++
	default:
		return 0, 0
	}
	word := ahead(text, start)
	word = strings.TrimRight(word[:wordLength(word)], ".,;:)")
	if l := lookOf(word); l < least || l == hashed || least == cryptic && (!strings.ContainsAny(word, passwordSigns) || strings.Contains(word, "/")) {
		return 0, 0
	}
	return start, start + len(word)
}
