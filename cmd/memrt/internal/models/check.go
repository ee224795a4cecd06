package models

import (
	"cmp"
	"context"
	"time"

	"github.com/memrt/memrt/runtime/provider"
)

// Check is how one provider answered.
type Check struct {
	Role string `json:"role"`
	// Status is "ok", "off" or "unavailable".
	Status     string `json:"status"`
	Reason     string `json:"reason,omitempty"`
	Model      string `json:"model,omitempty"`
	Dimensions int    `json:"dimensions,omitempty"`
	// The first call also starts the provider, and fetches and loads its model.
	FirstCallMillis float64 `json:"first_call_ms,omitempty"`
	NextCallMillis  float64 `json:"next_call_ms,omitempty"`
}

var sentence = []string{"Deploys are frozen on Fridays."}

// Check starts each provider, and tries it on a sentence.
func (m *Models) Check(ctx context.Context) (checks []Check) {
	for _, setting := range m.Settings {
		checks = append(checks, Check{Role: setting.Role, Status: "off", Model: cmp.Or(setting.Model, setting.Path)})
	}
	if m.Embedder != nil {
		checks[0].embed(ctx, m.Embedder)
	}
	if reranker := m.Reranker; reranker != nil {
		checks[1].try(func() error {
			_, err := reranker.Rerank(ctx, "When is the deploy freeze?", sentence)
			return err
		})
	}
	return checks
}

// CheckCompanion tries the model for other languages, which only the default embedder has.
func (m *Models) CheckCompanion(ctx context.Context) Check {
	check := Check{Role: roleCompanion, Status: "off"}
	if embedder, ok := m.Embedder.(accompanied); ok {
		check.embed(ctx, embedder.companion.Embedder)
	}
	return check
}

func (c *Check) embed(ctx context.Context, embedder provider.Embedder) {
	c.try(func() error {
		vectors, err := embedder.Embed(ctx, provider.Document, sentence)
		if err != nil {
			return err
		}
		model, err := embedder.Model(ctx)
		c.Model, c.Dimensions = model.Name, len(vectors[0])
		return err
	})
}

func (c *Check) try(call func() error) {
	for _, millis := range []*float64{&c.FirstCallMillis, &c.NextCallMillis} {
		start := time.Now()
		if err := call(); err != nil {
			c.Status, c.Reason = "unavailable", err.Error()
			return
		}
		*millis = float64(time.Since(start).Microseconds()) / 1000
	}
	c.Status = "ok"
}
