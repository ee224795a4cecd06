package main

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/plugins/internal/argument"
)

const (
	// companions is how many neighbours each well-connected node brings with it.
	// The hubs of a sparse graph seldom touch, and would be drawn as loose dots.
	companions = 4
	// drawnEdgesPerNode bounds an overview's edges, by its limit on nodes.
	drawnEdgesPerNode = 8
	// nameRunes leaves room for the end of a path or a sentence, where like names differ.
	nameRunes = 240
)

var overviewRange = argument.Range{Name: "limit", Min: 1, Max: 1000, Default: 100}

type overviewArguments struct {
	Domain *string `json:"domain,omitempty" doc:"Keep to this domain; empty for the nodes that have none."`
	Match  *string `json:"match,omitempty" doc:"Keep to the nodes whose name or entity id holds this text, in any case."`
	Around *string `json:"around,omitempty" doc:"Take this node and those within two hops, nearest first. Domain and match then choose among the others."`
	Limit  *int    `json:"limit,omitempty" doc:"The most nodes to return; 100 by default."`
}

type overviewResult struct {
	Nodes     []overviewNode `json:"nodes"`
	Edges     []overviewEdge `json:"edges" doc:"Those between the nodes returned, up to eight times the limit."`
	Matching  int            `json:"matching" doc:"The nodes that there were to choose from."`
	Truncated bool           `json:"truncated" doc:"The limit left out nodes or edges."`
}

type overviewNode struct {
	nodeSummary
	Name   string `json:"name"`
	Domain string `json:"domain,omitempty"`
	Degree int    `json:"degree"`
}

type overviewEdge struct {
	Source   string `json:"source"`
	Target   string `json:"target"`
	Relation string `json:"relation"`
}

func (g *graph) overview(a overviewArguments) (overviewResult, error) {
	limit, err := overviewRange.Read(a.Limit)
	if err != nil {
		return overviewResult{}, err
	}
	var candidates, chosen []topology.Node
	if a.Around == nil {
		candidates = g.matching(g.topology.Nodes(), a)
		chosen = g.bestConnected(candidates, limit)
	} else {
		start, err := g.resolve("around", *a.Around)
		if err != nil {
			return overviewResult{}, err
		}
		candidates = append([]topology.Node{start}, g.matching(g.around(start), a)...)
		chosen = candidates[:min(limit, len(candidates))]
	}
	result := overviewResult{Nodes: []overviewNode{}, Matching: len(candidates)}
	for _, n := range chosen {
		result.Nodes = append(result.Nodes, g.named(n))
	}
	result.Edges, result.Truncated = g.edgesAmong(chosen, limit*drawnEdgesPerNode)
	result.Truncated = result.Truncated || len(chosen) < len(candidates)
	return result, nil
}

func (g *graph) named(n topology.Node) overviewNode {
	return overviewNode{g.summary(n), clip(g.name(n)), g.domain(n), g.topology.Degree(n)}
}

// phrase is a text to look for, in lower case. The empty one is in everything.
type phrase string

func newPhrase(text *string) phrase { return phrase(strings.ToLower(argument.Given(text))) }

func (p phrase) in(text string) bool { return strings.Contains(strings.ToLower(text), string(p)) }

func (g *graph) fits(n topology.Node, p phrase) bool {
	return p == "" || p.in(g.name(n)) || p.in(g.topology.NodeEntity(n))
}

func (g *graph) matching(among iter.Seq[topology.Node], a overviewArguments) (nodes []topology.Node) {
	match := newPhrase(a.Match)
	for n := range among {
		if (a.Domain == nil || g.domain(n) == *a.Domain) && g.fits(n, match) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// around yields the other nodes within two hops, nearest first.
func (g *graph) around(start topology.Node) iter.Seq[topology.Node] {
	return func(yield func(topology.Node) bool) {
		for s := range g.spread(start, anyRoute, 2, map[topology.Node]step{}) {
			if !yield(s.to) {
				return
			}
		}
	}
}

// bestConnected takes candidates by falling degree, each with a few of its neighbours.
func (g *graph) bestConnected(candidates []topology.Node, limit int) (chosen []topology.Node) {
	// A key is a degree and then a node, so the newer of equals sorts later. Bare
	// numbers sort several times faster than a comparison that looks them up.
	keys, free := make([]uint64, len(candidates)), make([]bool, g.nodes.Len())
	for i, n := range candidates {
		keys[i], free[n] = uint64(g.topology.Degree(n))<<32|uint64(n), true
	}
	slices.Sort(keys)
	take := func(n topology.Node) {
		if free[n] && len(chosen) < limit {
			chosen, free[n] = append(chosen, n), false
		}
	}
	for _, key := range slices.Backward(keys) {
		if len(chosen) == min(limit, len(candidates)) {
			break
		}
		take(topology.Node(key))
		enough := len(chosen) + companions
		for s := range g.stepsFrom(step{to: topology.Node(key)}, anyRoute) {
			take(s.to)
			if len(chosen) == enough {
				break
			}
		}
	}
	return chosen
}

func (g *graph) edgesAmong(nodes []topology.Node, limit int) (edges []overviewEdge, truncated bool) {
	edges, among := []overviewEdge{}, make([]bool, g.nodes.Len())
	for _, n := range nodes {
		among[n] = true
	}
	for _, n := range nodes {
		for s := range g.stepsFrom(step{to: n}, route{sides: outgoing, anyRelation: true}) {
			if !among[s.to] {
				continue
			}
			if len(edges) == limit {
				return edges, true
			}
			edges = append(edges, overviewEdge{g.topology.NodeEntity(n), g.topology.NodeEntity(s.to), g.labels.Name(g.edges.At(s.edge).relation)})
		}
	}
	return edges, false
}

// name and domain follow the rules of domainindex.
func (g *graph) name(n topology.Node) string {
	for _, property := range []string{"name", "title", "label", "text", "content"} {
		if text := g.properties.At(n).text(property); text != "" {
			return text
		}
	}
	return cmp.Or(g.bareIDs.Name(g.nodes.At(n).bareID), g.topology.NodeEntity(n))
}

func (g *graph) domain(n topology.Node) string { return g.properties.At(n).text("domain") }

func clip(text string) string {
	runes := 0
	for i := range text {
		runes++
		if runes > nameRunes {
			return text[:i] + "…"
		}
	}
	return text
}
