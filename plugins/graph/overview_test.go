package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/sdk/sdktest"
)

func modelDomain(m *plugintest.Model, entity string) string {
	domain, _ := m.Nodes[entity].Properties["domain"].(string)
	return domain
}

func TestOverviewAndDomainsAgreeWithTheModel(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	p, m := sdktest.New(t, newPlugin()), plugintest.NewModel()
	for range 400 {
		entity, payload := plugintest.Change(r)
		p.Apply(plugintest.Event(entity, payload))
		m.Fold(entity, payload)
		checkDomains(t, p, m)
		checkOverview(t, p, m, plugintest.Pick(r, "red", "green", ""), 1+r.IntN(8))
	}
}

func checkDomains(t *testing.T, p *sdktest.Projection, m *plugintest.Model) {
	t.Helper()
	want, got := map[string]int{}, map[string]int{}
	for entity := range m.Nodes {
		want[modelDomain(m, entity)]++
	}
	for _, e := range m.InEffect() {
		if from, to := modelDomain(m, e.Source), modelDomain(m, e.Target); from != to {
			want[from+">"+to]++
		}
	}
	var result domainsResult
	p.Query("domains", object{}, &result)
	for _, domain := range result.Domains {
		got[domain.Name] = domain.Nodes
	}
	for _, link := range result.Links {
		got[link.From+">"+link.To] = link.Edges
	}
	if !maps.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func checkOverview(t *testing.T, p *sdktest.Projection, m *plugintest.Model, domain string, limit int) {
	t.Helper()
	var result overviewResult
	p.Query("overview", object{"domain": domain, "limit": limit}, &result)
	drawn, matching := map[string]bool{}, 0
	for _, n := range result.Nodes {
		drawn[n.EntityID] = m.Has(n.EntityID) && modelDomain(m, n.EntityID) == domain
	}
	for entity := range m.Nodes {
		if modelDomain(m, entity) == domain {
			matching++
		}
	}
	if result.Matching != matching || len(drawn) != min(limit, matching) || slices.Contains(slices.Collect(maps.Values(drawn)), false) {
		t.Fatalf("%q has %d nodes; for a limit of %d, got %+v", domain, matching, limit, result)
	}
	var want, got []string
	for _, e := range m.InEffect() {
		if drawn[e.Source] && drawn[e.Target] {
			want = append(want, fmt.Sprint(overviewEdge{e.Source, e.Target, e.Relation}))
		}
	}
	for _, e := range result.Edges {
		got = append(got, fmt.Sprint(e))
	}
	slices.Sort(want)
	slices.Sort(got)
	if !slices.Equal(got, want) || result.Truncated != (matching > limit) {
		t.Fatalf("got %+v, want the edges %v", result, want)
	}
}

func TestOverviewStartsFromTheHubAndIsBounded(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	p.Apply(plugintest.Node("hub", plugintest.Properties{"name": " ", "title": `"Zürich" ` + strings.Repeat("é", 300)}))
	for i := range 30 {
		loop := plugintest.Edge("hub", "self", "hub")
		loop.EntityID += fmt.Sprint(i)
		p.Apply(plugintest.Node(fmt.Sprint(i), nil), loop, plugintest.Edge(fmt.Sprint(i), "in", "hub"))
	}
	p.Apply(plugintest.Node("loose", nil))

	var result overviewResult
	p.Query("overview", object{"match": `"zÜrich"`, "limit": 1}, &result)
	if name := result.Nodes[0].Name; name != `"Zürich" `+strings.Repeat("é", 231)+"…" || len(result.Edges) != drawnEdgesPerNode || !result.Truncated {
		t.Errorf("got %+v", result)
	}
	p.Query("overview", object{"limit": 31}, &result)
	if result.Nodes[0].EntityID != plugintest.Entity("hub") || slices.ContainsFunc(result.Nodes, func(n overviewNode) bool { return n.Degree == 0 }) {
		t.Errorf("got %+v", result.Nodes)
	}
	p.Query("overview", object{"around": "7", "limit": 2}, &result)
	if result.Nodes[0].Name != "7" || result.Nodes[1].EntityID != plugintest.Entity("hub") || result.Matching != 31 {
		t.Errorf("got %+v", result)
	}
	p.Query("overview", object{"around": "hub", "match": "29"}, &result)
	if result.Matching != 2 || result.Nodes[0].EntityID != plugintest.Entity("hub") || result.Nodes[1].Name != "29" {
		t.Errorf("got %+v", result)
	}
}
