package main

import (
	"errors"

	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/plugins/internal/argument"
)

var (
	depthRange = argument.Range{Name: "depth", Min: 1, Max: 1_000_000, Default: 1}
	limitRange = argument.Range{Name: "limit", Min: 1, Max: 1_000_000, Default: 1000}
)

type neighborsArguments struct {
	ID    string `json:"id" doc:"An entity id, or a bare id that only one node has."`
	Depth *int   `json:"depth,omitempty" doc:"The most hops to go; 1 by default."`
	Limit *int   `json:"limit,omitempty" doc:"The most nodes to return; 1000 by default."`
	routeArguments
}

type neighborsResult struct {
	Nodes     []reached `json:"nodes"`
	Truncated bool      `json:"truncated" doc:"The limit cut the list."`
}

func (g *graph) neighbors(a neighborsArguments) (neighborsResult, error) {
	start, startErr := g.resolve("id", a.ID)
	depth, depthErr := depthRange.Read(a.Depth)
	limit, limitErr := limitRange.Read(a.Limit)
	r, routeErr := g.route(a.routeArguments)
	if err := errors.Join(startErr, depthErr, limitErr, routeErr); err != nil {
		return neighborsResult{}, err
	}
	result := neighborsResult{Nodes: []reached{}}
	for s := range g.spread(start, r, depth, map[topology.Node]step{}) {
		if len(result.Nodes) == limit {
			result.Truncated = true
			break
		}
		result.Nodes = append(result.Nodes, g.describe(s))
	}
	return result, nil
}
