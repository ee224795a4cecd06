package space

import (
	"math"
	"slices"

	"github.com/memrt/memrt/sdk/kernel"
)

// batchRows are scored in one call of the kernel.
const batchRows = 512

// Hit is an offset, and the best of the vectors under it.
type Hit struct {
	Offset uint64  `json:"offset"`
	Score  float64 `json:"score" doc:"The cosine, from -1 to 1."`
	Start  uint32  `json:"start,omitempty" doc:"Where the best chunk begins in the recall text, in bytes."`
}

// ranking scores rows and keeps the best offsets. Its memory does not grow with
// the rows, because each page that a query writes is a copy.
type ranking struct {
	space    *Space
	probe    Probe
	limit    int
	waiting  []uint32
	products []int32
	kept     []scored
	seen     map[uint64]struct{}
	// floor is the score of the last hit, once there are limit of them.
	floor int32
	// count is how many rows have been scored.
	count int
}

type scored struct {
	offset     uint64
	millionths int32
	start      uint32
	// depth counts the rows scored up to this one.
	depth int
}

func newRanking(s *Space, p Probe, limit int) *ranking {
	return &ranking{
		space: s, probe: p, limit: limit, floor: math.MinInt32,
		waiting: make([]uint32, 0, batchRows), products: make([]int32, batchRows),
		kept: make([]scored, 0, 2*limit+16), seen: make(map[uint64]struct{}, limit),
	}
}

func (r *ranking) addOffset(offset uint64) {
	for row := range r.space.under(offset) {
		r.add(row)
	}
}

func (r *ranking) add(row uint32) {
	r.waiting = append(r.waiting, row)
	if len(r.waiting) == batchRows {
		r.score(r.waiting)
		r.waiting = r.waiting[:0]
	}
}

func (r *ranking) score(rows []uint32) {
	s := r.space
	for batch := range slices.Chunk(rows, batchRows) {
		kernel.Dot10(r.products[:len(batch)], r.probe.components, s.codes, batch)
		for i, row := range batch {
			r.count++
			if score := s.millionths(r.probe, row, r.products[i]); score >= r.floor {
				r.keep(scored{s.Offset(row), score, s.details.At(row).start, r.count})
			}
		}
	}
}

func (r *ranking) keep(row scored) {
	r.kept = append(r.kept, row)
	if len(r.kept) == cap(r.kept) {
		r.trim()
	}
}

// trim sorts, and keeps the best row of each of the best offsets.
func (r *ranking) trim() {
	slices.SortFunc(r.kept, func(a, b scored) int {
		switch {
		case a.millionths != b.millionths:
			return int(b.millionths - a.millionths)
		case a.offset > b.offset:
			return -1
		case a.offset < b.offset:
			return 1
		}
		return int(a.start) - int(b.start)
	})
	clear(r.seen)
	best := r.kept[:0]
	for _, row := range r.kept {
		r.seen[row.offset] = struct{}{}
		if len(r.seen) > len(best) {
			best = append(best, row)
		}
		if len(best) == r.limit {
			r.floor = row.millionths
			break
		}
	}
	r.kept = best
}

// depth returns that of the deepest hit, or of the last row while hits are lacking.
func (r *ranking) depth() (deepest int) {
	r.trim()
	if len(r.kept) < r.limit {
		return r.count
	}
	for _, row := range r.kept {
		deepest = max(deepest, row.depth)
	}
	return deepest
}

func (r *ranking) hits() []Hit {
	r.score(r.waiting)
	r.trim()
	hits := make([]Hit, len(r.kept))
	for i, row := range r.kept {
		hits[i] = Hit{row.offset, cosine(row.millionths), row.start}
	}
	return hits
}

// millionths turns a row's product with a probe into their cosine. More digits
// would be noise.
func (s *Space) millionths(p Probe, row uint32, product int32) int32 {
	return int32(round(1e6 * p.unit * float64(product) * float64(s.details.At(row).inverseLength)))
}

func cosine(millionths int32) float64 { return float64(millionths) / 1e6 }
