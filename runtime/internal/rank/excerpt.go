package rank

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// excerptBytes is the longest text that a hit carries whole.
	excerptBytes = 1200
	// passageBytes is the span in which words count as one place.
	passageBytes = 400
	maxPassages  = excerptBytes / passageBytes
	// leadBytes is what a passage has before its first match.
	leadBytes = 100
)

// Excerpt returns a short text as it is. Of a long one it gives the places that have the
// question's words, with an ellipsis at each cut. start, unless nil, is where its meaning matched.
func (q *Question) Excerpt(text string, start *int) string {
	if len(text) <= excerptBytes {
		return text
	}
	starts := q.terms.places(text)
	switch {
	case start != nil && len(starts) < 2:
		return ExcerptAt(text, *start)
	case len(starts) == 0:
		return ExcerptAt(text, 0)
	}
	slices.Sort(starts)
	if starts[len(starts)-1]+passageBytes-starts[0] <= excerptBytes {
		return ExcerptAt(text, starts[0])
	}
	var excerpt strings.Builder
	end := 0
	for _, from := range starts {
		to := wordStart(text, from+excerptBytes/len(starts))
		from = max(wordStart(text, from), end)
		if from > end {
			excerpt.WriteString(" …")
		}
		excerpt.WriteString(text[from:max(from, to)])
		end = max(from, to)
	}
	if end < len(text) {
		excerpt.WriteString("…")
	}
	return strings.TrimSpace(excerpt.String())
}

// ExcerptAt returns the part of a long text that begins near a byte position.
func ExcerptAt(text string, start int) string {
	if len(text) <= excerptBytes {
		return text
	}
	start = wordStart(text, max(0, min(start, len(text)-excerptBytes)))
	end := wordStart(text, start+excerptBytes)
	if start+excerptBytes+wordReachBytes >= len(text) {
		end = len(text)
	}
	excerpt := strings.TrimSpace(text[start:end])
	if start > 0 {
		excerpt = "…" + excerpt
	}
	if end < len(text) {
		excerpt += "…"
	}
	return excerpt
}

const wordReachBytes = 40

// wordStart moves a position back to a space if one is near, or else to the
// start of a character.
func wordStart(text string, at int) int {
	if at <= 0 || at >= len(text) {
		return max(0, min(at, len(text)))
	}
	from := max(0, at-wordReachBytes)
	if space := strings.LastIndexAny(text[from:at], " \n"); space >= 0 {
		return from + space
	}
	for !utf8.RuneStart(text[at]) && at > 0 {
		at--
	}
	return at
}

type occurrence struct{ at, term int }

// places returns where the best passages start, the best first. A word counts for more
// the less often the text has it, and each passage must bring words that the others lack.
func (t *terms) places(text string) (starts []int) {
	// A word that is all over a text marks no place in it.
	const mostOfTerm, worthwhile = 256, 0.25
	var all []occurrence
	counts := make([]int, len(t.stems))
	for at, token := range tokens(text) {
		if term := t.of(token); term >= 0 {
			counts[term]++
			if counts[term] <= mostOfTerm {
				all = append(all, occurrence{at, term})
			}
		}
	}
	var shown termSet
	for first := 0.0; len(starts) < maxPassages; {
		start, covered, score := bestPassage(all, counts, shown)
		first = max(first, score)
		if score == 0 || score < worthwhile*first {
			break
		}
		starts, shown = append(starts, max(0, start-leadBytes)), shown|covered
	}
	return starts
}

func bestPassage(all []occurrence, counts []int, shown termSet) (start int, covered termSet, best float64) {
	for i, first := range all {
		has, score := shown, 0.0
		for _, o := range all[i:] {
			if o.at >= first.at+passageBytes-leadBytes-wordReachBytes || shown>>first.term&1 != 0 {
				break
			}
			if has>>o.term&1 == 0 {
				has, score = has|1<<o.term, score+1/float64(counts[o.term])
			}
		}
		if score > best {
			start, covered, best = first.at, has, score
		}
	}
	return start, covered, best
}
