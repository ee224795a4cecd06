// Package topology keeps which nodes and edges exist, for package liveness and the
// graph and domainindex plugins. Each keeps what else it needs in columns, by the
// numbers given here.
//
// It may import package packed.
package topology

import (
	"iter"

	"github.com/memrt/memrt/internal/packed"
)

// Node numbers a node's entity id for good, from 1. Zero is no node.
type Node = uint32

// Edge numbers an edge's entity id for good, from 1. Zero is no edge.
type Edge = uint32

// Side is one end of an edge.
type Side uint8

// The two sides.
const (
	Source Side = iota
	Target
)

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

type node struct {
	newest          [2]Edge // heads the list of edges that have this node on a side
	degree          uint32
	exists, deleted bool
}

type edge struct {
	ends         [2]Node // zero once the edge is deleted
	newer, older [2]Edge
}

// Graph is a set of nodes and edges. The zero value is empty.
//
// An edge is kept from its creation, and is in effect while both its ends
// exist. Until then it dangles.
type Graph struct {
	nodeNames, edgeNames packed.Names
	nodes                packed.Column[node]
	edges                packed.Column[edge]

	nodeCount, keptCount, effectCount int
}

// Counts returns the numbers of nodes, edges in effect and dangling edges.
func (g *Graph) Counts() (nodes, edges, dangling int) {
	return g.nodeCount, g.effectCount, g.keptCount - g.effectCount
}

// FindNode returns the node with an entity id, or 0 if it does not exist now.
func (g *Graph) FindNode(entityID string) Node {
	if n := g.nodeNames.Find(entityID); n != 0 && g.nodes.At(n).exists {
		return n
	}
	return 0
}

// WasDeleted reports whether the node with an entity id existed and is gone.
func (g *Graph) WasDeleted(entityID string) bool {
	n := g.nodeNames.Find(entityID)
	return n != 0 && g.nodes.At(n).deleted
}

// NodeEntity returns a node's entity id.
func (g *Graph) NodeEntity(n Node) string { return g.nodeNames.Name(n) }

// EdgeEntity returns an edge's entity id.
func (g *Graph) EdgeEntity(e Edge) string { return g.edgeNames.Name(e) }

// Degree returns the number of ends that edges in effect have at a node.
func (g *Graph) Degree(n Node) int { return int(g.nodes.At(n).degree) }

// End returns the node on one side of an edge.
func (g *Graph) End(e Edge, side Side) Node { return g.edges.At(e).ends[side] }

// InEffect reports whether an edge is kept and both its ends exist.
func (g *Graph) InEffect(e Edge) bool {
	ends := g.edges.At(e).ends
	return g.nodes.At(ends[Source]).exists && g.nodes.At(ends[Target]).exists
}

// Nodes yields the nodes that exist.
func (g *Graph) Nodes() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for n := Node(1); n < g.nodes.Len(); n++ {
			if g.nodes.At(n).exists && !yield(n) {
				return
			}
		}
	}
}

// Edges yields the edges in effect.
func (g *Graph) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for e := Edge(1); e < g.edges.Len(); e++ {
			if g.InEffect(e) && !yield(e) {
				return
			}
		}
	}
}

// EdgesAt yields the edges that have a node on the given side, newest first,
// dangling ones included.
func (g *Graph) EdgesAt(n Node, side Side) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for e := g.nodes.At(n).newest[side]; e != 0 && yield(e); {
			e = g.edges.At(e).older[side]
		}
	}
}

// CreateNode makes a node exist. One that exists already keeps its edges.
func (g *Graph) CreateNode(entityID string) Node {
	n := g.Mention(entityID)
	record := g.nodes.At(n)
	if record.exists {
		return n
	}
	record.exists, record.deleted = true, false
	g.nodeCount++
	for side := range Side(2) {
		for e := range g.EdgesAt(n, side) {
			if loopAgain := side == Target && g.End(e, Source) == n; !loopAgain {
				g.count(e, +1)
			}
		}
	}
	return n
}

// DeleteNode deletes a node and every edge at it. It returns the node, or 0 if there is none.
func (g *Graph) DeleteNode(entityID string) Node {
	n := g.FindNode(entityID)
	if n == 0 {
		return 0
	}
	record := g.nodes.At(n)
	for side := range Side(2) {
		for record.newest[side] != 0 {
			g.unlink(record.newest[side])
		}
	}
	record.exists, record.deleted = false, true
	g.nodeCount--
	return n
}

// CreateEdge adds an edge, in place of any with the same entity id.
func (g *Graph) CreateEdge(entityID, source, target string) Edge {
	g.DeleteEdge(entityID)
	e := g.edgeNames.Add(entityID)
	record := g.edges.Reach(e)
	record.ends = [2]Node{g.Mention(source), g.Mention(target)}
	for side, n := range record.ends {
		newest := &g.nodes.At(n).newest[side]
		if *newest != 0 {
			g.edges.At(*newest).newer[side] = e
		}
		record.older[side], *newest = *newest, e
	}
	g.keptCount++
	g.count(e, +1)
	return e
}

// DeleteEdge deletes an edge and returns it, or 0 if there is none.
func (g *Graph) DeleteEdge(entityID string) Edge {
	e := g.edgeNames.Find(entityID)
	if e == 0 || g.End(e, Source) == 0 {
		return 0
	}
	g.unlink(e)
	return e
}

// Mention returns the number of a node, which need not exist.
func (g *Graph) Mention(entityID string) Node {
	n := g.nodeNames.Add(entityID)
	g.nodes.Reach(n)
	return n
}

func (g *Graph) unlink(e Edge) {
	g.count(e, -1)
	g.keptCount--
	record := g.edges.At(e)
	for side, n := range record.ends {
		newer, older := record.newer[side], record.older[side]
		if newer != 0 {
			g.edges.At(newer).older[side] = older
		} else {
			g.nodes.At(n).newest[side] = older
		}
		if older != 0 {
			g.edges.At(older).newer[side] = newer
		}
	}
	*record = edge{}
}

// count adds an edge to the totals or takes it away, if it is in effect.
func (g *Graph) count(e Edge, change int) {
	if !g.InEffect(e) {
		return
	}
	g.effectCount += change
	for _, n := range g.edges.At(e).ends {
		g.nodes.At(n).degree += uint32(change)
	}
}
