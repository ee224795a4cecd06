package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// judge says whether a word is a secret in this place, and from which of its bytes.
func (s *sentence) judge(word string, at int) (from int, isSecret bool) {
	if s.topic != anyKey {
		if s.paired && s.isPassword(s.previous, word) {
			return 0, true
		}
		if cut := strings.IndexAny(word, "/:"); cut > 0 && s.topic != password && (s.linked || lookOf(word[cut+1:]) == cryptic) &&
			!strings.Contains(word[cut+1:], "/") && !looksRandom(word) && s.isPassword(word[:cut], word[cut+1:]) {
			return cut + 1, true
		}
	}
	l := lookOf(word)
	if s.text[s.wordEnd:at] == ":" && s.text[s.wordEnd-1] < utf8.RuneSelf && (s.topic != password || s.isEveryday()) {
		return 0, l == cryptic && s.topic != login // Otherwise an entity id.
	}
	// Punctuation makes a key only where a sentence says so. Elsewhere it is code.
	if s.topic != password && s.topic != login && l == cryptic && !looksRandom(word) && (!s.isTold() || strings.Contains(s.text[s.wordEnd:at], "=")) {
		return 0, false
	}
	switch s.topic {
	case password:
		return 0, s.followsPassword(word, l, at)
	case credential:
		return 0, l == cryptic && (s.linked || s.others <= maxGapWords/2) || l == hashed && (s.isTold() || s.isBeside()) ||
			s.isTold() && s.isBeside() && l >= weak && len(word) >= leastKeyBytes*3/4 && !isPhrase(word) && !strings.Contains(s.text[s.wordEnd:at], "=")
	case anyKey:
		return 0, l == cryptic && len(word) >= leastKeyBytes && (s.linked || s.isBeside()) ||
			l == hashed && s.isTold() && len(word) >= 2*leastKeyBytes && !strings.Contains(word, "-")
	}
	// After a login, only a password's punctuation tells it from a name or an id.
	return 0, l == cryptic && s.others > 0 && !strings.Contains(word, "=") && strings.ContainsAny(word, passwordSigns) && hasBothCases(word)
}

// isTold reports whether the sentence says that the next word is the secret.
func (s *sentence) isTold() bool { return s.linked && !s.aside }

// isBeside reports whether nothing but links has come since the telling word.
func (s *sentence) isBeside() bool { return s.others == 0 && !s.aside }

// isEveryday reports whether the telling word mostly means something else.
func (s *sentence) isEveryday() bool {
	return slices.Contains([]string{"pass", "pwd", "pin", "clave"}, s.folded[s.wordStart:s.wordEnd])
}

// followsPassword asks less of a word the more plainly the sentence points at it.
func (s *sentence) followsPassword(word string, l look, at int) bool {
	gap, ends := s.text[s.wordEnd:at], s.endsClause(at+len(word))
	// A word in ASCII stands out in another script.
	standsOut := s.isBeside() && s.text[s.wordEnd-1] >= utf8.RuneSelf
	switch {
	case s.text[s.wordStart:s.wordEnd] == "PASS", s.isEveryday() && (!s.isBeside() && !s.isTold() || strings.HasPrefix(gap, " to ")):
		return false
	case l == cryptic, l >= weak && s.isTold():
		return true
	case l == mixed:
		return s.linked || s.isBeside() && !s.isEveryday()
	case l == weak:
		return standsOut || s.isBeside() && !s.isEveryday() && ends && !strings.ContainsAny(word, "_-")
	case l == number:
		return (s.isTold() || standsOut) && ends
	case standsOut && strings.ContainsAny(gap, ":："):
		return ends && (isPlainValue(word) || isJoinedPhrase(word))
	}
	return s.isTold() && s.isBeside() && !s.isEveryday() && !strings.ContainsAny(gap, ":=") && isJoinedPhrase(word)
}

// isJoinedPhrase reports whether a word is like Wint3r.Sun.2026 or horse-battery-staple-42,
// which in code would be a name.
func isJoinedPhrase(word string) bool {
	const leastHyphens = 3
	if word == "" || !isLetter(word[0]) || run(word, isDotted) < len(word) {
		return false
	}
	ending := word[strings.LastIndexByte(word, '.')+1:]
	return strings.Count(word, "-") >= leastHyphens || ending != word && run(ending, isLower) < len(ending) && has(word, isDigit) && hasBothCases(word)
}

// isPassword judges the second of a pair.
func (s *sentence) isPassword(user, word string) bool {
	l, introduced := lookOf(word), s.paired && s.introduced || !s.paired && s.linked
	if isEmail(user) || user == "admin" || user == "root" {
		return l != ordinary || introduced && isPlainValue(word) && (isEmail(user) || word == user)
	}
	return l == cryptic && (s.paired || !looksRandom(word)) || (l == mixed || l == weak && s.paired) && introduced
}

// isPlainValue reports whether a word of letters could be a password, if all else says so.
func isPlainValue(word string) bool {
	const leastBytes = 4
	return len(word) >= leastBytes && run(word, isLetter) == len(word) && !isPlaceholder(word) && !isTypeName(word) && secrecyOf(word) == plain
}

// endsClause tells "the PIN is 4821." from "the password is 1024 bytes long".
func (s *sentence) endsClause(at int) bool {
	rest := strings.TrimLeft(ahead(s.folded, at), " ")
	if rest == "" || !isLetter(rest[0]) {
		return !strings.HasPrefix(rest, "-")
	}
	word := rest[:run(rest, isLetter)]
	return s.roleOf(word) != 0 || word == "and" || word == "but"
}
