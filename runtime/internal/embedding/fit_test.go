package embedding

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memrt/memrt/runtime/provider"
)

// tokenizer spends a token on each word, and another on each z.
type tokenizer struct {
	provider.Embedder
	err error
}

func tokensOf(text string) int { return len(strings.Fields(text)) + strings.Count(text, "z") }

func (t tokenizer) CountTokens(_ context.Context, texts []string) (counts []int, _ error) {
	for _, text := range texts {
		counts = append(counts, tokensOf(text))
	}
	return counts, t.err
}

func TestChunksFitTheTokenizerAndKeepTheBoundariesThatDid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"word ", "An end. ", "\n", "слово ", "zzzzzz ", strings.Repeat("z", 300)})
		text := strings.Join(rapid.SliceOfN(pieces, 1, 400).Draw(t, "pieces"), "")
		model := provider.Model{MaxTokens: rapid.IntRange(20, 80).Draw(t, "tokens")}
		e := Embedder{provider: tokenizer{}, FillsWindow: rapid.Bool().Draw(t, "fills")}
		chunks, err := e.Chunks(t.Context(), model, text)
		covered := 0
		for _, c := range chunks {
			if c.Start > covered || !strings.HasPrefix(text[c.Start:], c.Text) || tokensOf(c.Text) > model.MaxTokens {
				t.Fatalf("after %d bytes, %d tokens: %+v", covered, tokensOf(c.Text), c)
			}
			covered = max(covered, c.Start+len(c.Text))
		}
		if err != nil || covered != len(text) {
			t.Fatalf("%d of %d bytes are covered: %v", covered, len(text), err)
		}
		for _, c := range Split(text, model.MaxTokens) {
			if !e.FillsWindow && tokensOf(c.Text) <= model.MaxTokens && !slices.Contains(chunks, c) {
				t.Fatalf("%+v is lost", c)
			}
		}
	})
}

func TestACompanionFillsItsWindowAndOthersEstimate(t *testing.T) {
	text, model := strings.Repeat("Это одно слово. ", 100), provider.Model{MaxTokens: 126}
	for want, e := range map[int]*Embedder{
		3:                     {provider: tokenizer{}, FillsWindow: true},
		len(Split(text, 126)): {provider: tokenizer{err: errors.ErrUnsupported}, FillsWindow: true},
	} {
		if chunks, err := e.Chunks(t.Context(), model, text); err != nil || len(chunks) != want {
			t.Errorf("got %d chunks and %v, want %d", len(chunks), err, want)
		}
	}
}
