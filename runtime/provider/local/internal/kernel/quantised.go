package kernel

import (
	"math"
	"slices"
)

// A quantised product works on blocks of 32 features, each scaled by itself in
// every row of weights and in every lane. AVX2 multiplies unsigned bytes by
// signed ones and adds pairs of products into 16 bits, where they saturate.
// Widening costs as much as multiplying, so the sums stay in 16 bits through a
// block, as two halves: features 0, 1, 4, 5… and features 2, 3, 6, 7…
//
// The scales make that exact. An input is stored plus inputZero, and the sum of
// a pair of weights is within ±128, so no pair saturates. A half's sum may wrap
// on its way, but it ends within the product of the two halves' lengths, which
// fits.
const (
	blockFeatures = 32
	blockSteps    = blockFeatures / 4
	tileRows      = 6
	inputZero     = 128
	largestByte   = 127
	// Rounding 16 numbers adds at most 2 to their length, and 172 × 190 < 2¹⁵.
	weightLength, inputLength = 170, 188
	// outliers is how many features stay in float32. A few of a transformer's are
	// dozens of times as large as the rest, and would leave those no precision.
	outliers = 8
)

// Quantised is a matrix and a bias, with nearly all of the matrix in 8 bits.
type Quantised struct {
	depth    int
	outliers [outliers]int
	// There is a head for each tile of rows, and a block for each 32 of its features.
	heads  []tileHead
	blocks []weightBlock
}

type tileHead struct {
	bias    [tileRows]float32
	weights [outliers][tileRows]float32
}

//nolint:unused // The assembly writes and reads the fields.
type weightBlock struct {
	// start takes away what inputZero adds to each half.
	start  [tileRows][2]int16
	values [blockSteps][tileRows][4]int8
	scales [tileRows]float32
}

//nolint:unused // The assembly writes and reads the fields.
type inputBlock struct {
	values [blockSteps][NarrowLanes][4]uint8
	scales [NarrowLanes]float32
}

// Scratch is the memory that a quantised product works in. Its zero value is ready.
type Scratch struct {
	outliers [outliers][NarrowLanes]float32
	blocks   []inputBlock
}

// CanQuantise reports whether this processor has a quantised product for a shape.
func CanQuantise(rows, depth int) bool {
	return hasQuantised() && rows > 0 && rows%tileRows == 0 && depth > 0 && depth%blockFeatures == 0
}

// Quantise takes weights with a row for each bias, and how large each feature
// of the input gets. [CanQuantise] must allow the shape.
func Quantise(weights, bias, peaks []float32) *Quantised {
	rows, depth := len(bias), len(peaks)
	if !CanQuantise(rows, depth) || len(weights) != rows*depth {
		panic("kernel: a matrix cannot be quantised")
	}
	perTile := depth / blockFeatures
	q := &Quantised{depth: depth, heads: make([]tileHead, rows/tileRows), blocks: make([]weightBlock, rows/tileRows*perTile)}
	q.chooseOutliers(peaks)
	rest := make([]float32, depth)
	for row := range rows {
		tile, place := row/tileRows, row%tileRows
		copy(rest, weights[row*depth:])
		q.heads[tile].bias[place] = bias[row]
		for i, feature := range q.outliers {
			q.heads[tile].weights[i][place], rest[feature] = rest[feature], 0
		}
		quantiseRow(q.blocks[tile*perTile:][:perTile], place, rest)
	}
	return q
}

func (q *Quantised) chooseOutliers(peaks []float32) {
	left := slices.Clone(peaks)
	for i := range q.outliers {
		highest := 0
		for feature, peak := range left {
			if peak > left[highest] {
				highest = feature
			}
		}
		q.outliers[i], left[highest] = highest, float32(math.Inf(-1))
	}
}

// Multiply sets dst to q × src plus the bias. They must not overlap. It changes
// src as it works, and puts it back.
func (q *Quantised) Multiply(dst, src Panel, s *Scratch) {
	dst.check()
	src.check()
	if dst.Rows != len(q.heads)*tileRows || src.Rows != q.depth || dst.Lanes != src.Lanes {
		panic("kernel: a product has an impossible shape")
	}
	s.blocks = slices.Grow(s.blocks[:0], q.depth/blockFeatures)[:q.depth/blockFeatures]
	for lane := 0; lane < src.Lanes; lane += NarrowLanes {
		for i, feature := range q.outliers {
			row := (*[NarrowLanes]float32)(src.Data[feature*src.Stride+lane:])
			s.outliers[i], *row = *row, [NarrowLanes]float32{}
		}
		quantiseInput(s.blocks, src, lane)
		for i, feature := range q.outliers {
			copy(src.Data[feature*src.Stride+lane:], s.outliers[i][:])
		}
		multiplyQuantised(dst, lane, q, s)
	}
}
