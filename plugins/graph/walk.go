package main

import (
	"fmt"
	"iter"

	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/plugins/internal/argument"
)

var (
	outgoing = []topology.Side{topology.Source}
	incoming = []topology.Side{topology.Target}
	both     = []topology.Side{topology.Source, topology.Target}

	anyRoute = route{sides: both, anyRelation: true}
	// directions names an edge by the side that a walk leaves it from.
	directions = [...]string{topology.Source: "outgoing", topology.Target: "incoming"}
)

// route says which edges a walk may follow.
type route struct {
	sides       []topology.Side // that the node being left may be on
	anyRelation bool
	relation    uint32
}

// routeArguments are shared by the queries that walk the graph.
type routeArguments struct {
	Relation  *string `json:"relation,omitempty" doc:"Follow only edges with this relation."`
	Direction *string `json:"direction,omitempty" doc:"outgoing (or out), incoming (or in), or both."`
}

func (g *graph) route(a routeArguments) (route, error) {
	r := route{sides: both, anyRelation: argument.Given(a.Relation) == ""}
	if !r.anyRelation {
		r.relation = g.labels.Find(*a.Relation)
	}
	if a.Direction == nil {
		return r, nil
	}
	switch *a.Direction {
	case "outgoing", "out":
		r.sides = outgoing
	case "incoming", "in":
		r.sides = incoming
	case "both":
	default:
		return r, fmt.Errorf("direction is %.80q: give outgoing, incoming or both", *a.Direction)
	}
	return r, nil
}

// step is an arrival at a node. The first step of a walk has no edge.
type step struct {
	to    topology.Node
	edge  topology.Edge
	side  topology.Side // of the node that was left
	depth int32
}

// stepsFrom yields the steps that may follow one, along the newest edge first.
func (g *graph) stepsFrom(from step, r route) iter.Seq[step] {
	return func(yield func(step) bool) {
		for _, side := range r.sides {
			for e := range g.topology.EdgesAt(from.to, side) {
				if !g.topology.InEffect(e) || !r.anyRelation && g.edges.At(e).relation != r.relation {
					continue
				}
				if !yield(step{g.topology.End(e, side.Other()), e, side, from.depth + 1}) {
					return
				}
			}
		}
	}
}

// spread yields the first step to each node within maxDepth hops of start,
// nearest first, and keeps them all in arrivals.
func (g *graph) spread(start topology.Node, r route, maxDepth int, arrivals map[topology.Node]step) iter.Seq[step] {
	return func(yield func(step) bool) {
		arrivals[start] = step{to: start}
		for queue := []step{{to: start}}; len(queue) > 0 && int(queue[0].depth) < maxDepth; queue = queue[1:] {
			for next := range g.stepsFrom(queue[0], r) {
				if _, seen := arrivals[next.to]; seen {
					continue
				}
				arrivals[next.to], queue = next, append(queue, next)
				if !yield(next) {
					return
				}
			}
		}
	}
}

// reached is a node, and the edge by which a walk came to it.
type reached struct {
	nodeSummary
	Depth     int      `json:"depth" doc:"Hops from the start."`
	From      string   `json:"from,omitempty" doc:"The node one hop nearer the start."`
	Edge      string   `json:"edge,omitempty"`
	Relation  string   `json:"relation,omitempty"`
	Direction string   `json:"direction,omitempty" doc:"outgoing if the edge points to this node, else incoming."`
	Weight    *float64 `json:"weight,omitempty"`
}

func (g *graph) describe(s step) reached {
	if s.edge == 0 {
		return reached{nodeSummary: g.summary(s.to)}
	}
	record := g.edges.At(s.edge)
	return reached{
		nodeSummary: g.summary(s.to),
		Depth:       int(s.depth),
		From:        g.topology.NodeEntity(g.topology.End(s.edge, s.side)),
		Edge:        g.topology.EdgeEntity(s.edge),
		Relation:    g.labels.Name(record.relation),
		Direction:   directions[s.side],
		Weight:      &record.weight,
	}
}
