package mcpserver

import (
	"context"
	"errors"
	"sync"

	"github.com/memrt/memrt/runtime"
)

var graphTools = sync.OnceValue(func() []tool {
	return []tool{
		define("prime_add_node", adds, addNode,
			"Add a thing to the graph, such as a person, a service or a concept, so that it can be linked to others. "+
				"Its text is searchable at once. For a plain note or fact, use memrt_remember."),
		define("prime_add_edge", adds, addEdge,
			"Link two existing nodes, from source to target. Recall follows links, and the index shows those between domains."),
		define("prime_embed", replaces, embed,
			"Give a node more text to be found by, or a vector of your own, in place of the last that you gave it. "+
				"Seldom needed: every node's properties are embedded anyway."),
		define("prime_forget", replaces, forget,
			"Take a node and its edges out of recall and the graph. This erases nothing: prime_history still shows it. "+
				"Only the user can erase, with `memrt forget`."),
		define("prime_neighbors", reads, neighbors,
			"List the nodes around one whose id you have, nearest first, each with the relation that leads to it."),
		define("prime_shortest_path", reads, shortestPath,
			"Find how two nodes are connected, by the fewest edges. It follows their directions if it can. path is null if they are not connected."),
		define("prime_stats", reads, stats,
			"Count the graph's nodes by type and its edges by relation, over all projects, and name the current project."),
	}
})

type addNodeArguments struct {
	Type       string `json:"type" jsonschema:"One word, such as person, service or concept."`
	Properties object `json:"properties" jsonschema:"Any fields. The index shows a node by its name, under its domain."`
	writeScope
}

type addNodeResult struct {
	quoted
	NodeID   string `json:"node_id" jsonschema:"Also its id as a memory."`
	EntityID string `json:"entity_id" jsonschema:"What the prime_ tools take."`
}

func addNode(ctx context.Context, c call, a addNodeArguments) (addNodeResult, error) {
	project, err := c.project(a.Project)
	if err != nil {
		return addNodeResult{}, err
	}
	node := runtime.NewNode{NodeType: a.Type, Properties: a.Properties.RawMessage, Project: project}
	changed, err := c.ChangeGraph(ctx, runtime.GraphChange{Tenant: c.Tenant, AddNode: &node})
	return addNodeResult{asEvidence, changed.ID, changed.EntityID}, err
}

type addEdgeArguments struct {
	Source     string   `json:"source" jsonschema:"A node's entity id, node:TYPE:ID."`
	Target     string   `json:"target" jsonschema:"Another's."`
	Relation   string   `json:"relation" jsonschema:"Read from source to target, such as owns or calls."`
	Properties *object  `json:"properties,omitempty"`
	Weight     *float64 `json:"weight,omitempty" jsonschema:"Below 1, recall follows it less. The default is 1."`
}

type addEdgeResult struct {
	quoted
	EdgeID   string `json:"edge_id"`
	EntityID string `json:"entity_id"`
}

func addEdge(ctx context.Context, c call, a addEdgeArguments) (addEdgeResult, error) {
	edge := runtime.NewEdge{Source: a.Source, Target: a.Target, Relation: a.Relation, Weight: a.Weight}
	if a.Properties != nil {
		edge.Properties = a.Properties.RawMessage
	}
	changed, err := c.ChangeGraph(ctx, runtime.GraphChange{Tenant: c.Tenant, AddEdge: &edge})
	return addEdgeResult{asEvidence, changed.ID, changed.EntityID}, err
}

type embedArguments struct {
	ID       string    `json:"id" jsonschema:"A node's entity id."`
	Text     string    `json:"text,omitempty" jsonschema:"Give this, a vector, or both."`
	Vector   []float32 `json:"vector,omitempty" jsonschema:"Only a prime_recall by vector searches it."`
	Model    string    `json:"model,omitempty" jsonschema:"What made the vector, if you use several models."`
	Metadata *object   `json:"metadata,omitempty" jsonschema:"Kept with the event, and not searched."`
}

type embedResult struct {
	quoted
	Stored bool   `json:"stored"`
	ID     string `json:"id"`
}

func embed(ctx context.Context, c call, a embedArguments) (embedResult, error) {
	embedding := runtime.NodeEmbedding{Node: a.ID, Text: a.Text, Vector: a.Vector, Model: a.Model}
	if a.Metadata != nil {
		embedding.Details = a.Metadata.RawMessage
	}
	_, err := c.ChangeGraph(ctx, runtime.GraphChange{Tenant: c.Tenant, Embed: &embedding})
	return embedResult{asEvidence, true, a.ID}, err
}

type forgetArguments struct {
	NodeID string `json:"node_id" jsonschema:"A node's entity id."`
}

type forgetResult struct {
	quoted
	Deleted bool `json:"deleted"`
}

func forget(ctx context.Context, c call, a forgetArguments) (forgetResult, error) {
	if a.NodeID == "" {
		return forgetResult{}, errors.New("node_id is empty: give a node's entity id")
	}
	_, err := c.ChangeGraph(ctx, runtime.GraphChange{Tenant: c.Tenant, DeleteNode: a.NodeID})
	return forgetResult{asEvidence, true}, err
}
