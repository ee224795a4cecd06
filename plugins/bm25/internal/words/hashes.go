package words

import "strings"

// shortestHash is as short as git cuts one.
const shortestHash = 7

func isHex(token string) bool {
	for i := range len(token) {
		if c := token[i]; c-'0' > 9 && c-'a' > 'f'-'a' {
			return false
		}
	}
	return len(token) >= shortestHash
}

// isHash leaves out numbers, of which a prefix means nothing.
func isHash(token string) bool {
	return isHex(token) && strings.ContainsAny(token, "abcdef") && !stemmable(token)
}

// sameHash returns the terms of which a token is the start, and those that are a start of it.
func (q *Query) sameHash(token string) (terms []string) {
	if !isHex(token) {
		return nil
	}
	for _, name := range q.lexicon.variants.find(token[:shortestHash], q.asOf) {
		if len(name) > len(token) && strings.HasPrefix(name, token) {
			terms = append(terms, name)
		}
	}
	for size := shortestHash; size < len(token) && isHash(token); size++ {
		terms = append(terms, q.lexicon.name(token[:size]))
	}
	return terms
}
