//go:build !purego

package kernel

func hasQuantised() bool { return active != portable }

// roundingTerms are the constants that the assembly rounds a block by.
type roundingTerms struct {
	perByte, perLength float32
	// tiny keeps the scale of a block of zeros from being zero.
	tiny, one float32
	// rounder has no bits for a fraction, so adding it leaves the nearest integer in the low bits.
	rounder float32
}

var (
	weightTerms = roundingTerms{perByte: 1.0 / largestByte, perLength: 1.0 / weightLength, tiny: 1e-15, one: 1}
	inputTerms  = roundingTerms{perByte: 1.0 / largestByte, perLength: 1.0 / inputLength, tiny: 1e-15, one: 1, rounder: 3<<22 + inputZero}
)

func quantiseRow(blocks []weightBlock, row int, weights []float32) {
	quantiseWeights(&weights[0], len(weights), &blocks[0], row, &weightTerms)
}

func quantiseInput(blocks []inputBlock, src Panel, lane int) {
	quantiseLanes(&strip{&src.Data[lane], src.Rows, src.Stride * floatBytes}, &blocks[0], &inputTerms)
}

// quantisedProduct is every row of a product, for 16 lanes.
type quantisedProduct struct {
	dst, outliers           *float32
	heads                   *tileHead
	weights                 *weightBlock
	inputs                  *inputBlock
	dstBytes, tiles, blocks int
}

func multiplyQuantised(dst Panel, lane int, q *Quantised, s *Scratch) {
	quantisedTiles(&quantisedProduct{
		dst: &dst.Data[lane], outliers: &s.outliers[0][0], heads: &q.heads[0], weights: &q.blocks[0], inputs: &s.blocks[0],
		dstBytes: dst.Stride * floatBytes, tiles: len(q.heads), blocks: len(s.blocks),
	})
}

//go:noescape
func quantiseWeights(weights *float32, count int, blocks *weightBlock, row int, terms *roundingTerms)

//go:noescape
func quantiseLanes(s *strip, blocks *inputBlock, terms *roundingTerms)

//go:noescape
func quantisedTiles(p *quantisedProduct)
