package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func needQuantised(t testing.TB) *rand.Rand {
	if !hasQuantised() {
		t.Skip("this processor has no quantised product")
	}
	return rand.New(rand.NewPCG(1, 2))
}

// blockShapes make the numbers that strain a block's bounds. With one shape on
// both sides, every product has one sign and the sums are as large as they get.
var blockShapes = []func(rng *rand.Rand, feature int) float32{
	func(rng *rand.Rand, _ int) float32 { return float32(rng.NormFloat64()) },
	func(*rand.Rand, int) float32 { return 0 },
	func(*rand.Rand, int) float32 { return 1 },
	func(_ *rand.Rand, i int) float32 { return float32(1 - i%2*2) },
	func(_ *rand.Rand, i int) float32 { return float32(max(0, 1-i%blockFeatures/2)) },
	func(_ *rand.Rand, i int) float32 { return float32(max(0, 1-i%blockFeatures)) },
	func(rng *rand.Rand, _ int) float32 { return 1 + rng.Float32()/20 },
}

func shaped(rng *rand.Rand, count int) []float32 {
	shape, scale := blockShapes[rng.IntN(len(blockShapes))], float32(rng.NormFloat64()*math.Exp(3*rng.NormFloat64()))
	values := make([]float32, count)
	for i := range values {
		values[i] = scale * shape(rng, i)
	}
	return values
}

func length(values []float32) (sum float64) {
	for _, x := range values {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum)
}

// A sum that saturated or wrapped would be wrong by about the product of the lengths.
func TestQuantisedProductIsClose(t *testing.T) {
	rng := needQuantised(t)
	var scratch Scratch
	for range 300 {
		rows, depth, lanes := tileRows*(1+rng.IntN(4)), blockFeatures*(1+rng.IntN(3)), randomLanes(rng)
		dst, src := randomPanel(rng, rows, lanes, 1), randomPanel(rng, depth, lanes, 1)
		var weights []float32
		for range rows {
			weights = append(weights, shaped(rng, depth)...)
		}
		inputs := make([][]float32, lanes)
		for lane := range inputs {
			inputs[lane] = shaped(rng, depth)
			for feature, x := range inputs[lane] {
				src.Data[feature*src.Stride+lane] = x
			}
		}
		bias, before, untouched := random(rng, rows, 1), slices.Clone(src.Data), slices.Clone(dst.Data)
		Quantise(weights, bias, random(rng, depth, 1)).Multiply(dst, src, &scratch)
		for i := range rows * lanes {
			row, lane := i/lanes, i%lanes
			want, at := float64(bias[row]), row*dst.Stride+lane
			for feature, x := range inputs[lane] {
				want += float64(weights[row*depth+feature]) * float64(x)
			}
			if allowed := 0.025*length(weights[row*depth:][:depth])*length(inputs[lane]) + 1e-6; !(math.Abs(float64(dst.Data[at])-want) <= allowed) {
				t.Fatalf("row %d of lane %d is %g, want %g to within %g", row, lane, dst.Data[at], want, allowed)
			}
			untouched[at] = dst.Data[at]
		}
		if !slices.Equal(src.Data, before) || !slices.Equal(dst.Data, untouched) {
			t.Fatal("the product changed something besides its result")
		}
	}
}

func TestOutliersCostTheOtherFeaturesNothing(t *testing.T) {
	rng := needQuantised(t)
	const rows, depth = 12, 64
	weights, bias, peaks := random(rng, rows*depth, 1), random(rng, rows, 1), make([]float32, depth)
	src := Dense(random(rng, depth*WideLanes, 1), depth, WideLanes)
	for _, feature := range rng.Perm(depth)[:outliers] {
		peaks[feature] = 1000
		copy(src.Data[feature*WideLanes:], random(rng, WideLanes, 1000))
	}
	got, want := Dense(make([]float32, rows*WideLanes), rows, WideLanes), Dense(make([]float32, rows*WideLanes), rows, WideLanes)
	Multiply(want, Matrix{weights, depth, 1}, src, bias)
	Quantise(weights, bias, peaks).Multiply(got, src, new(Scratch))
	for i := range want.Data {
		if !(math.Abs(float64(got.Data[i]-want.Data[i])) < 0.4) {
			t.Fatalf("element %d is %g, want %g", i, got.Data[i], want.Data[i])
		}
	}
}

func BenchmarkQuantised(b *testing.B) {
	rng := needQuantised(b)
	for name, shape := range map[string][2]int{"widen": {1536, 384}, "narrow": {384, 1536}} {
		rows, depth := shape[0], shape[1]
		weights, bias, peaks := random(rng, rows*depth, 1), random(rng, rows, 1), random(rng, depth, 1)
		src := Dense(random(rng, depth*WideLanes, 1), depth, WideLanes)
		dst := Dense(make([]float32, rows*WideLanes), rows, WideLanes)
		b.Run(name+"/prepare", func(b *testing.B) {
			for b.Loop() {
				Quantise(weights, bias, peaks)
			}
		})
		b.Run(name+"/multiply", func(b *testing.B) {
			q, scratch := Quantise(weights, bias, peaks), new(Scratch)
			for b.Loop() {
				q.Multiply(dst, src, scratch)
			}
			b.ReportMetric(float64(2*rows*depth*WideLanes*b.N)/float64(b.Elapsed()), "GOPS")
		})
	}
}
