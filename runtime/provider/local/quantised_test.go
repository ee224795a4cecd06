package local

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local/internal/kernel"
)

const quantisableHidden, quantisableWide = 96, 192

func needQuantised(t *testing.T) {
	t.Helper()
	if !kernel.CanQuantise(quantisableHidden, quantisableWide) {
		t.Skip("this processor has no quantised product")
	}
}

func newQuantisable(t *testing.T) *tiny {
	needQuantised(t)
	return newSized(1, quantisableHidden, quantisableWide, 0.1)
}

// expectRounded checks that documents are near the same texts as questions, which
// are in float32, and yet not equal to them.
func expectRounded(t *testing.T, e *Embedder, texts []string) (questions [][]float32) {
	t.Helper()
	documents, questions := must(e.Embed(t.Context(), provider.Document, texts)), must(e.Embed(t.Context(), provider.Question, texts))
	lowest := 1.0
	for i, text := range texts {
		similarity := cosine(documents[i], questions[i])
		lowest = min(lowest, similarity)
		if !(similarity >= 0.999) || slices.Equal(documents[i], questions[i]) {
			t.Errorf("%.60q has a cosine of %f to float32", text, similarity)
		}
	}
	t.Logf("lowest cosine: %f", lowest)
	return questions
}

func TestDocumentsAreRoundedAndQuestionsAreNot(t *testing.T) {
	m, rng := newQuantisable(t), rand.New(rand.NewPCG(2, 3))
	texts := []string{"", letters(rng, 14), letters(rng, 15), letters(rng, 40)}
	for i, question := range expectRounded(t, NewEmbedder(Options{Model: m.write(t)}), texts) {
		expectMean(t, question, m.encode(texts[i]))
	}
}

func TestWeightsThatDoNotBearRoundingStayExact(t *testing.T) {
	m := newQuantisable(t)
	// The first layer's input is all far from zero, and the values' weights cancel
	// that out. So the values hang on digits that rounding loses.
	bias, weights := m.tensors["embeddings.LayerNorm.bias"], m.tensors["encoder.layer.0.attention.self.value.weight"]
	m.rewrite(bias, func() {
		for i := range bias {
			bias[i] = 1000
		}
	})
	m.rewrite(weights, func() {
		for i := 0; i < len(weights); i += 3 {
			weights[i] = -weights[i+1] - weights[i+2]
		}
	})
	e := NewEmbedder(Options{Model: m.write(t)})
	texts := []string{"a b c"}
	if !slices.Equal(must(e.Embed(t.Context(), provider.Document, texts))[0], must(e.Embed(t.Context(), provider.Question, texts))[0]) {
		t.Error("the document was embedded in 8 bits")
	}
}

func TestWeightsCutShortBeforeTheFirstDocument(t *testing.T) {
	m := newQuantisable(t)
	dir := m.write(t)
	e := NewEmbedder(Options{Model: dir})
	must(e.Embed(t.Context(), provider.Question, []string{"a"}))
	if err := os.Truncate(filepath.Join(dir, weightsFile), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := e.Embed(t.Context(), provider.Document, []string{"a"}); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v", err)
	}
	m.writeTo(t, dir)
	expectRounded(t, e, []string{"a"})
}

func TestRealEmbeddersBearRounding(t *testing.T) {
	needModel(t)
	needQuantised(t)
	var r reference
	if err := json.Unmarshal(must(os.ReadFile("testdata/unigram.json")), &r); err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, c := range r.Texts {
		texts = append(texts, c.Text)
	}
	for _, model := range []string{DefaultEmbedder, MultilingualEmbedder} {
		expectRounded(t, NewEmbedder(Options{Model: model}), texts)
	}
}
