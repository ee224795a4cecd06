package local

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/provider"
)

// reference is what testdata/make_reference.py wrote.
type reference struct {
	Texts []struct {
		Text   string
		Tokens []int32
		Vector []byte
	}
	Pairs []struct {
		Question, Text string
		Tokens         []int32
		SecondAt       int `json:"second_at"`
		Score          float64
	}
}

func needModel(t testing.TB) {
	t.Helper()
	if os.Getenv("MEMRT_TEST_MODEL") != "1" {
		t.Skip("set MEMRT_TEST_MODEL=1 to download and run the real models")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readReference(t *testing.T) (r reference) {
	t.Helper()
	needModel(t)
	if err := json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &r); err != nil {
		t.Fatal(err)
	}
	if len(r.Texts) == 0 || len(r.Pairs) == 0 {
		t.Fatal("the reference is empty")
	}
	return r
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

func TestRealEmbedderMatchesONNXRuntime(t *testing.T) {
	r, e := readReference(t), NewEmbedder(Options{})
	if err := e.Fetch(t.Context()); err != nil {
		t.Fatal(err)
	}
	m := must(e.loader.get(t.Context()))
	want := provider.Model{Name: DefaultEmbedder, Dimensions: m.config.Hidden, MaxTokens: m.maxTokens - markerTokens}
	if got := must(e.Model(t.Context())); got != want {
		t.Errorf("Model gives %+v, but the files say %+v", got, want)
	}
	var texts []string
	for _, c := range r.Texts {
		texts = append(texts, c.Text)
	}
	vectors, lowest := must(e.Embed(t.Context(), provider.Document, texts)), 1.0
	questions := must(e.Embed(t.Context(), provider.Question, texts))
	for i, c := range r.Texts {
		if got := m.tokenizer.Single(c.Text, m.maxTokens); !slices.Equal(got, c.Tokens) {
			t.Errorf("%.60q has tokens\n%v, want\n%v", c.Text, got, c.Tokens)
		}
		want := make([]float32, defaultDimensions)
		must(binary.Decode(c.Vector, binary.LittleEndian, want))
		if similarity := cosine(want, questions[i]); !(similarity >= 0.9999) {
			t.Errorf("as a question, %.60q has a cosine of %f to the reference", c.Text, similarity)
		}
		similarity := cosine(want, vectors[i])
		lowest = min(lowest, similarity)
		if !(similarity >= 0.999) {
			t.Errorf("as a document, %.60q has a cosine of %f to the reference", c.Text, similarity)
		}
		if alone := must(e.Embed(t.Context(), provider.Document, texts[i:i+1])); !slices.Equal(alone[0], vectors[i]) {
			t.Errorf("%.60q has another vector alone than in a batch", c.Text)
		}
	}
	t.Logf("lowest cosine: %.10f", lowest)
}

func TestRealRerankerMatchesTransformers(t *testing.T) {
	r, reranker := readReference(t), NewReranker(Options{})
	if err := reranker.Fetch(t.Context()); err != nil {
		t.Fatal(err)
	}
	m, worst := must(reranker.loader.get(t.Context())), 0.0
	for _, c := range r.Pairs {
		first := m.tokenizer.Tokens(c.Question, math.MaxInt)
		if got, at := m.pairs.Pair(first, c.Text, m.maxTokens); !slices.Equal(got, c.Tokens) || at != c.SecondAt {
			t.Errorf("%.30q with %.30q has tokens\n%v split at %d, want\n%v split at %d", c.Question, c.Text, got, at, c.Tokens, c.SecondAt)
		}
		got := must(reranker.Rerank(t.Context(), c.Question, []string{"another text", c.Text}))[1]
		difference := math.Abs(float64(got) - c.Score)
		if worst = max(worst, difference); !(difference <= 1e-3) {
			t.Errorf("%.30q with %.30q scores %f, want %f", c.Question, c.Text, got, c.Score)
		}
	}
	t.Logf("largest difference: %g", worst)
}

func BenchmarkEmbed(b *testing.B) {
	needModel(b)
	const turn = "We moved the retry loop into the client last week, and since then the nightly import has finished before anyone gets in. "
	e := NewEmbedder(Options{})
	if err := e.Fetch(b.Context()); err != nil {
		b.Fatal(err)
	}
	for purpose, texts := range map[provider.Purpose][]string{
		provider.Question: {"when did the import get faster?"},
		provider.Document: slices.Repeat([]string{turn}, 64),
	} {
		b.Run(fmt.Sprint(len(texts), " texts"), func(b *testing.B) {
			for b.Loop() {
				must(e.Embed(b.Context(), purpose, texts))
			}
			b.ReportMetric(float64(b.N*len(texts))/b.Elapsed().Seconds(), "texts/s")
		})
	}
}

func TestRealUnigramMatchesTokenizers(t *testing.T) {
	needModel(t)
	var r reference
	if err := json.Unmarshal(must(os.ReadFile("testdata/unigram.json")), &r); err != nil || len(r.Texts) == 0 {
		t.Fatalf("the reference has %d texts: %v", len(r.Texts), err)
	}
	e := NewEmbedder(Options{Model: MultilingualEmbedder})
	start := time.Now()
	m := must(e.loader.get(t.Context()))
	t.Logf("loaded in %v", time.Since(start))
	want := provider.Model{Name: MultilingualEmbedder, Dimensions: m.dimensions, MaxTokens: m.maxTokens - markerTokens}
	if got := must(e.Model(t.Context())); got != want {
		t.Errorf("Model gives %+v, but the files say %+v", got, want)
	}
	for _, c := range r.Texts {
		if got := m.tokenizer.Single(c.Text, m.maxTokens); !slices.Equal(got, c.Tokens) {
			t.Errorf("%+.200q has tokens\n%v, want\n%v", c.Text, got, c.Tokens)
		}
	}
}
