package main

import (
	"container/heap"
	"errors"
	"fmt"
	"math"

	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/plugins/internal/argument"
)

type pathArguments struct {
	From     string `json:"from" doc:"An entity id, or a bare id that only one node has."`
	To       string `json:"to" doc:"Likewise."`
	Weighted *bool  `json:"weighted,omitempty" doc:"Find the least sum of weights, not the fewest hops."`
	routeArguments
}

type pathResult struct {
	Found  bool      `json:"found"`
	Nodes  []reached `json:"nodes" doc:"The path with both its ends, or nothing."`
	Hops   int       `json:"hops"`
	Weight float64   `json:"weight" doc:"The sum of the edges' weights."`
}

// search fills arrivals with steps that lead back to from, as far as to.
type search func(from, to topology.Node, r route, arrivals map[topology.Node]step) error

func (g *graph) path(a pathArguments) (pathResult, error) {
	from, fromErr := g.resolve("from", a.From)
	to, toErr := g.resolve("to", a.To)
	r, routeErr := g.route(a.routeArguments)
	if err := errors.Join(fromErr, toErr, routeErr); err != nil {
		return pathResult{}, err
	}
	var find search = g.fewestHops
	if argument.Given(a.Weighted) {
		find = g.leastWeight
	}
	attempts := [][]topology.Side{r.sides}
	if a.Direction == nil {
		attempts = [][]topology.Side{outgoing, both}
	}
	for _, r.sides = range attempts {
		arrivals := map[topology.Node]step{}
		if err := find(from, to, r, arrivals); err != nil {
			return pathResult{}, err
		}
		if last, found := arrivals[to]; found {
			return g.retrace(last, arrivals)
		}
	}
	return pathResult{Nodes: []reached{}}, nil
}

func (g *graph) retrace(last step, arrivals map[topology.Node]step) (pathResult, error) {
	result := pathResult{Found: true, Hops: int(last.depth), Nodes: make([]reached, last.depth+1)}
	for ; last.edge != 0; last = arrivals[g.topology.End(last.edge, last.side)] {
		result.Nodes[last.depth] = g.describe(last)
		result.Weight += g.edges.At(last.edge).weight
	}
	result.Nodes[0] = g.describe(last)
	if math.IsInf(result.Weight, 0) {
		return pathResult{}, errors.New("the weights along the path add up to more than a number can hold")
	}
	return result, nil
}

func (g *graph) fewestHops(from, to topology.Node, r route, arrivals map[topology.Node]step) error {
	for s := range g.spread(from, r, math.MaxInt32, arrivals) {
		if s.to == to || from == to {
			break
		}
	}
	return nil
}

// leastWeight is Dijkstra's algorithm. A negative weight anywhere on the route
// could make its answer wrong, so it looks for one first.
func (g *graph) leastWeight(from, to topology.Node, r route, arrivals map[topology.Node]step) error {
	for e := range g.topology.Edges() {
		if record := g.edges.At(e); record.weight < 0 && (r.anyRelation || record.relation == r.relation) {
			return fmt.Errorf("the edge %q has the weight %g, and a weighted path needs weights of 0 or more: leave weighted out",
				g.topology.EdgeEntity(e), record.weight)
		}
	}
	for queue := (&frontier{{step: step{to: from}}}); queue.Len() > 0; {
		nearest := heap.Pop(queue).(candidate)
		if _, settled := arrivals[nearest.to]; settled {
			continue
		}
		arrivals[nearest.to] = nearest.step
		if nearest.to == to {
			break
		}
		for next := range g.stepsFrom(nearest.step, r) {
			if _, settled := arrivals[next.to]; !settled {
				heap.Push(queue, candidate{next, nearest.weight + g.edges.At(next.edge).weight})
			}
		}
	}
	return nil
}

type candidate struct {
	step
	weight float64
}

// frontier is a heap of candidates, by weight and then by hops.
type frontier []candidate

func (f frontier) Len() int      { return len(f) }
func (f frontier) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(c any)   { *f = append(*f, c.(candidate)) }

func (f frontier) Less(i, j int) bool {
	return f[i].weight < f[j].weight || f[i].weight == f[j].weight && f[i].depth < f[j].depth
}

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
