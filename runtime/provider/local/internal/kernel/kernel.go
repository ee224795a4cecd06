// Package kernel is the float32 arithmetic of a transformer, in AVX-512, AVX2,
// NEON and plain Go, and a product in 8 bits for AVX2.
//
// Activations are laid out with a row for each feature and a lane (a column)
// for each token. Two things follow. Float32 weights are read one number at a
// time, so they are used where they lie in the model's file, with no repacking.
// And no operation combines lanes, so a token's result does not depend, even in
// its last bit, on its lane or on its neighbours.
//
// Every function checks its bounds before it enters assembly. The package
// imports nothing from memrt.
package kernel

// The two widths that a panel may have.
const (
	NarrowLanes = 16
	WideLanes   = 32
)

// MinRows is the fewest rows that [Multiply] can produce.
const MinRows = 8

// Panel is a matrix of activations: Rows rows of Lanes numbers, with Stride
// numbers from the start of one row to the start of the next.
type Panel struct {
	Data                []float32
	Rows, Lanes, Stride int
}

// Dense returns the panel at the start of data that has no gaps between rows.
func Dense(data []float32, rows, lanes int) Panel {
	return Panel{Data: data[:rows*lanes], Rows: rows, Lanes: lanes, Stride: lanes}
}

func (p Panel) check() {
	if (p.Lanes != NarrowLanes && p.Lanes != WideLanes) || p.Rows < 1 || p.Stride < p.Lanes {
		panic("kernel: a panel has an impossible shape")
	}
	_ = p.Data[(p.Rows-1)*p.Stride+p.Lanes-1]
}

// Matrix is the left side of a product. Its element (r, c) is
// Data[r*RowStride+c*ColumnStride].
type Matrix struct {
	Data                    []float32
	RowStride, ColumnStride int
}

// instructions names a set of kernels.
type instructions string

const portable instructions = "portable"

// active is the set in use. Only tests change it.
var active = supported()[0]

// Multiply sets dst to m × src, plus bias[r] in each row r unless bias is nil.
// dst must not overlap m or src.
func Multiply(dst Panel, m Matrix, src Panel, bias []float32) {
	dst.check()
	src.check()
	if dst.Rows < MinRows || dst.Lanes != src.Lanes || m.RowStride < 1 || m.ColumnStride < 1 {
		panic("kernel: a product has an impossible shape")
	}
	_ = m.Data[(dst.Rows-1)*m.RowStride+(src.Rows-1)*m.ColumnStride]
	if bias != nil {
		_ = bias[dst.Rows-1]
	}
	if active == portable {
		multiplyPortable(dst, m, src, bias)
		return
	}
	multiplyVector(dst, m, src, bias)
}

// GELU replaces each x in p, which must be dense, by x·Φ(x).
func GELU(p Panel) {
	p.check()
	if p.Stride != p.Lanes {
		panic("kernel: GELU needs a dense panel")
	}
	values := p.Data[:p.Rows*p.Lanes]
	if active == portable {
		geluPortable(values)
		return
	}
	geluVector(values)
}

// Softmax replaces each lane of p by the softmax of that lane times scale,
// which must be positive.
func Softmax(p Panel, scale float32) {
	p.check()
	if active == portable {
		softmaxPortable(p, scale)
		return
	}
	softmaxVector(p, scale)
}

// Norm holds the parameters of a layer normalisation, one for each row.
type Norm struct {
	Gain, Bias []float32
	Epsilon    float32
}

// AddNorm replaces each lane of p by the layer normalisation of p + addend.
func AddNorm(p, addend Panel, n Norm) {
	p.check()
	addend.check()
	if p.Rows != addend.Rows || p.Lanes != addend.Lanes || p.Stride != addend.Stride {
		panic("kernel: the panels of a sum differ in shape")
	}
	_, _ = n.Gain[p.Rows-1], n.Bias[p.Rows-1]
	if active == portable {
		addNormPortable(p, addend, n)
		return
	}
	addNormVector(p, addend, n)
}
