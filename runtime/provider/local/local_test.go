package local

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local/internal/bert"
)

// expectMean checks a vector against the unit-length mean of tokens.
func expectMean(t *testing.T, got []float32, tokens [][]float64) {
	t.Helper()
	want, length := make([]float64, len(tokens[0])), 0.0
	for i := range want {
		for _, token := range tokens {
			want[i] += token[i]
		}
		length = math.Hypot(length, want[i])
	}
	for i := range want {
		if !(math.Abs(float64(got[i])-want[i]/length) < 1e-4) {
			t.Fatalf("for %d tokens, element %d is %f, want %f", len(tokens), i, got[i], want[i]/length)
		}
	}
}

func TestEmbedMatchesTheObviousModel(t *testing.T) {
	m, rng := newTiny(1), rand.New(rand.NewPCG(2, 3))
	var texts []string
	for _, count := range rng.Perm(tinyPositions - 1) {
		texts = append(texts, letters(rng, count))
	}
	vectors := must(NewEmbedder(Options{Model: m.write(t), Threads: 3}).Embed(t.Context(), provider.Document, texts))
	for i, text := range texts {
		expectMean(t, vectors[i], m.encode(text))
	}
}

func TestRerankMatchesTheObviousModel(t *testing.T) {
	m := newTiny(1).edit(configFile, "BertModel", "BertForSequenceClassification")
	texts := []string{"", "d e f", letters(rand.New(rand.NewPCG(2, 3)), 40)}
	scores := must(NewReranker(Options{Model: m.write(t)}).Rerank(t.Context(), "a b", texts))
	for i, text := range texts {
		pooled := m.linear("pooler.dense", m.encode("a b", text)[0])
		for j, v := range pooled {
			pooled[j] = math.Tanh(v)
		}
		if want := m.linear("classifier", pooled)[0]; !(math.Abs(float64(scores[i])-want) < 1e-4) {
			t.Errorf("%q scores %f, want %f", text, scores[i], want)
		}
	}
}

func TestAVectorDoesNotDependOnItsBatch(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testBatches(t, newTiny(1).write(t)) })
	t.Run("8 bits", func(t *testing.T) { testBatches(t, newQuantisable(t).write(t)) })
}

func testBatches(t *testing.T, dir string) {
	alone := NewEmbedder(Options{Model: dir})
	var group sync.WaitGroup
	for threads := range 6 {
		group.Go(func() {
			e, rng := NewEmbedder(Options{Model: dir, Threads: threads}), rand.New(rand.NewPCG(4, uint64(threads)))
			for range 10 {
				texts := make([]string, rng.IntN(30))
				for i := range texts {
					texts[i] = letters(rng, rng.IntN(1+rng.IntN(100)))
				}
				vectors := must(e.Embed(t.Context(), provider.Document, texts))
				for i := range texts {
					if !slices.Equal(vectors[i], must(alone.Embed(t.Context(), provider.Document, texts[i:i+1]))[0]) {
						t.Errorf("text %d of %d has another vector alone", i, len(texts))
					}
				}
			}
		})
	}
	group.Wait()
}

func TestSentenceTransformersSettings(t *testing.T) {
	m := newTiny(1)
	m.files[poolingFile] = `{"pooling_mode":"cls"}`
	m.files[lengthFile] = `{"max_seq_length":8,"do_lower_case":true}`
	m.files[promptsFile] = `{"prompts":{"query":"q ","passage":"p "}}`
	e := NewEmbedder(Options{Model: m.write(t)})
	if got := must(e.Model(t.Context())); got.Dimensions != tinyHidden || got.MaxTokens != 6 {
		t.Errorf("Model gives %+v", got)
	}
	for purpose, want := range map[provider.Purpose]string{provider.Question: "q a b c d e", provider.Document: "p a b c d e"} {
		expectMean(t, must(e.Embed(t.Context(), purpose, []string{"A b c d e f g"}))[0], m.encode(want)[:1])
	}
}

func TestAFolderIsNamedForItsContents(t *testing.T) {
	name := func(m *tiny) string { return must(NewEmbedder(Options{Model: m.write(t)}).Model(t.Context())).Name }
	original := name(newTiny(1))
	if moved := name(newTiny(1)); moved != original {
		t.Errorf("a copy is %q, and the original %q", moved, original)
	}
	if name(newTiny(2)) == original || name(newTiny(1).edit(poolingFile, "mean_tokens", "cls_token")) == original {
		t.Error("other vectors have the same name")
	}
}

func TestCancellingLeavesTheModelUsable(t *testing.T) {
	e := NewEmbedder(Options{Model: newTiny(1).write(t)})
	m := must(e.loader.get(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	_, err := e.loader.run(ctx, m, m.exact, []string{"a"}, func(text string) bert.Sequence {
		cancel()
		return bert.Sequence{Tokens: m.tokenizer.Single(text, m.maxTokens)}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if must(e.loader.get(t.Context())) != m {
		t.Error("the model was loaded again")
	}
}

func TestPrefixesAreUsedCountedAndNamed(t *testing.T) {
	m := newTiny(1)
	dir := m.write(t)
	e := NewEmbedder(Options{Model: dir, QuestionPrefix: "q ", DocumentPrefix: "p r "})
	for purpose, want := range map[provider.Purpose]string{provider.Question: "q a b", provider.Document: "p r a b"} {
		expectMean(t, must(e.Embed(t.Context(), purpose, []string{"a b"}))[0], m.encode(want))
	}
	if counts := must(e.CountTokens(t.Context(), []string{"a b", strings.Repeat("a ", 500)})); !slices.Equal(counts, []int{4, 502}) {
		t.Errorf("the counts are %v", counts)
	}
	if must(e.Model(t.Context())) == must(NewEmbedder(Options{Model: dir}).Model(t.Context())) {
		t.Error("other vectors have the same name")
	}
}

func TestTruncateDimIsHonoured(t *testing.T) {
	m := newTiny(1)
	whole := must(NewEmbedder(Options{Model: m.write(t)}).Embed(t.Context(), provider.Document, []string{"a b"}))[0]
	m.files[promptsFile] = `{"truncate_dim":5}`
	e := NewEmbedder(Options{Model: m.write(t)})
	got := must(e.Embed(t.Context(), provider.Document, []string{"a b"}))[0]
	if !slices.Equal(got, bert.Normalise(whole[:5])) || must(e.Model(t.Context())).Dimensions != 5 {
		t.Errorf("got %v, want %v", got, whole[:5])
	}
}

func TestADotProductNeedsUnitVectors(t *testing.T) {
	m := newTiny(1)
	m.files[promptsFile] = `{"similarity_fn_name":"dot"}`
	if err := NewEmbedder(Options{Model: m.write(t)}).Fetch(t.Context()); err == nil || !strings.Contains(err.Error(), `similarity_fn_name "dot"`) {
		t.Errorf("got %v", err)
	}
	m.edit(modulesFile, "}]", `},{"type":"sentence_transformers.models.Normalize"}]`)
	if err := NewEmbedder(Options{Model: m.write(t)}).Fetch(t.Context()); err != nil {
		t.Error(err)
	}
}
