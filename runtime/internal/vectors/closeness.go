package vectors

import (
	"context"
	"math"
	"slices"

	"github.com/memrt/memrt/runtime/provider"
)

// Scale is a model's mean cosine for the probes that have nothing to do with one
// another, and for those that answer one another. The first is near 0 in some
// models and above 0.7 in others, so no fixed threshold would serve them all.
type Scale struct{ unrelated, related float64 }

var (
	// standard is the scale of all-MiniLM-L6-v2, on which closeness is given.
	standard = Scale{0.053, 0.412}
	// bridged is that of a question which has come over a [provider.Companion]'s bridge.
	bridged = Scale{0.094, 0.411}
	// knownScales spares the default models a measurement at each start.
	knownScales = map[string]Scale{
		"sentence-transformers/all-MiniLM-L6-v2":                      standard,
		"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": {0.055, 0.459},
	}
)

// Each of probeQuestions is answered by the probe of its number, and by no other.
// They have one voice, as a store's texts do, since that alone raises a cosine.
var (
	probeQuestions = []string{
		"When is my rent due?", "Why did our build fail?", "What do I cook in winter?", "How do I get to the coast?",
		"Who are we hiring?", "What is wrong with my knee?", "How do I look at the stars?", "What grows in my garden?",
	}
	probes = []string{
		"user: I pay the landlord on the first of each month.", "The compiler stopped at a missing import in the parser.",
		"user: I make lentil soup when it gets cold.", "user: I take the Sunday train to the seaside.",
		"Our team needs two more designers this quarter.", "user: I tore a ligament while skiing.",
		"user: My grandfather left me his telescope.", "user: I planted roses and tomatoes last spring.",
	}
)

// AreProbes reports whether documents are those that a model is measured on.
func AreProbes(documents []string) bool { return slices.Equal(documents, probes) }

// Closeness maps a cosine onto the standard scale: up to 0.1 for unrelated texts,
// about 0.3 for a doubtful match, and 1 for the same text.
func (s Scale) Closeness(cosine float64) float64 {
	switch {
	case s == standard || cosine <= 0:
		return cosine
	case cosine < s.related:
		return standard.related - (s.related-cosine)*(standard.related-standard.unrelated)/(s.related-s.unrelated)
	default:
		return standard.related + (cosine-s.related)*(1-standard.related)/(1-s.related)
	}
}

// calibration measures a model once. That also loads it, in the background, where
// no caller's deadline can interrupt it.
type calibration struct {
	model string
	done  chan struct{}
	scale Scale
}

// calibrate gives a model that refuses the probes its plain cosines, and tries again next time.
func (sp *Space) calibrate(model provider.Model) *calibration {
	sp.mu.Lock()
	defer sp.mu.Unlock()
	if sp.calibration != nil && sp.calibration.model == model.Name {
		return sp.calibration
	}
	c := &calibration{model: model.Name, done: make(chan struct{})}
	sp.calibration = c
	go func() {
		defer close(c.done)
		var err error
		if c.scale, err = sp.measure(sp.service.Background.Closing, model); err != nil {
			sp.mu.Lock()
			defer sp.mu.Unlock()
			c.scale, sp.calibration = standard, nil
		}
	}()
	return c
}

func (sp *Space) measure(ctx context.Context, model provider.Model) (s Scale, err error) {
	if known, ok := knownScales[model.Name]; ok {
		_, _ = sp.Embed(ctx, model, provider.Question, []string{""}) // Only to load it: the question reports any failure.
		return known, nil
	}
	questions, err := sp.Embed(ctx, model, provider.Question, probeQuestions)
	if err != nil {
		return s, err
	}
	documents, err := sp.Embed(ctx, model, provider.Document, probes)
	if err != nil {
		return s, err
	}
	count := float64(len(probes))
	for i, question := range questions {
		for j, document := range documents {
			if i == j {
				s.related += cosine(question, document) / count
			} else {
				s.unrelated += cosine(question, document) / (count * (count - 1))
			}
		}
	}
	// Real models put an answer from a quarter to a half of the way to the same text.
	switch share := (s.related - s.unrelated) / (1 - s.unrelated); {
	case s.unrelated > 0.98:
		return standard, nil // The probes are all one to it.
	case share < 0.15 || share > 0.9:
		s.related = s.unrelated + (1-s.unrelated)*(standard.related-standard.unrelated)/(1-standard.unrelated)
	}
	return s, nil
}

func cosine(a, b []float32) float64 {
	var dot, aa, bb float64
	for i := range min(len(a), len(b)) {
		x, y := float64(a[i]), float64(b[i])
		dot, aa, bb = dot+x*y, aa+x*x, bb+y*y
	}
	return dot / max(math.Sqrt(aa*bb), math.SmallestNonzeroFloat32)
}
