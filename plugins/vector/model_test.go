package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/plugins/vector/internal/space"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

// tolerance is what quantising may cost a cosine in a few dimensions.
const tolerance = 0.003

var dimensions = map[string]int{"caller": 5, "small": 5, "large": 19}

// step is one event of a history. Its offset is its place, from 1.
type step struct {
	eventType, id, model string
	vector               []float32
	source               uint64
	chunk                int
}

func chunksOf(source uint64) int { return int(source%3) + 1 }

func randomVector(r *rand.Rand, dimension int) []float32 {
	vector := make([]float32, dimension)
	for i := range vector {
		vector[i] = float32(r.NormFloat64())
	}
	return vector
}

func randomStep(r *rand.Rand, offset uint64) step {
	s := step{id: fmt.Sprint(r.IntN(8)), model: plugintest.Pick(r, "caller", "small", "large"), source: 1 + r.Uint64N(offset)}
	s.eventType = plugintest.Pick(r, event.TypeEmbeddingDerived, event.TypeEmbeddingDerived, event.TypeEmbeddingDerived,
		event.TypeVectorStored, event.TypeVectorStored, event.TypeVectorStored, event.TypeVectorDeleted,
		event.TypeNodeCreated, event.TypeNodeUpdated, event.TypeNodeUpdated, event.TypeNodeDeleted)
	s.vector, s.chunk = randomVector(r, dimensions[s.model]), r.IntN(chunksOf(s.source))
	return s
}

func (s step) event() event.Event {
	switch entity := plugintest.Entity(s.id); s.eventType {
	case event.TypeEmbeddingDerived:
		return derived(chunkOf(s.model, s.source, s.chunk, chunksOf(s.source), s.vector...))
	case event.TypeVectorStored:
		return brought(s.id, s.model, s.vector...)
	case event.TypeVectorDeleted:
		return plugintest.Event(event.VectorEntity(entity), event.VectorDeleted{})
	case event.TypeNodeCreated:
		return plugintest.Node(s.id, nil)
	case event.TypeNodeUpdated:
		return plugintest.Event(entity, event.NodeUpdated{})
	default:
		return plugintest.Event(entity, event.NodeDeleted{})
	}
}

// vectorsOf replays a history, and returns a model's vectors by offset.
func vectorsOf(history []step, model string, knownBy uint64) map[uint64][]step {
	under, latest, stored, deleted := map[uint64][]step{}, map[string]uint64{}, map[string]uint64{}, map[string]bool{}
	for i, s := range history {
		switch offset := uint64(i + 1); {
		case s.eventType == event.TypeEmbeddingDerived && s.model == model && s.source <= knownBy:
			under[s.source] = append(under[s.source], s)
		case offset > knownBy:
		case s.eventType == event.TypeVectorStored:
			stored[s.id] = offset
		case s.eventType == event.TypeVectorDeleted:
			delete(stored, s.id)
		case s.eventType == event.TypeNodeCreated, s.eventType == event.TypeNodeUpdated && latest[s.id] != 0:
			latest[s.id], deleted[s.id] = offset, false
		case s.eventType == event.TypeNodeDeleted && latest[s.id] != 0:
			latest[s.id], deleted[s.id] = 0, true
			delete(stored, s.id)
		}
	}
	for id, own := range stored {
		if s, offset := history[own-1], cmp.Or(latest[id], own); s.model == model && !deleted[id] {
			s.chunk = 0
			under[offset] = append(under[offset], s)
		}
	}
	return under
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

// question is a search, with the model's answer.
type question struct {
	vector []float32
	limit  int
	under  map[uint64][]step // only what is allowed
}

func (q question) score(offset uint64) float64 {
	best := math.Inf(-1)
	for _, s := range q.under[offset] {
		best = max(best, cosine(q.vector, s.vector))
	}
	return best
}

func (q question) check(t *testing.T, hits []space.Hit) {
	t.Helper()
	want := slices.SortedFunc(maps.Keys(q.under), func(a, b uint64) int { return cmp.Compare(q.score(b), q.score(a)) })
	want = want[:min(len(want), q.limit)]
	if len(hits) != len(want) || len(slices.Compact(slices.Sorted(slices.Values(offsetsOf(hits))))) != len(want) {
		t.Fatalf("hits %v, want %v", hits, want)
	}
	for i, hit := range hits {
		fromChunk := slices.ContainsFunc(q.under[hit.Offset], func(s step) bool {
			return int(hit.Start) == 100*s.chunk && math.Abs(cosine(q.vector, s.vector)-hit.Score) < tolerance
		})
		if !fromChunk || math.Abs(hit.Score-q.score(want[i])) > tolerance {
			t.Fatalf("hit %d is %+v, want offset %d at %f", i, hit, want[i], q.score(want[i]))
		}
	}
}

func TestAgainstTheModel(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, p := rand.New(rand.NewPCG(seed, 0)), sdktest.New(t, newPlugin())
			var history []step
			for range 200 {
				history = append(history, randomStep(r, uint64(len(history)+1)))
				p.Apply(history[len(history)-1].event())
				compare(t, r, p, history)
			}
		})
	}
}

func compare(t *testing.T, r *rand.Rand, p *sdktest.Projection, history []step) {
	model, now := plugintest.Pick(r, "caller", "small", "large"), uint64(len(history))
	var allowed []uint64
	share := plugintest.Pick(r, 0.03, 0.5, 1)
	for offset := range now + 1 {
		if r.Float64() < share {
			allowed = append(allowed, offset)
		}
	}
	knownBy := plugintest.Pick(r, now, r.Uint64N(now+1))
	q := question{randomVector(r, dimensions[model]), 1 + r.IntN(12), vectorsOf(history, model, knownBy)}
	maps.DeleteFunc(q.under, func(offset uint64, _ []step) bool { return !slices.Contains(allowed, offset) })

	got := ask[searchResult](t, p, "search", object{"vector": q.vector, "model": model, "limit": q.limit, "known_by": knownBy}, allowing(allowed...))
	q.check(t, got.Hits)
	q.limit += len(history)
	q.check(t, ask[searchResult](t, p, "search", object{"vector": q.vector, "model": model, "limit": q.limit, "known_by": knownBy}, allowing(allowed...)).Hits)
	q.limit -= len(history)
	today := vectorsOf(history, model, now)
	if got.Vectors != len(today) {
		t.Fatalf("%d vectors, want %d", got.Vectors, len(today))
	}
	if subject := r.Uint64N(now + 1); knownBy == now && len(today[subject]) == 1 {
		q.vector = today[subject][0].vector
		delete(q.under, subject)
		q.check(t, ask[similarResult](t, p, "similar", object{"offset": subject, "model": model, "limit": q.limit}, allowing(allowed...)).Hits)
	}

	want := slices.DeleteFunc(slices.Clone(allowed), func(offset uint64) bool {
		seen := map[int]bool{}
		for _, s := range today[offset] {
			if s.eventType == event.TypeEmbeddingDerived {
				seen[s.chunk] = true
			}
		}
		return len(seen) == chunksOf(offset)
	})
	lacking := ask[missingResult](t, p, "missing", object{"model": model, "limit": q.limit}, allowing(allowed...))
	if int(lacking.Count) != len(want) || !slices.Equal(lacking.Offsets, want[:min(len(want), q.limit)]) {
		t.Fatalf("missing %+v, want %v", lacking, want)
	}
}
