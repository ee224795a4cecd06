package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/sdk"
)

// An expansion follows only a node's newest edges, so that a hub costs no more
// than any other node.
const (
	maxSeeds     = 100
	edgesPerNode = 32
	// nodesPerHop bounds the nodes that a seed goes on from: all that one hop can reach.
	nodesPerHop = 2 * edgesPerNode
)

var (
	hitsRange = argument.Range{Name: "limit", Min: 1, Max: 100_000, Default: 10}
	hopsRange = argument.Range{Name: "depth", Min: 1, Max: 5, Default: 2}
)

type seed struct {
	ID    string  `json:"id" doc:"An entity id. One that is not a node's is passed over."`
	Score float64 `json:"score"`
}

type expandArguments struct {
	Seeds []seed `json:"seeds"`
	Limit *int   `json:"limit,omitempty" doc:"The most hits to return; 10 by default."`
	Depth *int   `json:"depth,omitempty" doc:"The most hops from a seed; 2 by default."`
	Allow sdk.Allow
}

// expand scores a node by its strongest tie to a seed other than itself. The
// second hop is what joins two notes about the same file or concept.
func (g *graph) expand(a expandArguments) (sdk.Hits, error) {
	limit, limitErr := hitsRange.Read(a.Limit)
	depth, depthErr := hopsRange.Read(a.Depth)
	if err := errors.Join(limitErr, depthErr); err != nil {
		return sdk.Hits{}, err
	}
	if len(a.Seeds) > maxSeeds {
		return sdk.Hits{}, fmt.Errorf("seeds has %d items, past the limit of %d", len(a.Seeds), maxSeeds)
	}
	scores := map[topology.Node]float64{}
	for _, s := range a.Seeds {
		if start := g.topology.FindNode(s.ID); start != 0 {
			g.radiate(start, s.Score, depth, scores)
		}
	}
	hits := []sdk.Hit{}
	for n, score := range scores {
		if offset := g.nodes.At(n).offset; score > 0 && a.Allow.Contains(offset) {
			hits = append(hits, sdk.Hit{Offset: offset, Score: score})
		}
	}
	slices.SortFunc(hits, func(a, b sdk.Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Offset, a.Offset))
	})
	return sdk.Hits{Hits: hits[:min(limit, len(hits))], Ideal: 1}, nil
}

// radiate raises scores to what one seed lends, a hop at a time.
func (g *graph) radiate(start topology.Node, score float64, depth int, scores map[topology.Node]float64) {
	reached := map[topology.Node]float64{start: score}
	for range depth {
		strongest := slices.SortedFunc(maps.Keys(reached), func(a, b topology.Node) int {
			return cmp.Or(cmp.Compare(reached[b], reached[a]), cmp.Compare(b, a))
		})
		next := map[topology.Node]float64{}
		for _, near := range strongest[:min(len(strongest), nodesPerHop)] {
			g.lend(near, reached[near], func(far topology.Node, score float64) {
				if far != start && far != near {
					next[far], scores[far] = max(next[far], score), max(scores[far], score)
				}
			})
		}
		reached = next
	}
}

// lend passes a node's score along its edges, in both directions. The more edges
// it has, the less each says. A weight below 1 weakens an edge.
func (g *graph) lend(from topology.Node, score float64, take func(topology.Node, float64)) {
	share := score / math.Sqrt(float64(max(1, g.topology.Degree(from))))
	for _, side := range both {
		followed := 0
		for e := range g.topology.EdgesAt(from, side) {
			if g.topology.InEffect(e) {
				take(g.topology.End(e, side.Other()), share*min(1, g.edges.At(e).weight))
			}
			followed++
			if followed == edgesPerNode {
				break
			}
		}
	}
}
