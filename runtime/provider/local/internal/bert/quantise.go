package bert

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/runtime/provider/local/internal/kernel"
)

// leastCosine is how close to float32 the probe must come out in 8 bits.
const leastCosine = 0.998

// Quantised returns a model that multiplies in 8 bits, at twice the speed and a
// cosine near 0.9995. It returns m itself if this processor cannot, or if the
// probe comes out too differently, as from weights that do not bear rounding.
// The probe is a short text, and also shows which features are outliers.
// An error is the fault of the weights' file.
func (m *Model) Quantised(probe Sequence, threads int) (*Model, error) {
	c := m.config
	if m.output == Score || !kernel.CanQuantise(c.Hidden, c.Intermediate) || !kernel.CanQuantise(c.Intermediate, c.Hidden) {
		return m, nil
	}
	exact, watching := make([][]float32, 1), &pass{peaks: map[*linear][]float32{}}
	if err := m.runGroup(context.Background(), watching, []Sequence{probe}, exact); err != nil {
		return nil, err
	}
	q := *m
	q.layers = slices.Clone(m.layers)
	var workers errgroup.Group
	workers.SetLimit(threads)
	for i := range q.layers {
		originals := m.layers[i].linears()
		for j, l := range q.layers[i].linears() {
			workers.Go(func() error {
				return m.reading(func() error {
					l.quantised = kernel.Quantise(l.weights.Data, l.bias, watching.peaks[originals[j]])
					return nil
				})
			})
		}
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	rounded, err := q.Run(context.Background(), []Sequence{probe}, 1)
	switch {
	case err != nil:
		return nil, err
	case dot(exact[0], rounded[0]) < leastCosine:
		return m, nil
	}
	return &q, nil
}

func (l *layer) linears() []*linear {
	return []*linear{&l.query, &l.key, &l.value, &l.merge, &l.widen, &l.narrow}
}

// notePeaks keeps the largest magnitude of each feature of a linear's input, in
// the first panel's tokens.
func (p *pass) notePeaks(l *linear, src kernel.Panel) {
	if p.peaks[l] != nil {
		return
	}
	peaks := make([]float32, src.Rows)
	for row := range peaks {
		for _, x := range src.Data[row*src.Stride:][:min(src.Lanes, p.tokens)] {
			peaks[row] = max(peaks[row], x, -x)
		}
	}
	p.peaks[l] = peaks
}
