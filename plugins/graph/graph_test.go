package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

type object = map[string]any

// distances relaxes every edge until nothing changes.
func distances(m *plugintest.Model, start, direction, relation string, weighted bool) map[string]float64 {
	best := map[string]float64{start: 0}
	edges := m.InEffect()
	relax := func(from, to string, weight float64) {
		here, reached := best[from]
		if there, seen := best[to]; reached && (!seen || here+weight < there) {
			best[to] = here + weight
		}
	}
	for range m.Nodes {
		for _, e := range edges {
			weight := 1.0
			if weighted && e.Weight != nil {
				weight = *e.Weight
			}
			if relation != "" && e.Relation != relation {
				continue
			}
			if direction != "in" {
				relax(e.Source, e.Target, weight)
			}
			if direction != "out" {
				relax(e.Target, e.Source, weight)
			}
		}
	}
	return best
}

func TestGraphFollowsTheModel(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			p, m := sdktest.New(t, newPlugin()), plugintest.NewModel()
			for range 400 {
				entity, payload := plugintest.Change(r)
				p.Apply(plugintest.Event(entity, payload))
				m.Fold(entity, payload)

				var stats statsResult
				p.Query("stats", nil, &stats)
				if edges := len(m.InEffect()); stats.Nodes != len(m.Nodes) || stats.Edges != edges || stats.DanglingEdges != len(m.Edges)-edges {
					t.Fatalf("at %d: %+v, want %d nodes and %d of %d edges", p.Offset(), stats, len(m.Nodes), edges, len(m.Edges))
				}
				if other, _ := plugintest.Change(r); m.Has(entity) {
					checkNode(t, p, m, entity)
					checkNeighbors(t, r, p, m, entity)
					if m.Has(other) {
						checkPath(t, r, p, m, entity, other)
					}
				}
			}
		})
	}
}

func checkNode(t *testing.T, p *sdktest.Projection, m *plugintest.Model, entity string) {
	var got struct {
		Offset     uint64
		Degree     int
		Properties object
	}
	p.Query("node", object{"id": m.Nodes[entity].ID}, &got)
	degree := 0
	for _, e := range m.InEffect() {
		for _, end := range []string{e.Source, e.Target} {
			if end == entity {
				degree++
			}
		}
	}
	if want := m.Nodes[entity].Properties; !reflect.DeepEqual(got.Properties, want) || got.Offset != p.Offset() || got.Degree != degree {
		t.Fatalf("at %d: %+v, want %v and degree %d", p.Offset(), got, want, degree)
	}
}

func checkNeighbors(t *testing.T, r *rand.Rand, p *sdktest.Projection, m *plugintest.Model, start string) {
	direction, relation, depth := plugintest.Pick(r, "in", "out", "both"), plugintest.Pick(r, "", "uses"), 1+r.IntN(3)
	var result neighborsResult
	p.Query("neighbors", object{"id": start, "direction": direction, "relation": relation, "depth": depth}, &result)
	got, want := map[string]float64{}, map[string]float64{}
	for _, n := range result.Nodes {
		got[n.EntityID] += float64(n.Depth)
	}
	for entity, hops := range distances(m, start, direction, relation, false) {
		if hops > 0 && hops <= float64(depth) {
			want[entity] = hops
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("at %d, %s %s of %s: got %v, want %v", p.Offset(), direction, relation, start, got, want)
	}
}

func checkPath(t *testing.T, r *rand.Rand, p *sdktest.Projection, m *plugintest.Model, from, to string) {
	weighted := r.IntN(2) == 0
	var got pathResult
	p.Query("path", object{"from": from, "to": to, "weighted": weighted}, &got)
	want, found := distances(m, from, "out", "", weighted)[to]
	if !found {
		want, found = distances(m, from, "both", "", weighted)[to]
	}
	length := float64(got.Hops)
	if weighted {
		length = got.Weight
	}
	if got.Found != found || math.Abs(length-want) > 0 || found && (got.Nodes[0].EntityID != from || got.Nodes[got.Hops].EntityID != to) {
		t.Fatalf("at %d, %s to %s: got %+v, want %v, %v", p.Offset(), from, to, got, found, want)
	}
	for i := 1; i < len(got.Nodes); i++ {
		e, ends := m.InEffect()[got.Nodes[i].Edge], [2]string{got.Nodes[i-1].EntityID, got.Nodes[i].EntityID}
		if got.Nodes[i].Direction == "incoming" {
			ends[0], ends[1] = ends[1], ends[0]
		}
		if ends != [2]string{e.Source, e.Target} {
			t.Fatalf("at %d: step %d of %+v is not an edge", p.Offset(), i, got)
		}
	}
}

func TestAHubWithManyEdgesAndUpdates(t *testing.T) {
	const count = 30_000
	p := sdktest.New(t, newPlugin())
	hub := plugintest.Entity("hub")
	p.Apply(plugintest.Node("hub", nil))
	for i := range count {
		id := fmt.Sprint(i)
		p.Apply(plugintest.Node(id, nil), plugintest.Edge("hub", "has", id), plugintest.Event(hub, event.NodeUpdated{Properties: object{id: i}}))
	}
	var near neighborsResult
	if p.Query("neighbors", `{"id":"hub","limit":2}`, &near); len(near.Nodes) != 2 || !near.Truncated {
		t.Errorf("limit 2: %+v", near)
	}
	if p.Query("neighbors", object{"id": "7", "depth": 2, "limit": count}, &near); len(near.Nodes) != count || near.Truncated {
		t.Errorf("a limit that just fits: %d nodes, truncated %v", len(near.Nodes), near.Truncated)
	}
	var node nodeResult
	if p.Query("node", `{"id":"hub"}`, &node); len(node.Properties) != count {
		t.Errorf("%d properties", len(node.Properties))
	}
	p.Apply(plugintest.Event(hub, event.NodeDeleted{}))
	if p.Query("neighbors", `{"id":"7"}`, &near); len(near.Nodes) > 0 {
		t.Errorf("after the delete: %+v", near)
	}
}

func TestBadArguments(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	p.Apply(plugintest.Node("a", nil), plugintest.Node("twin", nil), plugintest.Node("gone", nil),
		plugintest.Event(plugintest.Entity("gone"), event.NodeDeleted{}),
		plugintest.Event(event.NodeEntity("file", "twin"), event.NodeCreated{ID: "twin", NodeType: "file"}),
		plugintest.Event("edge:1", event.EdgeCreated{Source: plugintest.Entity("a"), Target: plugintest.Entity("twin"), Weight: new(-1.0)}))
	for _, c := range [][3]string{
		{"node", `{"id":"twin"}`, "several nodes"},
		{"node", `{"id":"node:concept:gone"}`, "was deleted"},
		{"neighbors", `{"id":"nobody"}`, `no node "nobody"`},
		{"neighbors", `{"id":"a","direction":"up"}`, `direction is "up"`},
		{"neighbors", `{"id":"a","depth":0}`, "depth is 0"},
		{"neighbors", `{"id":"a","limit":-1}`, "limit is -1"},
		{"path", `{"from":"a","to":"nobody"}`, "to: there is no node"},
		{"path", `{"from":"a","to":"node:concept:twin","weighted":true}`, "the weight -1"},
	} {
		if err := p.TryQuery(c[0], c[1], nil, new(any)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}
