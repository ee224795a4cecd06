package drift

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// What it costs to take one name or path for another. The cheapest wins.
const (
	costStep     = 1 // for each step that only one of two paths has
	costSpelling = 1 // the same words in another case or with other separators
	costTypo     = 3 // for each edit
	costWord     = 4 // for each word that only one of two names has
	far          = 1 << 20
)

// Nearest returns the real path that a missing one probably meant, or "" if
// none is near.
func (s *Survey) Nearest(path string) string {
	if len(path) > maxDepth*maxNameBytes {
		return ""
	}
	wantParents, wantName := splitPath(path)
	wantLetters := letters(path)
	best, bestCost, bestEvents := "", far, 0
	s.root.walk("", func(candidate string, p *place) {
		parents, name := splitPath(candidate)
		if len(parents) == 0 || strings.HasSuffix(candidate, items) || name == anyKey || strings.HasPrefix(path+".", candidate+".") {
			return
		}
		cost := nameCost(wantName, name) + costStep*unshared(wantParents, parents)
		if len(wantParents) > 0 && wantParents[0] != parents[0] && len(words(wantName)) != len(words(name)) {
			cost = far // Another name in another part of the event is too long a shot.
		}
		if letters(candidate) == wantLetters {
			cost = min(cost, costSpelling)
		}
		if cost < far && cmp.Or(cmp.Compare(cost, bestCost), cmp.Compare(bestEvents, p.events), cmp.Compare(candidate, best)) < 0 {
			best, bestCost, bestEvents = candidate, cost, p.events
		}
	})
	return best
}

// Respelt is Nearest for an alarm. It takes a path in the same part of the event whose name has moved
// or is spelt another way, and not one with other words, as coupon_count is beside coupon.
func (s *Survey) Respelt(path string) string {
	near := s.Nearest(path)
	if near == "" {
		return ""
	}
	parents, name := splitPath(path)
	nearParents, nearName := splitPath(near)
	if len(parents) > 0 && parents[0] == nearParents[0] && (letters(path) == letters(near) || ParseType(name).Becomes(ParseType(nearName)) == Respelt) {
		return near
	}
	return ""
}

// NearestName returns the one of names that name probably meant, or "" if none
// is near. It suits event types, plugins and queries.
func NearestName(name string, names []string) string {
	best, bestCost := "", far
	for _, candidate := range names {
		cost := nameCost(name, candidate)
		if candidate != name && cost < far && cmp.Or(cmp.Compare(cost, bestCost), cmp.Compare(candidate, best)) < 0 {
			best, bestCost = candidate, cost
		}
	}
	return best
}

func splitPath(path string) (parents []string, name string) {
	all := steps(strings.TrimRight(path, items))
	return all[:len(all)-1], all[len(all)-1]
}

// unshared counts the elements that are in only one of a and b.
func unshared(a, b []string) int {
	shared := 0
	for _, element := range a {
		if slices.Contains(b, element) {
			shared++
		}
	}
	return len(a) + len(b) - 2*min(shared, len(b))
}

func nameCost(a, b string) int {
	if a == b {
		return 0
	}
	if len(a) > maxNameBytes || len(b) > maxNameBytes {
		return far
	}
	x, y := []rune(letters(a)), []rune(letters(b))
	if len(x) == 0 || len(y) == 0 {
		return far
	}
	cost := wordCost(words(a), words(b))
	// Short names are all a few edits apart, so they are allowed fewer.
	allowed := min((min(len(x), len(y))+2)/5, 3)
	if max(len(x)-len(y), len(y)-len(x)) <= allowed {
		if n := edits(x, y); n <= allowed {
			cost = min(cost, costSpelling+costTypo*n)
		}
	}
	return cost
}

// wordCost prices a name that is another with words added. The last word says
// what a thing is, so node_id is nearer to id than to node.
func wordCost(a, b []string) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest := a
	for _, word := range b {
		if len(rest) > 0 && rest[0] == word {
			rest = rest[1:]
		}
	}
	if len(rest) > 0 {
		return far
	}
	cost := costSpelling + costWord*(len(b)-len(a))
	if a[len(a)-1] != b[len(b)-1] {
		cost += costWord
	}
	return cost
}

// words splits a name at separators and at changes of case, in lower case.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func letters(name string) string { return strings.Join(words(name), "") }

// edits counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func edits(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j+1], row[j], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
