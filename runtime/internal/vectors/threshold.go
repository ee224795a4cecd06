package vectors

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/provider"
)

// nearness is how far from unrelated towards identical a cosine must be for a
// memory to bear on a prompt.
const nearness = 0.3

// unrelated have nothing to do with one another. Their cosines are near 0 in
// some models and above 0.7 in others, so no fixed threshold would serve.
var unrelated = []string{
	"Convert the invoice template to a landscape layout",
	"Which trains leave for the coast on Sunday morning?",
	"The compiler warns about an unused variable in the parser",
	"Bake the loaf for forty minutes and let it cool",
	"Our quarterly hiring plan needs two more designers",
	"The telescope's mirror was polished by hand",
}

// Threshold is a loaded model, and the least cosine that means anything in it.
type Threshold struct {
	Model  provider.Model
	Cosine float64
}

// calibrations measures the embedder once. That also loads its model, in the
// background, where no caller's deadline can interrupt it.
type calibrations struct {
	mu      sync.Mutex
	current *calibration
}

type calibration struct {
	model     provider.Model
	done      chan struct{}
	threshold *Threshold
	err       error
}

func (s *Service) calibrate(model provider.Model) *calibration {
	x := &s.calibrations
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.current != nil && x.current.model.Name == model.Name {
		return x.current
	}
	g := &calibration{model: model, done: make(chan struct{})}
	x.current = g
	go func() {
		defer close(g.done)
		g.threshold, g.err = s.measure(s.Background.Closing, model)
		if g.err != nil {
			x.mu.Lock()
			defer x.mu.Unlock()
			x.current = nil
		}
	}()
	return g
}

func (s *Service) measure(ctx context.Context, model provider.Model) (*Threshold, error) {
	questions, err := s.Worker.Embed(ctx, model, provider.Question, unrelated)
	if err != nil {
		return nil, err
	}
	documents, err := s.Worker.Embed(ctx, model, provider.Document, unrelated)
	if err != nil {
		return nil, err
	}
	floor := 0.0
	for i, question := range questions {
		for j, document := range documents {
			if i != j {
				floor += cosine(question, document) / float64(len(unrelated)*(len(unrelated)-1))
			}
		}
	}
	model.Dimensions = len(questions[0])
	return &Threshold{model, floor + nearness*(1-floor)}, nil
}

func cosine(a, b []float32) float64 {
	var dot, aa, bb float64
	for i := range min(len(a), len(b)) {
		x, y := float64(a[i]), float64(b[i])
		dot, aa, bb = dot+x*y, aa+x*x, bb+y*y
	}
	return dot / max(math.Sqrt(aa*bb), math.SmallestNonzeroFloat32)
}

// EmbedPrompt embeds a question if the model can within a wait, and else says why not.
func (s *Service) EmbedPrompt(ctx context.Context, question string, wait time.Duration) (_ *Threshold, vector []float32, reason string) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	model, err := s.Worker.Model(ctx)
	if err != nil {
		return nil, nil, err.Error()
	}
	g := s.calibrate(model)
	select {
	case <-g.done:
	case <-ctx.Done():
		return nil, nil, "the model is still loading"
	}
	if g.err != nil {
		return nil, nil, g.err.Error()
	}
	vectors, err := s.Worker.Embed(ctx, model, provider.Question, []string{embedding.Split(question, model.MaxTokens)[0].Text})
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, nil, "the model did not answer in time"
	case err != nil:
		return nil, nil, err.Error()
	case cosine(vectors[0], vectors[0]) == 0:
		return nil, nil, "the model made nothing of the prompt"
	}
	return g.threshold, vectors[0], ""
}
