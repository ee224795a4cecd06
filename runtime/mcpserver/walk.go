package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	defaultRows, maxRows = 50, 500
	// walkedNodes bounds those that are counted and can be paged through.
	walkedNodes = 10_000
)

// askGraph leaves the result as it is if the answer is unavailable.
func (c call) askGraph(ctx context.Context, query string, arguments, result any) (coverage, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return coverage{}, err
	}
	answer, err := c.Query(ctx, runtime.QueryRequest{Tenant: c.Tenant, Plugin: abi.RoleLinks.Holder(), Query: query, Arguments: encoded})
	if err == nil && answer.Status != runtime.Unavailable {
		err = json.Unmarshal(answer.Result, result)
	}
	return coverage{answer.Status, answer.Reason}, err
}

// walk is the graph's answer to neighbors and path.
type walk struct {
	Nodes []struct {
		EntityID                  string `json:"entity_id"`
		Depth                     int
		From, Relation, Direction string
	}
	Truncated bool
}

func (w *walk) rows() []nodeRow {
	rows := make([]nodeRow, len(w.Nodes))
	for i, n := range w.Nodes {
		rows[i] = nodeRow{ID: n.EntityID, Depth: n.Depth, From: n.From, Relation: n.Relation, Direction: n.Direction}
	}
	return rows
}

type route struct {
	Relation  string `json:"relation,omitempty" jsonschema:"Follow only edges of this relation."`
	Direction string `json:"direction,omitempty" enum:"incoming,outgoing,both"`
}

type neighborsArguments struct {
	NodeID string `json:"node_id" jsonschema:"A node's entity id."`
	route
	Depth  int  `json:"depth,omitempty" jsonschema:"The most edges to cross. The default is 1."`
	Limit  uint `json:"limit,omitempty" jsonschema:"Nodes in a page: 50 by default, at most 500."`
	Offset uint `json:"offset,omitempty" jsonschema:"The last page's next_offset."`
	nodeFields
}

type neighborsResult struct {
	quoted
	coverage
	Nodes      []nodeRow `json:"nodes"`
	Total      uint      `json:"total"`
	Returned   int       `json:"returned"`
	Offset     uint      `json:"offset"`
	NextOffset uint      `json:"next_offset,omitempty" jsonschema:"Absent on the last page."`
}

func neighbors(ctx context.Context, c call, a neighborsArguments) (r neighborsResult, err error) {
	var w walk
	if r.coverage, err = c.askGraph(ctx, "neighbors", struct {
		ID    string `json:"id"`
		Depth int    `json:"depth,omitempty"`
		Limit int    `json:"limit"`
		route
	}{a.NodeID, a.Depth, walkedNodes, a.route}, &w); err != nil {
		return r, err
	}
	if w.Truncated {
		r.lacking(fmt.Sprintf("only the nearest %d nodes are counted", walkedNodes))
	}
	if a.Depth > 1 {
		a.Fields = cmp.Or(a.Fields, "summary")
	}
	r.quoted, r.Total, r.Offset = asEvidence, uint(len(w.Nodes)), a.Offset
	start := min(a.Offset, r.Total)
	end := min(start+min(cmp.Or(a.Limit, defaultRows), maxRows), r.Total)
	if end < r.Total {
		r.NextOffset = end
	}
	r.Nodes, err = c.describe(ctx, w.rows()[start:end], a.nodeFields, &r.coverage)
	r.Returned = len(r.Nodes)
	return r, err
}

type pathArguments struct {
	From string `json:"from" jsonschema:"A node's entity id."`
	To   string `json:"to" jsonschema:"Another's."`
	route
}

type pathResult struct {
	quoted
	coverage
	Path []nodeRow `json:"path" jsonschema:"With both its ends."`
}

func shortestPath(ctx context.Context, c call, a pathArguments) (r pathResult, err error) {
	var w walk
	r.quoted = asEvidence
	r.coverage, err = c.askGraph(ctx, "path", a, &w)
	if err == nil && len(w.Nodes) > 0 {
		r.Path, err = c.describe(ctx, w.rows(), nodeFields{}, &r.coverage)
	}
	return r, err
}

type statsResult struct {
	quoted
	coverage
	Project         string            `json:"project,omitempty" jsonschema:"That of a call which names none."`
	Summary         string            `json:"summary" jsonschema:"How many memories such a call can find."`
	TotalNodes      *uint64           `json:"total_nodes,omitempty"`
	TotalEdges      *uint64           `json:"total_edges,omitempty"`
	NodesByType     map[string]uint64 `json:"nodes_by_type,omitzero"`
	EdgesByRelation map[string]uint64 `json:"edges_by_relation,omitzero"`
}

func stats(ctx context.Context, c call, _ struct{}) (statsResult, error) {
	project := c.ownProject()
	x, err := c.Context(ctx, runtime.ContextRequest{Tenant: c.Tenant, Tier: runtime.L0, Project: project, OrNoProject: project != ""})
	if err != nil {
		return statsResult{}, err
	}
	var graph struct {
		Nodes, Edges *uint64
		NodeTypes    map[string]uint64 `json:"node_types"`
		Relations    map[string]uint64
	}
	counted, err := c.askGraph(ctx, "stats", struct{}{}, &graph)
	if errors.Is(err, runtime.ErrForbidden) {
		counted.Reason, err = "the graph's counts cover every project, and this token is bound to some", nil
	}
	r := statsResult{asEvidence, coverage{x.Status, x.Reason}, project, x.Text, graph.Nodes, graph.Edges, graph.NodeTypes, graph.Relations}
	r.lacking(counted.Reason)
	return r, err
}
