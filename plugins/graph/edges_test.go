package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/sdk/sdktest"
)

func TestPagesOfEdgesAgreeWithTheModel(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	p, m := sdktest.New(t, newPlugin()), plugintest.NewModel()
	for range 200 {
		entity, payload := plugintest.Change(r)
		p.Apply(plugintest.Event(entity, payload))
		m.Fold(entity, payload)
		for node := range m.Nodes {
			checkEdges(t, p, m, node)
		}
	}
}

func checkEdges(t *testing.T, p *sdktest.Projection, m *plugintest.Model, node string) {
	t.Helper()
	const limit = 2
	var want, got []string
	for id, e := range m.InEffect() {
		if e.Source == node {
			want = append(want, fmt.Sprintln(id, e.Relation, "outgoing", e.Target))
		}
		if e.Target == node {
			want = append(want, fmt.Sprintln(id, e.Relation, "incoming", e.Source))
		}
	}
	for skip := 0; skip <= len(want); skip += limit {
		var page edgesResult
		p.Query("edges", object{"id": node, "skip": skip, "limit": limit}, &page)
		if page.Count != len(want) || len(page.Edges) != min(limit, len(want)-skip) {
			t.Fatalf("%s has %d edges; after %d, got %+v", node, len(want), skip, page)
		}
		for _, e := range page.Edges {
			got = append(got, fmt.Sprintln(e.EntityID, e.Relation, e.Direction, e.Neighbor.EntityID))
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %q, want %q", node, got, want)
	}
}

func TestEdgesAreFoundByRelationNameOrID(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	p.Apply(plugintest.Node("hub", nil), plugintest.Node("x1", plugintest.Properties{"name": "Zürich"}), plugintest.Node("x2", plugintest.Properties{"name": "Bern"}),
		plugintest.Edge("hub", "ships_to", "x1"), plugintest.Edge("x2", "pays", "hub"))
	for match, want := range map[string]string{"zÜr": "Zürich", "PAYS": "Bern", "x2": "Bern"} {
		var page edgesResult
		p.Query("edges", object{"id": "hub", "match": match}, &page)
		if page.Count != 1 || page.Edges[0].Neighbor.Name != want {
			t.Errorf("%s: got %+v", match, page)
		}
	}
}
