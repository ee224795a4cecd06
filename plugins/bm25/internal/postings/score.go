package postings

import (
	"math"
	"math/bits"

	"github.com/memrt/memrt/sdk/kernel"
)

// BM25's parameters. In short texts a repeated word says little and a longer
// text mostly says more, so both are lower than the customary 1.2 and 0.75.
const (
	k1 = 0.9
	b  = 0.4
)

const (
	// ScoreOne is a score of 1. Scores are fixed-point numbers, so their sums do not depend on the order of addition.
	ScoreOne = 1 << kernel.ScoreBits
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

// setDamping works out the part of BM25 that depends on a document's length.
func (m *Moment) setDamping() {
	mean := max(float64(m.length)/float64(max(m.documents, 1)), 1)
	for norm := range int(m.maxNorm) + 1 {
		m.damping[norm] = uint64(ScoreOne * k1 * (1 - b + b*float64(lengthOf(uint8(norm)))/mean))
	}
}

// Usual is what a term scores in a document of average length that has it once, if count
// documents hold it. A term that none holds counts as the rarest.
func (m *Moment) Usual(count uint32) float64 {
	return float64(m.weight(max(count, 1))) / (ScoreOne * (k1 + 1))
}

// weight is the most that a term can score if count documents hold it.
func (m *Moment) weight(count uint32) uint32 {
	idf := math.Log((float64(m.documents) + 1) / (float64(count) + 0.5))
	return uint32(ScoreOne * (k1 + 1) * max(idf, minIDF))
}
