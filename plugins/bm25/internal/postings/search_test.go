package postings

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// corpus is an index beside the plain counts that it was made from.
type corpus struct {
	index   Index
	counts  []map[uint32]int
	lengths []uint32
}

func (c *corpus) grow(r *rand.Rand, terms *rand.Zipf, documents int) {
	for range documents {
		counts, length := map[uint32]int{}, r.IntN(12)
		if r.IntN(500) == 0 {
			length = r.IntN(3000)
		}
		for range length {
			term := uint32(terms.Uint64())
			counts[term]++
			c.index.Add([]uint32{term})
		}
		c.index.Close(uint32(length))
		c.counts, c.lengths = append(c.counts, counts), append(c.lengths, uint32(length))
	}
}

// scan scores every document.
func (c *corpus) scan(terms []uint32, allowed func(uint32) bool) (hits []Hit) {
	var s scorer
	s.init(&c.index)
	for document, counts := range c.counts {
		var sum uint32
		for _, term := range terms {
			if count := counts[term]; count > 0 {
				sum += s.score(c.index.weight(c.index.Count(term)), uint64(min(count-1, maxRepeats)), normOf(c.lengths[document]))
			}
		}
		if sum > 0 && allowed(uint32(document)) {
			hits = append(hits, Hit{uint32(document), float64(sum) / scoreOne})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Document, a.Document)) })
	return hits
}

func TestPrunedSearchEqualsAFullScan(t *testing.T) {
	var searcher Searcher
	for seed, vocabulary := range []uint64{3, 40, 3000} {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		zipf := rand.NewZipf(r, 1.1, 2, vocabulary)
		c := corpus{index: Index{FirstSigned: uint32(seed)}}
		for _, documents := range []int{1, 127, 1, 900, 20_000} {
			c.grow(r, zipf, documents)
			for range 50 {
				var terms []uint32
				for range 1 + r.IntN(1+r.IntN(3*fewTerms)) {
					if term := uint32(zipf.Uint64()); c.index.Count(term) > 0 && !slices.Contains(terms, term) {
						terms = append(terms, term)
					}
				}
				every := []uint32{1, 1, 2, 97}[r.IntN(4)]
				allowed := func(document uint32) bool { return document%every == 0 }
				all := c.scan(terms, allowed)
				for _, limit := range []int{1, 10, 300} {
					got, want := searcher.Search(&c.index, terms, limit, allowed), all[:min(limit, len(all))]
					if !slices.Equal(got, want) {
						t.Fatalf("seed %d, %d documents, terms %v, limit %d:\ngot  %v\nwant %v", seed, len(c.counts), terms, limit, got, want)
					}
				}
			}
		}
	}
}

func TestScoresFollowTheFormula(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 0))
	var c corpus
	c.grow(r, rand.NewZipf(r, 1.1, 2, 50), 2000)
	const term = 5
	var holders, total float64
	for document, counts := range c.counts {
		holders += float64(min(counts[term], 1))
		total += float64(c.lengths[document])
	}
	hits := new(Searcher).Search(&c.index, []uint32{term}, 2000, func(uint32) bool { return true })
	if len(hits) != int(holders) {
		t.Fatalf("%d hits, but %v documents hold the term", len(hits), holders)
	}
	idf := math.Log(1 + (2000-holders+0.5)/(holders+0.5))
	for _, hit := range hits {
		count, length := float64(c.counts[hit.Document][term]), float64(c.lengths[hit.Document])
		want, tolerance := idf*count*(k1+1)/(count+k1*(1-b+b*length/(total/2000))), 0.001
		if length >= 128 {
			tolerance = 0.1
		}
		if math.Abs(hit.Score/want-1) > tolerance {
			t.Errorf("document %d scores %v, want %v", hit.Document, hit.Score, want)
		}
	}
}
