package words

import "strings"

// shortestHash is as short as git cuts one.
const shortestHash = 7

func isHex(token string) bool {
	return len(token) >= shortestHash && strings.Trim(token, "0123456789abcdef") == ""
}

// isHash leaves out numbers, of which a prefix means nothing.
func isHash(token string) bool {
	return isHex(token) && strings.ContainsAny(token, "abcdef") && !stemmable(token)
}

// sameHash returns the terms of which a token is the start, and those that are a start of it.
func (l *Lexicon) sameHash(token string) (terms []Term) {
	if !isHex(token) {
		return nil
	}
	for i := range l.hashes.Len() {
		if name := l.terms.Name(*l.hashes.At(i)); len(name) > len(token) && strings.HasPrefix(name, token) {
			terms = append(terms, *l.hashes.At(i))
		}
	}
	for size := shortestHash; size < len(token) && isHash(token); size++ {
		terms = append(terms, l.Find(token[:size]))
	}
	return terms
}
