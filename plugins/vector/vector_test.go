package main

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/plugins/vector/internal/space"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func chunkOf(model string, source uint64, chunk, chunks int, vector ...float32) event.EmbeddingDerived {
	e := event.EmbeddingDerived{SourceID: "source", SourceOffset: source, Model: model, Chunk: chunk, Chunks: chunks, Start: 100 * chunk}
	if err := e.SetVector(vector); err != nil {
		panic(err)
	}
	return e
}

func derived(payload event.EmbeddingDerived) event.Event {
	return plugintest.Event("embedding", payload)
}

func brought(id, model string, vector ...float32) event.Event {
	e := plugintest.Event(event.VectorEntity(plugintest.Entity(id)), event.VectorStored{Text: id})
	e.Metadata = must(json.Marshal(event.VectorMetadata{Embedding: vector, Model: model}))
	return e
}

func allowing(offsets ...uint64) []byte {
	bitmap := roaring64.BitmapOf(offsets...)
	bitmap.RunOptimize()
	return must(bitmap.ToBytes())
}

func ask[R any](t *testing.T, p *sdktest.Projection, query string, arguments object, allow []byte) (result R) {
	t.Helper()
	if err := p.TryQuery(query, arguments, allow, &result); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return result
}

func offsetsOf(hits []space.Hit) (offsets []uint64) {
	for _, hit := range hits {
		offsets = append(offsets, hit.Offset)
	}
	return offsets
}

func TestABroughtVectorFollowsItsNode(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	node, vector := plugintest.Node("a", nil), brought("a", "", 1, 0)
	steps := []struct {
		event event.Event
		want  []uint64
	}{
		{vector, []uint64{1}},
		{node, []uint64{2}},
		{plugintest.Event(node.EntityID, event.NodeUpdated{}), []uint64{3}},
		{plugintest.Event(vector.EntityID, event.VectorDeleted{}), nil},
		{vector, []uint64{3}},
		{plugintest.Event(node.EntityID, event.NodeDeleted{}), nil},
		{node, nil},
		{plugintest.Event(node.EntityID, event.NodeDeleted{}), nil},
		{vector, nil},
		{node, []uint64{10}},
	}
	for i, step := range steps {
		p.Apply(step.event)
		for then := range i + 1 {
			arguments := object{"vector": []int{3, 4}, "known_by": then + 1}
			if then == i {
				delete(arguments, "known_by")
			}
			if got := offsetsOf(ask[searchResult](t, p, "search", arguments, nil).Hits); !slices.Equal(got, steps[then].want) {
				t.Errorf("after event %d, known by %d: hits %v, want %v", i+1, then+1, got, steps[then].want)
			}
		}
	}
}

func twoModels(t *testing.T) *sdktest.Projection {
	p := sdktest.New(t, newPlugin())
	p.Apply(plugintest.Node("a", nil), plugintest.Node("b", nil), plugintest.Node("gone", nil), plugintest.Node("plain", nil),
		brought("a", "", 1, 0), brought("b", "", 1, 1), brought("loose", "", -1, 0),
		derived(chunkOf("old", 1, 0, 1, 0, 1)), derived(chunkOf("new", 1, 0, 2, 1, 0, 0)), derived(chunkOf("new", 2, 0, 1, 0, 1, 0)),
		plugintest.Event(plugintest.Entity("gone"), event.NodeDeleted{}))
	return p
}

func TestAnswers(t *testing.T) {
	p := twoModels(t)
	for _, c := range []struct{ query, arguments, want string }{
		{"search", `{"vector":[1e300,0,0]}`, `{"hits":[{"offset":1,"score":1},{"offset":2,"score":0}],"vectors":2}`},
		{"search", `{"vector":[0,1e-300],"model":"old"}`, `{"hits":[{"offset":1,"score":1}],"vectors":1}`},
		{"search", `{"vector":[1],"model":"next"}`, `{"hits":[],"vectors":0}`},
		{"similar", `{"entity_id":"node:concept:a","model":"caller","limit":1}`, `{"hits":[{"offset":2,"score":0.707107}],"offset":1,"model":"caller","vectors":3}`},
		{"similar", `{"entity_id":"vec:node:concept:loose"}`, `{"hits":[{"offset":2,"score":-0.707107},{"offset":1,"score":-1}],"offset":7,"model":"caller","vectors":3}`},
		{"similar", `{"offset":1,"model":"next"}`, `{"hits":[],"offset":1,"model":"next","vectors":0}`},
		{"missing", `{"model":"new"}`, `{"offsets":[1],"count":1}`},
		{"missing", `{"model":"new","limit":0}`, `{"offsets":[],"count":1}`},
	} {
		var got json.RawMessage
		p.Query(c.query, c.arguments, &got)
		if string(got) != c.want {
			t.Errorf("%s %s\n got %s\nwant %s", c.query, c.arguments, got, c.want)
		}
	}
	for dimension, want := range map[int][]uint64{3: {1}, 4: {1, 2}} {
		if got := ask[missingResult](t, p, "missing", object{"model": "new", "dimension": dimension}, allowing(1, 2)); !slices.Equal(got.Offsets, want) {
			t.Errorf("missing in %d dimensions: %v, want %v", dimension, got.Offsets, want)
		}
	}
}

func TestWrongQuestions(t *testing.T) {
	p := twoModels(t)
	for _, c := range []struct{ query, arguments, want string }{
		{"search", `{"vector":[1,2,3,4]}`, `4 dimensions, but "caller" has 2, "old" has 2, "new" has 3`},
		{"search", `{"vector":[1,2],"model":"new"}`, `2 dimensions, but "new" has 3`},
		{"search", `{"vector":[1,2]}`, `2 spaces ("caller" has 2, "old" has 2): name one`},
		{"search", `{"vector":[0,0,0]}`, "no direction"},
		{"search", `{"vector":[]}`, "no direction"},
		{"search", `{"vector":[1,2,3],"limit":0}`, "from 1 to 10000"},
		{"similar", `{}`, "either offset or entity_id"},
		{"similar", `{"offset":1}`, "3 spaces"},
		{"similar", `{"offset":0}`, "has no vector"},
		{"similar", `{"offset":2,"model":"old"}`, `no vector of the model "old"`},
		{"similar", `{"entity_id":"node:concept:plain"}`, "offset 4 has no vector"},
		{"similar", `{"entity_id":"node:concept:gone"}`, "is deleted"},
		{"similar", `{"entity_id":"nobody"}`, "is no node"},
		{"missing", `{"model":""}`, "model is empty"},
	} {
		if err := p.TryQuery(c.query, c.arguments, nil, new(any)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.80s: error %v, want %q", c.query, c.arguments, err, c.want)
		}
	}
}

func TestWrongEventsChangeNothing(t *testing.T) {
	p := twoModels(t)
	spoilt := func(change func(*event.EmbeddingDerived)) event.Event {
		e := chunkOf("other", 1, 0, 1, 1, 2)
		change(&e)
		return derived(e)
	}
	before := ask[statsResult](t, p, "stats", nil, nil)
	for want, e := range map[string]event.Event{
		"format 2":               spoilt(func(e *event.EmbeddingDerived) { e.Format = 2 }),
		"fine must have 1 bytes": spoilt(func(e *event.EmbeddingDerived) { e.Fine = []byte{1, 2} }),
		"vector is empty or all": spoilt(func(e *event.EmbeddingDerived) { e.Vector, e.Fine = []byte{0, 0}, []byte{0xf0} }),
		"source_offset is 0":     spoilt(func(e *event.EmbeddingDerived) { e.SourceOffset = 0 }),
		"chunk is 1":             spoilt(func(e *event.EmbeddingDerived) { e.Chunk = 1 }),
		"model is 0 bytes":       spoilt(func(e *event.EmbeddingDerived) { e.Model = "" }),
		"model is 2000 bytes":    brought("a", strings.Repeat("m", 2000), 1),
		"embedding is empty or":  brought("a", "", 0, 0),
		"has 8193 dimensions":    brought("a", "", make([]float32, event.MaxDimension+1)...),
		"metadata":               plugintest.Event("vec:a", event.VectorStored{}),
	} {
		if err := p.TryApply(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
	if after := ask[statsResult](t, p, "stats", nil, nil); !slices.Equal(before.Spaces, after.Spaces) {
		t.Errorf("stats went from %v to %v", before, after)
	}
}

func TestTheWriterRefusesAVectorWithNoDirection(t *testing.T) {
	tooLong := slices.Repeat([]float32{1}, event.MaxDimension+1)
	for _, vector := range [][]float32{nil, {0, 0}, {1, float32(math.NaN())}, {float32(math.Inf(-1))}, tooLong} {
		if err := new(event.EmbeddingDerived).SetVector(vector); err == nil {
			t.Errorf("SetVector took %v", vector[:min(2, len(vector))])
		}
	}
}

func TestTheLongestVectorDoesNotOverflow(t *testing.T) {
	p, vector := sdktest.New(t, newPlugin()), slices.Repeat([]float32{-1}, event.MaxDimension)
	p.Apply(derived(chunkOf("wide", 1, 0, 1, vector...)))
	if hits := ask[searchResult](t, p, "search", object{"vector": vector}, nil).Hits; hits[0].Score != 1 {
		t.Errorf("a vector's cosine with itself is %v", hits[0].Score)
	}
}
