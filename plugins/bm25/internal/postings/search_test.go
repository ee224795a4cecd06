package postings

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/sdk/abi"
	"github.com/memrt/memrt/sdk/kernel"
)

// corpus is an index beside the plain counts that it was made from. A document's offset is its place from 1.
type corpus struct {
	index   Index
	open    *Builder
	names   packed.Names
	counts  []map[uint32]int
	lengths []uint32
}

func newCorpus(terms uint64) *corpus {
	c := new(corpus)
	for term := range int(terms) + 1 {
		c.names.Add(strconv.Itoa(term))
	}
	c.open = NewBuilder(&c.names)
	return c
}

func (c *corpus) seal(t *testing.T) {
	part, err := Read(new(abi.NewReader(c.open.AppendTo(nil))))
	if err != nil {
		t.Fatal(err)
	}
	c.index.ReplaceLast(part)
	c.open = NewBuilder(&c.names)
}

func (c *corpus) grow(t *testing.T, r *rand.Rand, terms *rand.Zipf, documents int) {
	for range documents {
		counts, length, offset := map[uint32]int{}, r.IntN(12), uint64(len(c.counts)+1)
		if r.IntN(500) == 0 {
			length = r.IntN(3000)
		}
		if !c.open.HasRoom(offset) {
			c.seal(t)
		}
		if c.open.Len() == 0 {
			c.index.Append(&c.open.Part)
		}
		for range length {
			term := uint32(terms.Uint64()) + 1
			counts[term]++
			c.open.Add([]uint32{term})
		}
		c.open.Close(offset, uint32(length))
		c.counts, c.lengths = append(c.counts, counts), append(c.lengths, uint32(length))
	}
}

// scan scores each of the first documents, and returns the terms with their counts there.
func (c *corpus) scan(numbers []uint32, documents int, allow multiples) (terms []Term, hits []kernel.Scored) {
	m, sums := Moment{documents: uint32(documents), maxNorm: math.MaxUint8}, make([]uint64, documents)
	for _, length := range c.lengths[:documents] {
		m.length += uint64(length)
	}
	m.setDamping()
	for _, term := range numbers {
		var holders []int
		for document, counts := range c.counts[:documents] {
			if counts[term] > 0 {
				holders = append(holders, document)
			}
		}
		weight := m.weight(uint32(len(holders)))
		for _, document := range holders {
			frequency := uint64(min(c.counts[document][term], 256)) * ScoreOne
			sums[document] += uint64(weight)*(frequency*ScoreOne/(frequency+m.damping[normOf(c.lengths[document])]))/ScoreOne + 1
		}
		terms = append(terms, Term{c.names.Name(term), uint32(len(holders))})
	}
	for document, sum := range sums {
		if offset := uint64(document + 1); sum > 0 && allow.Contains(offset) {
			hits = append(hits, kernel.Scored{Key: offset, Score: sum})
		}
	}
	slices.SortFunc(hits, func(a, b kernel.Scored) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Key, a.Key)) })
	return terms, hits
}

type multiples uint64

func (m multiples) Contains(offset uint64) bool { return offset%uint64(m) == 0 }
func (m multiples) Bytes() []byte               { panic("only the sandbox needs them") }

func (c *corpus) compare(t *testing.T, r *rand.Rand, zipf *rand.Zipf) {
	var numbers []uint32
	for range 1 + r.IntN(1+r.IntN(3*fewTerms)) {
		if term := uint32(zipf.Uint64()) + 1; !slices.Contains(numbers, term) {
			numbers = append(numbers, term)
		}
	}
	documents, allow := min(len(c.counts), 1+r.IntN(2*len(c.counts))), []multiples{1, 1, 2, 97}[r.IntN(4)]
	terms, all := c.scan(numbers, documents, allow)
	var m Moment
	m.Set(&c.index, uint64(documents))
	for _, term := range terms {
		if got := m.Count(term.Name); got != term.Count {
			t.Fatalf("%d of %d documents: %d hold %+v", documents, len(c.counts), got, term)
		}
	}
	for _, limit := range []int{1, 10, 300} {
		if got, want := m.Search(terms, limit, allow), all[:min(limit, len(all))]; !slices.Equal(got, want) {
			t.Fatalf("%d of %d documents, terms %v, limit %d:\ngot  %v\nwant %v", documents, len(c.counts), terms, limit, got, want)
		}
	}
}

func TestSearchEqualsAScanOfTheDocuments(t *testing.T) {
	for seed, vocabulary := range []uint64{3, 40, 3000} {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		zipf, c := rand.NewZipf(r, 1.1, 2, vocabulary), newCorpus(vocabulary)
		for _, documents := range []int{1, 127, 1, 900, 10_000, 300} {
			c.grow(t, r, zipf, documents)
			if r.IntN(3) > 0 {
				c.seal(t)
			}
			for range 40 {
				c.compare(t, r, zipf)
			}
		}
	}
}

func TestAPartHoldsItsMostDocuments(t *testing.T) {
	r, c := rand.New(rand.NewPCG(4, 0)), newCorpus(5)
	zipf := rand.NewZipf(r, 1.1, 2, 5)
	c.grow(t, r, zipf, kernel.MaxPartDocuments+200)
	for range 6 {
		c.compare(t, r, zipf)
	}
}

func TestScoresFollowTheFormula(t *testing.T) {
	r, c := rand.New(rand.NewPCG(7, 0)), newCorpus(50)
	c.grow(t, r, rand.NewZipf(r, 1.1, 2, 50), 2000)
	const term = 5
	var holders, total float64
	for document, counts := range c.counts {
		holders += float64(min(counts[term], 1))
		total += float64(c.lengths[document])
	}
	var m Moment
	m.Set(&c.index, 2000)
	hits := m.Search([]Term{{c.names.Name(term), uint32(holders)}}, 2000, multiples(1))
	if len(hits) != int(holders) {
		t.Fatalf("%d hits, but %v documents hold the term", len(hits), holders)
	}
	idf := math.Log(1 + (2000-holders+0.5)/(holders+0.5))
	for _, hit := range hits {
		count, length := float64(c.counts[hit.Key-1][term]), float64(c.lengths[hit.Key-1])
		want, tolerance := idf*count*(k1+1)/(count+k1*(1-b+b*length/(total/2000))), 0.001
		if length >= 128 {
			tolerance = 0.1
		}
		if math.Abs(float64(hit.Score)/ScoreOne/want-1) > tolerance {
			t.Errorf("document %d scores %v, want %v", hit.Key, float64(hit.Score)/ScoreOne, want)
		}
	}
}
