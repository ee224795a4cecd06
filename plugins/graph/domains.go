package main

import (
	"cmp"
	"slices"

	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/plugins/internal/argument"
)

var domainsRange = argument.Range{Name: "limit", Min: 1, Max: 100, Default: 20}

type domainsArguments struct {
	Limit *int `json:"limit,omitempty" doc:"The most domains to return; 20 by default."`
}

type domainsResult struct {
	Domains []domainSize `json:"domains" doc:"The largest first. The empty name stands for the nodes that have no domain."`
	Links   []domainLink `json:"links" doc:"The edges from one of those to another."`
	Count   int          `json:"count" doc:"The length that domains would have with no limit."`
}

type domainSize struct {
	Name  string `json:"name"`
	Nodes int    `json:"nodes"`

	// place counts from 1 among those returned, and is 0 for the rest.
	place int
}

type domainLink struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Edges int    `json:"edges"`
}

func (g *graph) domains(a domainsArguments) (domainsResult, error) {
	limit, err := domainsRange.Read(a.Limit)
	if err != nil {
		return domainsResult{}, err
	}
	sizes, byNode := g.domainSizes()
	result := domainsResult{Domains: []domainSize{}, Links: []domainLink{}, Count: len(sizes)}
	for i, size := range sizes[:min(limit, len(sizes))] {
		size.place = i + 1
		result.Domains = append(result.Domains, *size)
	}
	width := len(result.Domains) + 1
	edges := make([]int, width*width)
	for e := range g.topology.Edges() {
		edges[byNode[g.topology.End(e, topology.Source)].place*width+byNode[g.topology.End(e, topology.Target)].place]++
	}
	for _, from := range result.Domains {
		for _, to := range result.Domains {
			if count := edges[from.place*width+to.place]; count > 0 && from != to {
				result.Links = append(result.Links, domainLink{from.Name, to.Name, count})
			}
		}
	}
	return result, nil
}

// domainSizes returns every domain, the largest first, and that of each node.
func (g *graph) domainSizes() (sizes, byNode []*domainSize) {
	byNode = make([]*domainSize, g.nodes.Len())
	byName := map[string]*domainSize{}
	for n := range g.topology.Nodes() {
		name := g.domain(n)
		size := byName[name]
		if size == nil {
			size = &domainSize{Name: name}
			byName[name], sizes = size, append(sizes, size)
		}
		size.Nodes++
		byNode[n] = size
	}
	slices.SortFunc(sizes, func(a, b *domainSize) int { return cmp.Or(b.Nodes-a.Nodes, cmp.Compare(a.Name, b.Name)) })
	return sizes, byNode
}
