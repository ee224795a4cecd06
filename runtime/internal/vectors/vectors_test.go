package vectors_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/vectors"
	"github.com/memrt/memrt/runtime/provider"
)

type fixture struct {
	*featuretest.Base
	embedder provider.Embedder
}

func open(t *testing.T, embedder provider.Embedder) *fixture {
	s := &fixture{embedder: embedder}
	s.Base = featuretest.New(t, storage.Config{}, func(b *featuretest.Base) { b.JoinRecall(s.embedder) })
	return s
}

// embed works off the backlog as far as the model allows, and says what is left.
func (s *fixture) embed() *vectors.EmbeddingStatus {
	s.T.Helper()
	ctx, deadline := s.T.Context(), s.Reads.Deadline()
	s.Vectors.Retry(event.DefaultTenant)
	featuretest.Check(s.T, s.Vectors.Await(ctx, event.DefaultTenant, deadline, 4))
	at := featuretest.Must(s.Reads.Point(ctx, event.DefaultTenant, timeline.AsOf{}, 0))(s.T)
	return featuretest.Must(s.Vectors.Status(ctx, at))(s.T)
}

func TestAChangedModelEmbedsAgainInItsOwnSpace(t *testing.T) {
	t.Parallel()
	undeclared := featuretest.NewModel("b", 24)
	undeclared.Declared.Dimensions = 0
	s := open(t, nil)
	s.Say("cat", "the cat sleeps")
	s.Say("boat", "the boat leaks")
	for _, m := range []*featuretest.Model{featuretest.NewModel("a", 16), featuretest.NewModel("b", 16), featuretest.NewModel("b", 8), undeclared} {
		s.embedder = m
		s.Restart()
		if r := s.Means(recall.RecallRequest{Query: "kitten"}, "cat", health.OK); m.Documents.Load() != 2 || r.Arms["vector"].Hits != 2 {
			t.Errorf("%+v embedded %d texts: %+v", m.Declared, m.Documents.Load(), r.Arms)
		}
	}
}

func TestAFailingModelIsNamedAndTheOtherArmsAnswer(t *testing.T) {
	t.Parallel()
	m := featuretest.NewModel("a", 16)
	s := open(t, m)
	s.Say("cat", "the cat sleeps")
	m.Down.Store(true)
	featuretest.Mentions(t, s.Means(recall.RecallRequest{Query: "kitten"}, "", health.Unavailable).Arms["vector"].Reason, "the model is down")
	s.Finds(recall.RecallRequest{Query: "cat"}, "cat")
	featuretest.Mentions(t, s.embed().Reason, "1 event is not embedded: the model is down")

	m.Down.Store(false)
	m.Dimensions = 12
	featuretest.Mentions(t, s.embed().Reason, "12 dimensions", "16")
	s.embedder = featuretest.NewModel("a", 16)
	s.Restart()
	s.Means(recall.RecallRequest{Query: "kitten"}, "cat", health.OK)
}

func TestALongTextIsFoundByItsEnd(t *testing.T) {
	t.Parallel()
	s := open(t, featuretest.NewModel("a", 16))
	s.Say("long", strings.Repeat("Nothing much happened then. ", 9000)+"At last the bread came.")
	s.Say("cat", "the cat sleeps")
	r := s.Means(recall.RecallRequest{Query: "loaf", MinRelevance: new(0.0)}, "long", health.OK)
	featuretest.Mentions(t, r.Hits[0].Text, "bread")
	if !r.Hits[0].Truncated || len(r.Hits) != 2 {
		t.Errorf("got %+v", r.Hits)
	}
}

func TestARefusedTextHasOneTurn(t *testing.T) {
	t.Parallel()
	var sawTheEnd atomic.Bool
	s := open(t, featuretest.Watched{Embedder: featuretest.NewModel("a", 16), Called: func(texts []string) {
		if strings.Contains(texts[len(texts)-1], "Finis") {
			sawTheEnd.Store(true)
		}
	}})
	s.Say("long", "First came poison. "+strings.Repeat("Nothing much happened then. ", 20_000)+"Finis.")
	if status := s.embed(); sawTheEnd.Load() || !strings.Contains(status.Reason, "cannot read that") {
		t.Errorf("the model saw the end: %t, and the status is %+v", sawTheEnd.Load(), status)
	}
}

func TestThePastHasVectorsThatWereMadeLater(t *testing.T) {
	t.Parallel()
	s := open(t, featuretest.NewModel("a", 16))
	then := timeline.AsOfOffset(s.Node("pet", map[string]any{"text": "a cat"}))
	s.Write("changed", event.NodeEntity("n", "pet"), event.NodeUpdated{Properties: map[string]any{"text": "a boat"}})
	s.Say("later", "the cat sleeps")
	if r := s.Means(recall.RecallRequest{Query: "kitten", AsOf: then}, "pet", health.OK); len(r.Hits) != 1 {
		t.Errorf("got %+v", r.Hits)
	}
	s.Means(recall.RecallRequest{Query: "kitten"}, "later", health.OK)
}
