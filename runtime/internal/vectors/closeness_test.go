package vectors

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
)

func realSpace(t *testing.T, name string) (*Space, *local.Embedder, provider.Model) {
	if os.Getenv("MEMRT_TEST_MODEL") == "" {
		t.Skip("set MEMRT_TEST_MODEL=1 to download the models")
	}
	embedder := local.NewEmbedder(local.Options{Model: name})
	model, err := embedder.Model(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return &Space{Worker: embedding.New(nil, embedder, nil)}, embedder, model
}

func TestModelsHaveTheirKnownScales(t *testing.T) {
	for _, name := range []string{local.DefaultEmbedder, local.MultilingualEmbedder} {
		sp, _, model := realSpace(t, name)
		model.Name = "unknown"
		got, err := sp.measure(t.Context(), model)
		if want := knownScales[name]; err != nil || math.Hypot(got.unrelated-want.unrelated, got.related-want.related) > 0.002 {
			t.Errorf("%s measures %+v, not %+v: %v", name, got, want, err)
		}
	}
}

func TestModelsReadTheirChunksWhole(t *testing.T) {
	text := strings.Repeat("Die Krankenversicherung übernimmt die Kosten der Zahnbehandlung nur nach vorheriger Genehmigung. ", 30) +
		strings.Repeat("Hydroxychloroquine and azithromycin potentiate ventricular tachyarrhythmia in hypokalaemia. ", 30)
	for _, name := range []string{local.DefaultEmbedder, local.MultilingualEmbedder} {
		sp, embedder, model := realSpace(t, name)
		sp.FillsWindow = name == local.MultilingualEmbedder
		chunks, err := sp.Chunks(t.Context(), model, text)
		if err != nil {
			t.Fatal(err)
		}
		for _, chunk := range chunks {
			if counts, err := embedder.CountTokens(t.Context(), []string{chunk.Text}); err != nil || counts[0] > model.MaxTokens {
				t.Errorf("%s reads %d tokens, but the chunk at %d has %v: %v", name, model.MaxTokens, chunk.Start, counts, err)
			}
		}
	}
}
