package vectors_test

import (
	"context"
	"hash/crc32"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/provider"
)

// accompanied has a bridge that swaps cats for boats, to show when it was crossed.
type accompanied struct {
	provider.Embedder
	other provider.Embedder
}

func (a accompanied) Companion() *provider.Companion {
	return &provider.Companion{Embedder: a.other, Bridge: func(v []float32) []float32 { return append([]float32{v[1], v[0]}, v[2:]...) }}
}

func TestEachTextIsEmbeddedOnceAndOlderVectorsAreIgnored(t *testing.T) {
	t.Parallel()
	english, other := featuretest.NewModel("english", 16), featuretest.NewModel("other", 16)
	s := open(t, english)
	s.Say("boat", "the boat leaks")
	s.Say("bread", "Ich habe heute das bread nicht gegessen")
	s.embed()
	s.embedder = accompanied{english, other}
	s.Restart()
	s.Say("cat", "Моя cat спит на диване весь день")
	if status := s.embed(); status.Status != health.OK || english.Documents.Load() != 2 || other.Documents.Load() != 2 {
		t.Errorf("the models embedded %d and %d texts: %+v", english.Documents.Load(), other.Documents.Load(), status)
	}
	for query, want := range map[string]string{"ship": "boat", "loaf": "bread", "kitten": "cat"} {
		if r := s.Means(recall.RecallRequest{Query: query}, want, health.OK); r.Arms["vector"].Hits != 3 {
			t.Errorf("%q: %+v", query, r.Arms)
		}
	}
}

func TestEnglishGoesOnWithoutItsCompanion(t *testing.T) {
	t.Parallel()
	other := featuretest.NewModel("other", 16)
	other.Down.Store(true)
	s := open(t, accompanied{featuretest.NewModel("english", 16), other})
	s.Say("cat", "the cat sleeps")
	s.Say("boat", "the boat leaks")
	s.Means(recall.RecallRequest{Query: "kitten"}, "cat", health.OK)
	const foreign = "Где сейчас спит мой kitten?"
	featuretest.Mentions(t, s.Means(recall.RecallRequest{Query: foreign}, "cat", health.Partial).Arms["vector"].Reason, "the model is down")

	s.Say("bread", "Ich habe heute das bread nicht gegessen")
	s.Say("later", "another ship")
	featuretest.Mentions(t, s.embed().Reason, "1 event is not embedded: the model is down")
	featuretest.Mentions(t, s.Means(recall.RecallRequest{Query: "kitten"}, "cat", health.Partial).Arms["vector"].Reason, "the model is down")

	other.Down.Store(false)
	s.embed()
	s.Means(recall.RecallRequest{Query: "loaf"}, "bread", health.OK)
	s.Means(recall.RecallRequest{Query: "Где сейчас стоит мой ship?"}, "cat", health.OK) // The bridge swaps the two.
}

// crowded gives every two texts a cosine of 0.8 or more, as e5 does.
type crowded struct{}

func (crowded) Model(context.Context) (provider.Model, error) {
	return provider.Model{Name: "crowded"}, nil
}

func (crowded) Embed(_ context.Context, _ provider.Purpose, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vector := make([]float32, 4096)
		vector[0], vector[1+crc32.ChecksumIEEE([]byte(text))%4095] = 2, 1
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func TestClosenessIsOnOneScale(t *testing.T) {
	t.Parallel()
	s := open(t, crowded{})
	s.Node("same", map[string]any{"text": "the cat sleeps"})
	s.Node("other", map[string]any{"text": "the boat leaks"})
	q := featuretest.Must(s.Recaller.Search(t.Context(), recall.RecallRequest{Query: "the cat sleeps"}, time.Time{}))(t)
	if hits := q.Rankings["vector"].Hits; len(hits) != 2 || hits[0].Score < 0.98 || hits[1].Score > 0.1 {
		t.Errorf("got %+v", hits)
	}
}
