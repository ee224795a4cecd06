package postings

import (
	"math"
	"math/bits"
)

// BM25's parameters. In short texts a repeated word says little and a longer
// text mostly says more, so both are lower than the customary 1.2 and 0.75.
const (
	k1 = 0.9
	b  = 0.4
)

// Scores are fixed-point numbers. Their sums do not depend on the order of
// addition, so a pruned search gives exactly what a full one would.
const (
	scoreBits = 16
	scoreOne  = 1 << scoreBits
	// minIDF keeps a word that every document has able to rank them.
	minIDF = 0.01
)

// normOf fits a length in a byte: exactly below 128, and beyond that rounded
// down to four significant bits.
func normOf(length uint32) uint8 {
	if length < 128 {
		return uint8(length)
	}
	shift := uint32(bits.Len32(length) - 4)
	return uint8(min(128+(shift-4)*8+(length>>shift)%8, 255))
}

func lengthOf(norm uint8) uint32 {
	if norm < 128 {
		return uint32(norm)
	}
	return uint32(8+norm%8) << (4 + (norm-128)/8)
}

// scorer holds the part of BM25 that depends on a document's length.
type scorer struct {
	damping [256]uint64 // by norm
	once    [256]uint32 // saturation without repeats, by norm
	// maxNorm is the last for which those are set.
	maxNorm uint8
}

func (s *scorer) init(m *Moment) {
	s.maxNorm = m.maxNorm
	mean := max(float64(m.length)/float64(m.documents), 1)
	for norm := range int(m.maxNorm) + 1 {
		damping := uint64(scoreOne * k1 * (1 - b + b*float64(lengthOf(uint8(norm)))/mean))
		s.damping[norm], s.once[norm] = damping, uint32(scoreOne*scoreOne/(scoreOne+damping))
	}
}

// saturation never falls as repeats rise, nor rises with norm.
func (s *scorer) saturation(repeats uint64, norm uint8) uint64 {
	if repeats == 0 {
		return uint64(s.once[norm])
	}
	return (repeats + 1) << (2 * scoreBits) / ((repeats+1)<<scoreBits + s.damping[norm])
}

// score is what one posting adds to its document, and is at least 1.
func (s *scorer) score(weight, repeats uint64, norm uint8) uint32 {
	return scoreOf(weight, s.saturation(repeats, norm))
}

func scoreOf(weight, saturation uint64) uint32 { return uint32(weight*saturation>>scoreBits) + 1 }

// bound is the highest score of any posting under p.
func (s *scorer) bound(weight uint64, p peak) uint32 {
	var best uint64
	for class, repeats := range [...]uint8{0, 1, p.repeats} {
		best = max(best, s.saturation(uint64(min(repeats, p.repeats)), min(^p.shortness[class], s.maxNorm)))
	}
	return scoreOf(weight, best)
}

// Usual is what a term scores in a document of average length that has it once, if count
// documents hold it. A term that none holds counts as the rarest.
func (m *Moment) Usual(count uint32) float64 {
	return float64(m.weight(max(count, 1))) / (scoreOne * (k1 + 1))
}

// weight is the most that a term can score if count documents hold it.
func (m *Moment) weight(count uint32) uint64 {
	idf := math.Log((float64(m.documents) + 1) / (float64(count) + 0.5))
	return uint64(scoreOne * (k1 + 1) * max(idf, minIDF))
}
