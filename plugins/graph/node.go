package main

import (
	"encoding/json"
	"fmt"

	"github.com/memrt/memrt/internal/rules/topology"
)

// nodeSummary is what every answer says of a node.
type nodeSummary struct {
	EntityID string `json:"entity_id"`
	NodeType string `json:"node_type"`
	Offset   uint64 `json:"offset" doc:"The node's latest event."`
}

func (g *graph) summary(n topology.Node) nodeSummary {
	record := g.nodes.At(n)
	return nodeSummary{EntityID: g.topology.NodeEntity(n), NodeType: g.labels.Name(record.nodeType), Offset: record.offset}
}

type nodeArguments struct {
	ID string `json:"id" doc:"An entity id, or a bare id that only one node has."`
}

type nodeResult struct {
	nodeSummary
	ID         string                     `json:"id"`
	Name       string                     `json:"name"`
	Degree     int                        `json:"degree"`
	Properties map[string]json.RawMessage `json:"properties"`
}

func (g *graph) node(a nodeArguments) (nodeResult, error) {
	n, err := g.resolve("id", a.ID)
	if err != nil {
		return nodeResult{}, err
	}
	return nodeResult{g.summary(n), g.bareIDs.Name(g.nodes.At(n).bareID), clip(g.name(n)), g.topology.Degree(n), g.properties.At(n).values()}, nil
}

// resolve finds the node that an argument names, by entity id or else bare id.
func (g *graph) resolve(argument, id string) (topology.Node, error) {
	found := g.topology.FindNode(id)
	if found != 0 {
		return found, nil
	}
	if bareID := g.bareIDs.Find(id); bareID != 0 {
		for n := range g.topology.Nodes() {
			if g.nodes.At(n).bareID != bareID {
				continue
			}
			if found != 0 {
				return 0, fmt.Errorf("%s: several nodes have the id %.200q, such as %q and %q: give an entity id",
					argument, id, g.topology.NodeEntity(found), g.topology.NodeEntity(n))
			}
			found = n
		}
	}
	switch {
	case found != 0:
		return found, nil
	case g.topology.WasDeleted(id):
		return 0, fmt.Errorf("%s: the node %q was deleted: ask as of an earlier offset to see it", argument, id)
	default:
		return 0, fmt.Errorf("%s: there is no node %.200q: give an entity id, in the form node:TYPE:ID", argument, id)
	}
}
