package main

import (
	"errors"
	"math"

	"github.com/memrt/memrt/plugins/internal/argument"
)

var skipRange = argument.Range{Name: "skip", Min: 0, Max: math.MaxInt32}

type edgesArguments struct {
	ID    string  `json:"id" doc:"An entity id, or a bare id that only one node has."`
	Match *string `json:"match,omitempty" doc:"Keep to the edges whose relation, or whose other node's name or entity id, holds this text, in any case."`
	Skip  *int    `json:"skip,omitempty" doc:"How many edges to pass over; 0 by default."`
	Limit *int    `json:"limit,omitempty" doc:"The most edges to return; 100 by default."`
}

type edgesResult struct {
	Edges []edgeAt `json:"edges" doc:"The outgoing ones and then the incoming, each newest first. A loop is among both."`
	Count int      `json:"count" doc:"How many there are, whatever skip and limit are."`
}

// edgeAt is an edge as it is seen from one of its ends.
type edgeAt struct {
	EntityID  string       `json:"entity_id"`
	Relation  string       `json:"relation"`
	Direction string       `json:"direction" doc:"outgoing if the edge points to the neighbor, else incoming."`
	Neighbor  overviewNode `json:"neighbor"`
}

func (g *graph) edgesAt(a edgesArguments) (edgesResult, error) {
	n, nodeErr := g.resolve("id", a.ID)
	skip, skipErr := skipRange.Read(a.Skip)
	limit, limitErr := overviewRange.Read(a.Limit)
	if err := errors.Join(nodeErr, skipErr, limitErr); err != nil {
		return edgesResult{}, err
	}
	result, match := edgesResult{Edges: []edgeAt{}}, newPhrase(a.Match)
	for s := range g.stepsFrom(step{to: n}, anyRoute) {
		relation := g.labels.Name(g.edges.At(s.edge).relation)
		if !g.fits(s.to, match) && !match.in(relation) {
			continue
		}
		if result.Count >= skip && len(result.Edges) < limit {
			result.Edges = append(result.Edges, edgeAt{g.topology.EdgeEntity(s.edge), relation, directions[s.side], g.named(s.to)})
		}
		result.Count++
	}
	return result, nil
}
