// Package embedding derives vectors from events in the background, and appends
// them to the log. What is still to do is never stored: it is whatever has text
// and no embedding, so a crash loses nothing and a new model starts afresh.
//
// It may import runtime/event and runtime/provider.
package embedding

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider"
)

// Source is an event with recall text.
type Source struct {
	ID     string
	Offset uint64
	Text   string
	// Start is where the part to embed begins, in bytes.
	Start int
	// Rule is empty unless a plugin gives the text: see [event.TextRule].
	Rule string
}

// job is one chunk to embed.
type job struct {
	payload    event.EmbeddingDerived
	text, rule string
}

func jobsFor(source Source, model provider.Model, chunks []Chunk) []job {
	jobs := make([]job, len(chunks))
	for i, chunk := range chunks {
		jobs[i] = job{event.EmbeddingDerived{
			SourceID: source.ID, SourceOffset: source.Offset, Model: model.Name, Chunk: i, Chunks: len(chunks), Start: source.Start + chunk.Start,
		}, chunk.Text, source.Rule}
	}
	return jobs
}

// id is the same wherever and whenever the chunk is embedded, so it is stored once.
func (j *job) id(dimensions int) string {
	p := &j.payload
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q%s %d %d/%d", p.SourceID, p.Model, j.rule, dimensions, p.Chunk, p.Chunks))
	return fmt.Sprintf("memrt:embedding:%x", sum[:16])
}

// derive embeds chunks and returns their events. Each has an entity of its own,
// so that it never gets in the way of a writer's expected_offset.
func (e *Embedder) derive(ctx context.Context, model provider.Model, jobs []job) ([]event.Event, error) {
	texts := make([]string, len(jobs))
	for i := range jobs {
		texts[i] = jobs[i].text
	}
	vectors, err := e.Embed(ctx, model, provider.Document, texts)
	if err != nil {
		return nil, err
	}
	events := make([]event.Event, len(jobs))
	for i, j := range jobs {
		if err := j.payload.SetVector(vectors[i]); err != nil {
			return nil, fmt.Errorf("the model %s: %w", model.Name, err)
		}
		id := j.id(len(vectors[i]))
		if events[i], err = event.New(id, j.payload); err != nil {
			return nil, err
		}
		events[i].ID = id
		if j.rule != "" {
			events[i].Metadata = fmt.Appendf(nil, `{%q:%q}`, event.TextRule, j.rule)
		}
	}
	return events, nil
}
