package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/sdktest"
)

func TestExpandReachesExactlyTheNodesWithinTwoHops(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	p, m := sdktest.New(t, newPlugin()), plugintest.NewModel()
	for range 400 {
		entity, payload := plugintest.Change(r)
		p.Apply(plugintest.Event(entity, payload))
		m.Fold(entity, payload)
		if !m.Has(entity) {
			continue
		}
		weighty := plugintest.NewModel()
		weighty.Nodes = m.Nodes
		for id, e := range m.Edges {
			if e.Weight == nil || *e.Weight > 0 {
				weighty.Edges[id] = e
			}
		}
		want := 0
		for _, hops := range distances(weighty, entity, "both", "", false) {
			if hops == 1 || hops == 2 {
				want++
			}
		}
		var got sdk.Hits
		p.Query("expand", object{"seeds": []object{{"id": entity, "score": 1}}, "limit": 1000}, &got)
		if len(got.Hits) != want {
			t.Fatalf("from %s: %d hits, want %d", entity, len(got.Hits), want)
		}
	}
}

func TestAHubSaysLittleOfEachNeighbour(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	p.Apply(plugintest.Node("seed", nil), plugintest.Node("hub", nil), plugintest.Edge("seed", "in", "hub"))
	for i := range 99 {
		p.Apply(plugintest.Node(fmt.Sprint(i), nil), plugintest.Edge(fmt.Sprint(i), "in", "hub"))
	}
	var got sdk.Hits
	p.Query("expand", object{"seeds": []object{{"id": plugintest.Entity("seed"), "score": 0.8}, {"id": "chat", "score": 1}}, "limit": 1000}, &got)
	if len(got.Hits) != 1+edgesPerNode || got.Hits[0] != (sdk.Hit{Offset: 2, Score: 0.8}) || math.Abs(got.Hits[1].Score-0.08) > 1e-9 {
		t.Errorf("got %+v", got)
	}
}
