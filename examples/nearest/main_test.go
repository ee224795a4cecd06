package main

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

// synonyms is an embedder that knows three topics, and that a test can hold up.
type synonyms struct{ held sync.RWMutex }

func (*synonyms) Model(context.Context) (provider.Model, error) {
	return provider.Model{Name: "synonyms", Dimensions: 4}, nil
}

func (s *synonyms) Embed(_ context.Context, purpose provider.Purpose, texts []string) (vectors [][]float32, _ error) {
	if purpose == provider.Document {
		s.held.RLock()
		defer s.held.RUnlock()
	}
	for _, text := range texts {
		vector := []float32{0, 0, 0, 0.1}
		for word, topic := range map[string]int{"cat": 0, "kitten": 0, "boat": 1, "ship": 1, "bread": 2, "baguette": 2} {
			vector[topic] += float32(strings.Count(text, word))
		}
		// Texts on no topic differ by their length, as unrelated texts do in a real model.
		vector[3] *= float32(len(text)%2*2 - 1)
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestItKeepsItsContract(t *testing.T) {
	t.Parallel()
	if report := must(contracts.Check(t.Context(), plugintest.Build(t, ".", ""), contracts.Options{}))(t); !report.OK || len(report.Findings) > 0 {
		t.Errorf("got %+v", report.Findings)
	}
}

func TestItAnswersRecallByMeaning(t *testing.T) {
	t.Parallel()
	for _, builtin := range []string{"in place", "removed"} {
		t.Run("with vector "+builtin, func(t *testing.T) {
			ctx, model := t.Context(), new(synonyms)
			store := must(runtime.Open(ctx, runtime.Options{Dir: t.TempDir(), Embedder: model, Lazy: true, Wait: 5 * time.Minute}))(t)
			defer store.Close()
			say := func(id, text string) uint64 {
				e := must(event.New("chat:"+id, event.MessageRecorded{Speaker: "Ada", Text: text}))(t)
				e.ID, e.Metadata = id, []byte(`{"project":"home"}`)
				return must(store.Append(ctx, "", e))(t).LastOffset
			}
			finds := func(request runtime.RecallRequest, best string, status runtime.Health) runtime.Arm {
				t.Helper()
				r := must(store.Recall(ctx, request))(t)
				arm := r.Arms["nearest"]
				if _, asked := r.Arms["vector"]; asked || arm.Status != status || len(r.Hits) == 0 || r.Hits[0].ID != best || r.Hits[0].Shares["nearest"] == 0 {
					t.Fatalf("%q should find %s: %+v", request.Query, best, r)
				}
				return arm
			}

			say("boat", "the boat leaks")
			then := say("both", "the cat eats bread")
			must(store.Sync(ctx, runtime.StatusRequest{}))(t)
			if builtin == "removed" {
				must(store.Remove(ctx, "vector"))(t)
			}
			must(store.Install(ctx, runtime.InstallRequest{Module: plugintest.Build(t, ".", "")}))(t)
			finds(runtime.RecallRequest{Query: "ship"}, "boat", runtime.OK)

			model.held.Lock()
			say("cat", "the cat sleeps")
			must(store.Status(ctx, runtime.StatusRequest{}))(t)
			behind := finds(runtime.RecallRequest{Query: "kitten", Wait: time.Second}, "both", runtime.Partial)
			model.held.Unlock()
			if !strings.Contains(behind.Reason, "1 event is not embedded yet") {
				t.Errorf("got %+v", behind)
			}
			finds(runtime.RecallRequest{Query: "kitten"}, "cat", runtime.OK)
			finds(runtime.RecallRequest{Query: "kitten", AsOf: runtime.AsOfOffset(then)}, "both", runtime.OK)

			told := must(store.Deliver(ctx, runtime.DeliverRequest{Project: "home", Session: "s", Prompt: "Is my ship seaworthy?", Wait: time.Minute}))(t)
			if told.Status != runtime.OK || strings.Join(told.Delivered, " ") != "boat" {
				t.Errorf("got %+v", told)
			}

			must(store.Remove(ctx, "nearest"))(t)
			after := must(store.Recall(ctx, runtime.RecallRequest{Query: "kitten"}))(t).Arms["vector"]
			if builtin == "removed" && !strings.Contains(after.Reason, "--builtin vector") || builtin == "in place" && after.Hits == 0 {
				t.Errorf("once it is removed, vector gives %+v", after)
			}
		})
	}
}
