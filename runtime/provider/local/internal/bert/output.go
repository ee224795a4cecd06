package bert

import "math"

// collect turns the last layer's tokens into each sequence's output.
func (p *pass) collect(m *Model, sequences []Sequence, outputs [][]float32) error {
	first := 0
	for i, s := range sequences {
		switch m.output {
		case MeanToken:
			outputs[i] = Normalise(p.sum(first, len(s.Tokens)))
		case FirstToken:
			outputs[i] = Normalise(p.sum(first, 1))
		case Score:
			outputs[i] = []float32{m.score(p.sum(first, 1))}
		}
		for _, x := range outputs[i] {
			if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
				return errNotFinite
			}
		}
		first += len(s.Tokens)
	}
	return nil
}

func (p *pass) sum(first, count int) []float32 {
	sum := make([]float32, p.config.Hidden)
	for token := first; token < first+count; token++ {
		x, lane := p.panel(token)
		for row := range sum {
			sum[row] += x.Data[row*x.Stride+lane]
		}
	}
	return sum
}

// Normalise brings a vector to unit length, in place.
func Normalise(vector []float32) []float32 {
	length := float32(math.Sqrt(float64(dot(vector, vector))))
	for i := range vector {
		vector[i] /= length
	}
	return vector
}

func (m *Model) score(token []float32) float32 {
	score := m.classifier.bias[0]
	for row, weight := range m.classifier.weights.Data {
		pooled := m.pooler.bias[row] + dot(token, m.pooler.weights.Data[row*len(token):])
		score += weight * float32(math.Tanh(float64(pooled)))
	}
	return score
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
