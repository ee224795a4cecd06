package space

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/sdk/kernel"
)

const (
	// The coarse pass hands on minCandidates rows, and more for each hit wanted
	// and as the space grows.
	minCandidates    = 3072
	candidatesPerHit = 16
	rowsPerCandidate = 128
	// They are scored in order, to depthFactor times the depth of the deepest
	// hit and at least to minDepth. So a crowded neighbourhood gets more work.
	minDepth, depthFactor = 1024, 5
)

// Request is a search.
type Request struct {
	Probe Probe
	Limit int
	// Hits are at most MaxOffset and in Allow. Allowed is the same set for
	// counting and listing, or nil if it holds everything.
	MaxOffset uint64
	Allow     kernel.Set
	Allowed   *roaring64.Bitmap
	// Exact scores every vector, however many there are.
	Exact bool
}

// Search returns the nearest offsets, each with its best row. Among equal
// scores the newest comes first.
func (s *Space) Search(r Request) []Hit {
	allowed := uint64(s.Rows())
	if r.Allowed != nil {
		allowed = min(allowed, r.Allowed.GetCardinality())
	}
	candidates := minCandidates + candidatesPerHit*r.Limit + int(allowed/rowsPerCandidate)
	best := newRanking(s, r.Probe, r.Limit)
	switch {
	case r.Allowed != nil && allowed < uint64(min(exactRows, s.Rows()/4)):
		for offsets := r.Allowed.Iterator(); offsets.HasNext(); {
			if offset := offsets.Next(); offset <= r.MaxOffset {
				best.addOffset(offset)
			}
		}
	case r.Exact || len(s.sketches) == 0 || candidates > int(s.Rows()/2):
		s.scan(best, r)
	default:
		return s.searchCoarsely(r, candidates)
	}
	return best.hits()
}

func (s *Space) scan(best *ranking, r Request) {
	for row := range s.Rows() {
		if offset := s.Offset(row); offset != 0 && offset <= r.MaxOffset && r.Allow.Contains(offset) {
			best.add(row)
		}
	}
}

// searchCoarsely scores only the rows whose sketches are nearest. It asks for
// more when they run out because a few long texts fill them with their chunks.
func (s *Space) searchCoarsely(r Request, candidates int) []Hit {
	k := s.sketches[len(s.sketches)-1]
	signs, mask := k.probe(r.Probe)
	filter := kernel.Filter{Keys: s.offsets, MaxKey: r.MaxOffset, Allow: r.Allow}
	for count := candidates; count <= kernel.MaxTop; count *= 4 {
		rows := kernel.HammingTop(make([]uint32, count), signs, mask, k.signs.Prefix(s.Rows()), filter)
		rough, depth := newRanking(s, r.Probe, r.Limit), minDepth
		for ; rough.count < min(depth, len(rows)); depth = depthFactor * rough.depth() {
			rough.score(rows[rough.count:min(depth, len(rows))])
		}
		if depth > count && len(rows) == count && !s.spans(rows, candidates/4) {
			continue
		}
		// A hit's best chunk need not have been a candidate.
		best := newRanking(s, r.Probe, r.Limit)
		for _, hit := range rough.hits() {
			best.addOffset(hit.Offset)
		}
		return best.hits()
	}
	best := newRanking(s, r.Probe, r.Limit)
	s.scan(best, r)
	return best.hits()
}

// spans reports whether the rows count under at least so many offsets.
func (s *Space) spans(rows []uint32, offsets int) bool {
	seen := make(map[uint64]struct{}, offsets)
	for _, row := range rows {
		seen[s.Offset(row)] = struct{}{}
		if len(seen) == offsets {
			return true
		}
	}
	return false
}
