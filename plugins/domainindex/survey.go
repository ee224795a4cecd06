package main

import (
	"cmp"
	"slices"

	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/sdk"
)

// maxNames is the most nodes named in one domain.
const maxNames = 20

// survey is everything that a summary could say, most important first.
type survey struct {
	nodes, domains, crossDomainLinks int

	groups  []group
	bridges []bridge
}

// group is the nodes of one domain, or those that have none.
type group struct {
	domain  uint32
	count   int
	leaders []topology.Node
}

// bridge is the edges from one domain to another.
type bridge struct {
	domains [2]uint32
	count   int
	// example is the edge with the most connected ends.
	example topology.Edge
}

// survey reads every node and edge. Keeping the bridges up to date instead
// would make each change of a node's domain cost as much as its edges.
func (k *knowledge) survey(allow sdk.Allow, scoped bool) survey {
	var s survey
	s.groups, s.bridges = k.groups(allow, scoped), k.bridges(allow)
	for _, g := range s.groups {
		s.nodes += g.count
		if g.domain != 0 {
			s.domains++
		}
	}
	for _, b := range s.bridges {
		s.crossDomainLinks += b.count
	}
	return s
}

// compareNodes puts the more connected node first, and then the more recent.
func (k *knowledge) compareNodes(a, b topology.Node) int {
	if order := k.topology.Degree(b) - k.topology.Degree(a); order != 0 {
		return order
	}
	return cmp.Compare(k.nodes.At(b).offset, k.nodes.At(a).offset)
}

func (k *knowledge) groups(allow sdk.Allow, scoped bool) []group {
	groups := make([]group, k.domains.Len()+1)
	for n := range k.topology.Nodes() {
		record := k.nodes.At(n)
		if !allow.Contains(record.offset) {
			// No bitmap holds a node without text. One that is in no project is counted, but not named.
			if !scoped && !record.hasText && !record.hasProject {
				groups[0].count++
			}
			continue
		}
		g := &groups[record.domain]
		g.domain = record.domain
		g.count++
		if len(g.leaders) == maxNames {
			if k.compareNodes(n, g.leaders[maxNames-1]) > 0 {
				continue
			}
			g.leaders = g.leaders[:maxNames-1]
		}
		at, _ := slices.BinarySearchFunc(g.leaders, n, k.compareNodes)
		g.leaders = slices.Insert(g.leaders, at, n)
	}
	groups = slices.DeleteFunc(groups, func(g group) bool { return g.count == 0 })
	slices.SortFunc(groups, func(a, b group) int { return cmp.Or(b.count-a.count, cmp.Compare(a.domain, b.domain)) })
	return groups
}

func (k *knowledge) bridges(allow sdk.Allow) []bridge {
	var bridges []bridge
	places := map[[2]uint32]int{}
	for e := range k.topology.Edges() {
		source, target := k.nodes.At(k.topology.End(e, topology.Source)), k.nodes.At(k.topology.End(e, topology.Target))
		from, to := source.domain, target.domain
		if from == 0 || to == 0 || from == to || !allow.Contains(source.offset) || !allow.Contains(target.offset) {
			continue
		}
		place, known := places[[2]uint32{from, to}]
		if !known {
			place = len(bridges)
			places[[2]uint32{from, to}] = place
			bridges = append(bridges, bridge{domains: [2]uint32{from, to}, example: e})
		}
		b := &bridges[place]
		b.count++
		if k.reach(e) >= k.reach(b.example) {
			b.example = e
		}
	}
	slices.SortFunc(bridges, func(a, b bridge) int { return cmp.Or(b.count-a.count, slices.Compare(a.domains[:], b.domains[:])) })
	return bridges
}

func (k *knowledge) reach(e topology.Edge) int {
	return k.topology.Degree(k.topology.End(e, topology.Source)) + k.topology.Degree(k.topology.End(e, topology.Target))
}
