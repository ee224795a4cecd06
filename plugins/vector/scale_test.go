package main

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

// clustered returns a source of vectors around forty topics, all of which lean
// one way, as a model's do.
func clustered(r *rand.Rand, dimension int) func() []float32 {
	lean, topics := randomVector(r, dimension), make([][]float32, 40)
	for i := range topics {
		topics[i] = randomVector(r, dimension)
	}
	return func() []float32 {
		vector := randomVector(r, dimension)
		for i, x := range plugintest.Pick(r, topics...) {
			vector[i] += x + lean[i]
		}
		return vector
	}
}

func TestTheCoarsePassFindsWhatFloatsWould(t *testing.T) {
	const sources, questions, limit = 12_000, 20, 10
	r, p := rand.New(rand.NewPCG(1, 2)), sdktest.New(t, newPlugin())
	next, vectors := clustered(r, 200), make([][]float32, sources+1)
	for _, i := range r.Perm(sources) {
		vectors[i+1] = next()
		p.Apply(derived(chunkOf("model", uint64(i+1), 0, 1, vectors[i+1]...)))
	}
	for _, share := range []float64{1, 0.4, 0.01} {
		var allowed []uint64
		for offset := range uint64(sources) {
			if r.Float64() < share {
				allowed = append(allowed, offset+1)
			}
		}
		found, scores := 0, make([]float64, sources+1)
		for range questions {
			vector := next()
			for _, offset := range allowed {
				scores[offset] = cosine(vector, vectors[offset])
			}
			slices.SortFunc(allowed, func(a, b uint64) int { return cmp.Compare(scores[b], scores[a]) })
			for _, hit := range ask[searchResult](t, p, "search", object{"vector": vector}, allowing(allowed...)).Hits {
				if math.Abs(hit.Score-scores[hit.Offset]) > 0.001 {
					t.Fatalf("%+v is not allowed, or should score %f", hit, scores[hit.Offset])
				}
				if slices.Contains(allowed[:limit], hit.Offset) {
					found++
				}
			}
		}
		if recall := float64(found) / (questions * limit); recall < 0.99 {
			t.Errorf("with a share of %v allowed, recall is %v", share, recall)
		}
	}
}

func TestOneLongTextDoesNotCrowdOutTheRest(t *testing.T) {
	const chunks = 4000
	r, p := rand.New(rand.NewPCG(3, 4)), sdktest.New(t, newPlugin())
	topic := randomVector(r, 128)
	for i := range chunks {
		near := slices.Clone(topic)
		near[i%128] += float32(i) / chunks
		p.Apply(derived(chunkOf("model", 1, i, chunks, near...)), derived(chunkOf("model", uint64(i+2), 0, 1, randomVector(r, 128)...)))
	}
	got := ask[searchResult](t, p, "search", object{"vector": topic}, nil).Hits
	want := ask[searchResult](t, p, "search", object{"vector": topic, "exact": true}, nil).Hits
	if len(got) != 10 || got[0].Offset != 1 || !slices.Equal(got, want) {
		t.Errorf("hits %v, want %v", got, want)
	}
}

// The sandbox has the host's kernels, large batches and views. sdktest has the
// SDK's plain Go and one event at a time.
func TestTheSandboxAgreesWithNativeCode(t *testing.T) {
	ctx, native := t.Context(), sdktest.New(t, newPlugin())
	store := must(runtime.Open(ctx, runtime.Options{InMemory: true, Lazy: true, CacheDir: plugintest.CacheDir()}))
	defer store.Close()
	must(store.Install(ctx, runtime.InstallRequest{Module: plugintest.Build(t, ".", "")}))
	r := rand.New(rand.NewPCG(5, 6))
	next := clustered(r, 130)
	var events []event.Event
	for i := range 7000 {
		id := strconv.Itoa(i)
		events = append(events, plugintest.Node(id, plugintest.Properties{"name": id}), brought(id, "", next()...))
	}
	for batch := range slices.Chunk(events, 1000) {
		first := must(store.Append(ctx, "", batch...)).LastOffset - uint64(len(batch)) + 1
		for i, e := range batch {
			e.Offset = first + uint64(i)
			native.Apply(e)
		}
	}
	for _, arguments := range []object{{}, {"limit": 3, "exact": true}, {"known_by": native.Offset() - 9001}} {
		arguments["vector"] = next()
		answer := must(store.Query(ctx, runtime.QueryRequest{Plugin: "vector", Query: "search", Arguments: must(json.Marshal(arguments))}))
		var got searchResult
		if err := json.Unmarshal(answer.Result, &got); err != nil {
			t.Fatal(err)
		}
		want := ask[searchResult](t, native, "search", arguments, nil)
		if len(got.Hits) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("the sandbox answers %+v, and native code %+v", got, want)
		}
	}
}
