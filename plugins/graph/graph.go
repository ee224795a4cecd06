package main

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/sdk"
)

type graph struct {
	topology topology.Graph
	labels   packed.Names // node types and relations
	bareIDs  packed.Names

	nodes      packed.Column[nodeRecord]
	properties packed.Column[properties] // by node
	edges      packed.Column[edgeRecord]
}

type nodeRecord struct {
	offset           uint64 // of its latest event
	nodeType, bareID uint32
	updated          bool
}

type edgeRecord struct {
	weight   float64
	relation uint32
}

type nodeCreated struct {
	ID         string                     `json:"id"`
	NodeType   string                     `json:"node_type"`
	Properties map[string]json.RawMessage `json:"properties"`
}

func (g *graph) createNode(e sdk.Event, created nodeCreated) error {
	n := g.topology.CreateNode(e.EntityID)
	*g.nodes.Reach(n) = nodeRecord{offset: e.Offset, nodeType: g.labels.Add(created.NodeType), bareID: g.bareIDs.Add(created.ID)}
	*g.properties.Reach(n) = newProperties(created.Properties)
	return nil
}

type nodeUpdated struct {
	Properties map[string]json.RawMessage `json:"properties"`
}

func (g *graph) updateNode(e sdk.Event, updated nodeUpdated) error {
	if n := g.topology.FindNode(e.EntityID); n != 0 {
		record := g.nodes.At(n)
		record.offset, record.updated = e.Offset, true
		g.properties.At(n).merge(updated.Properties)
	}
	return nil
}

func (g *graph) deleteNode(e sdk.Event, _ struct{}) error {
	*g.properties.Reach(g.topology.DeleteNode(e.EntityID)) = properties{}
	return nil
}

type edgeCreated struct {
	Source   string   `json:"source"`
	Target   string   `json:"target"`
	Relation string   `json:"relation"`
	Weight   *float64 `json:"weight" rare:"Most edges have none."`
}

func (g *graph) createEdge(e sdk.Event, created edgeCreated) error {
	record := edgeRecord{weight: 1, relation: g.labels.Add(created.Relation)}
	if created.Weight != nil {
		record.weight = *created.Weight
	}
	*g.edges.Reach(g.topology.CreateEdge(e.EntityID, created.Source, created.Target)) = record
	return nil
}

func (g *graph) deleteEdge(e sdk.Event, _ struct{}) error {
	g.topology.DeleteEdge(e.EntityID)
	return nil
}

type statsResult struct {
	Nodes         int            `json:"nodes"`
	Edges         int            `json:"edges" doc:"Edges of which both ends exist."`
	DanglingEdges int            `json:"dangling_edges" doc:"Edges that wait for a node."`
	UpdatedNodes  int            `json:"updated_nodes" doc:"Nodes updated since they were created."`
	NodeTypes     map[string]int `json:"node_types" doc:"Nodes by type, for the 100 commonest types."`
	Relations     map[string]int `json:"relations" doc:"Edges by relation, for the 100 commonest relations."`
}

func (g *graph) stats(struct{}) (statsResult, error) {
	var result statsResult
	result.Nodes, result.Edges, result.DanglingEdges = g.topology.Counts()
	byType, byRelation := make([]int, g.labels.Len()+1), make([]int, g.labels.Len()+1)
	for n := range g.topology.Nodes() {
		record := g.nodes.At(n)
		byType[record.nodeType]++
		if record.updated {
			result.UpdatedNodes++
		}
	}
	for e := range g.topology.Edges() {
		byRelation[g.edges.At(e).relation]++
	}
	result.NodeTypes, result.Relations = g.commonest(byType), g.commonest(byRelation)
	return result, nil
}

// commonest names the largest of the counts, which are by label.
func (g *graph) commonest(counts []int) map[string]int {
	const most = 100
	var labels []uint32
	for label, count := range counts {
		if count > 0 {
			labels = append(labels, uint32(label))
		}
	}
	slices.SortFunc(labels, func(a, b uint32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	named := map[string]int{}
	for _, label := range labels[:min(len(labels), most)] {
		named[g.labels.Name(label)] = counts[label]
	}
	return named
}
