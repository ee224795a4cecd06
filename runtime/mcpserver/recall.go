package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"errors"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	// broughtSpace is that of a vector which was stored with no model.
	broughtSpace = "caller"
	recallTokens = 2000
)

var recallTools = sync.OnceValue(func() []tool {
	return []tool{
		define("prime_recall", reads, recall,
			"Search memory by words, meaning and links: notes, facts, decisions, nodes and what earlier sessions did. "+
				"Use it before you repeat work or answer from assumption. hits has every match, best first; nodes and vectors are views of the same hits."),
		define("prime_context", reads, promptContext,
			"Get a briefing that fits a token budget, in text. L0 counts memories, L1 lists the latest, and L2 gives the index with what bears on the query. "+
				"Use it when you start on a topic; for one question, use prime_recall."),
		define("prime_index", reads, index,
			"Get a short outline of the graph: its domains, their main nodes and the links between domains. Use it to learn what there is to search for."),
		define("memrt_expand", reads, expand,
			"Read one memory in full, with what came just before and after it and the nodes linked to it. Use it when a hit is truncated or lacks its context."),
	}
})

// question is what prime_recall and memrt_why_not share, so that both run one recall.
type question struct {
	Text         string          `json:"text,omitempty" jsonschema:"A question, keywords, or a file's name."`
	NodeType     string          `json:"node_type,omitempty" jsonschema:"Only nodes of this type."`
	Depth        *int            `json:"depth,omitempty" jsonschema:"Links to follow from a match, 0 to 5. The default is 2."`
	TopK         int             `json:"top_k,omitempty" jsonschema:"The most hits. The default is 10."`
	MaxTokens    int             `json:"max_tokens,omitempty" jsonschema:"A budget for the hits' text. The default is 2000."`
	MinRelevance *float64        `json:"min_relevance,omitempty" jsonschema:"From 0 to 1. The default leaves out what is not relevant, and 0 gives the nearest."`
	Filters      runtime.Filters `json:"filters,omitempty" jsonschema:"Metadata to match: {key: value}, or {key: {in, gte or lte}}."`
	readScope
}

func (q question) request(c call) (runtime.RecallRequest, error) {
	project, err := c.project(q.Project)
	r := runtime.RecallRequest{
		Tenant: c.Tenant, Query: q.Text, NodeType: q.NodeType, Limit: q.TopK, MaxTokens: cmp.Or(q.MaxTokens, recallTokens),
		Project: project, OrNoProject: project != "", MinRelevance: q.MinRelevance, Filters: q.Filters, TimeZone: days.Local(),
	}
	switch {
	case q.Depth == nil:
	case *q.Depth != 0:
		r.Depth = *q.Depth
	case q.Text == "":
		r.Arms = []string{abi.RoleMeaning.Holder()}
	default:
		r.Arms = []string{abi.RoleKeywords.Holder(), abi.RoleMeaning.Holder()}
	}
	return r, err
}

type recallArguments struct {
	question
	Vector []float32 `json:"vector,omitempty" jsonschema:"Search by your own embedding, among those given to prime_embed."`
	Model  string    `json:"model,omitempty" jsonschema:"The vector's model, if prime_embed was given one."`
	nodeFields
}

type recallResult struct {
	quoted
	coverage
	Hits           []memoryRow `json:"hits"`
	OverBudget     int         `json:"over_budget,omitempty" jsonschema:"Hits that max_tokens left out."`
	BelowRelevance int         `json:"below_relevance,omitempty" jsonschema:"Hits left out as not relevant."`
	Nodes          []nodeRow   `json:"nodes"`
	Vectors        []vectorRow `json:"vectors"`
	Retrieval      string      `json:"retrieval" jsonschema:"semantic, lexical if meaning played no part, or type_scan."`
	Degraded       string      `json:"degraded,omitempty" jsonschema:"Why it is lexical."`
}

func recall(ctx context.Context, c call, a recallArguments) (r recallResult, _ error) {
	request, err := a.request(c)
	if err != nil {
		return r, err
	}
	if a.Text == "" && a.Vector == nil && a.NodeType != "" {
		return newestOfType(ctx, c, request, a.nodeFields)
	}
	request.Vector, request.VectorModel = a.Vector, a.Model
	if a.Vector != nil {
		request.VectorModel = cmp.Or(a.Model, broughtSpace)
	}
	recalled, err := c.Recall(ctx, request)
	if err == nil && request.VectorModel != a.Model && recalled.Arms[meaningArm(recalled)].Hits == 0 {
		request.VectorModel = "" // None were brought, so it can only be meant for the embedder's.
		recalled, err = c.Recall(ctx, request)
	}
	if err != nil {
		return r, err
	}
	meaning := meaningArm(recalled)
	byMeaning := slices.DeleteFunc(slices.Clone(recalled.Hits), func(hit runtime.Hit) bool { return hit.Shares[meaning] <= 0 })
	r = recallResult{
		quoted: asEvidence, coverage: coverageOfArms(recalled.Arms), Retrieval: "semantic",
		Hits: memoryRows(recalled.Hits), OverBudget: recalled.OverBudget, BelowRelevance: recalled.BelowRelevance, Vectors: vectorRows(byMeaning),
	}
	if arm := recalled.Arms[meaning]; arm.Status == runtime.Unavailable {
		r.Retrieval, r.Degraded = "lexical", arm.Reason
	}
	r.lacking(overBudget(recalled.OverBudget))
	r.Nodes, err = c.describe(ctx, nodesAmong(recalled.Hits), a.nodeFields, &r.coverage)
	return r, err
}

// meaningArm names the arm that searched by meaning.
func meaningArm(recalled runtime.Recalled) string {
	for name, arm := range recalled.Arms {
		if arm.Role == abi.RoleMeaning {
			return name
		}
	}
	return ""
}

func overBudget(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("max_tokens left out %d more", count)
}

func coverageOfArms(arms map[string]runtime.Arm) coverage {
	s, answered := coverage{Status: runtime.OK}, false
	for _, name := range slices.Sorted(maps.Keys(arms)) {
		s.lacking(arms[name].Reason)
		// The graph only goes on from what the others find.
		answered = answered || arms[name].Role != abi.RoleLinks && arms[name].Status != runtime.Unavailable
	}
	if !answered {
		s.Status = runtime.Unavailable
	}
	return s
}

func newestOfType(ctx context.Context, c call, r runtime.RecallRequest, fields nodeFields) (recallResult, error) {
	if len(r.Filters) > 0 {
		return recallResult{}, errors.New("filters narrow a search: give text too")
	}
	found, err := c.Nodes(ctx, runtime.NodesRequest{Tenant: r.Tenant, NodeType: r.NodeType, Project: r.Project, OrNoProject: r.OrNoProject, Limit: r.Limit})
	result := recallResult{
		quoted: asEvidence, coverage: coverage{found.Status, found.Reason}, Retrieval: "type_scan",
		Hits: []memoryRow{}, Nodes: []nodeRow{}, Vectors: []vectorRow{},
	}
	for _, n := range found.Nodes {
		result.Nodes = append(result.Nodes, fields.row(n, nodeRow{}))
	}
	return result, err
}

type expandArguments struct {
	ID     string `json:"id" jsonschema:"A memory's id."`
	Window int    `json:"window,omitempty" jsonschema:"Memories to give on each side. The default is 3."`
}

type expandResult struct {
	quoted
	coverage
	Memory  eventRow    `json:"memory"`
	Text    string      `json:"text"`
	Live    bool        `json:"live" jsonschema:"False if recall no longer gives it; memrt_why says what ended it."`
	Before  []memoryRow `json:"before"`
	After   []memoryRow `json:"after"`
	Related []memoryRow `json:"related"`
}

func expand(ctx context.Context, c call, a expandArguments) (expandResult, error) {
	x, err := c.Expand(ctx, runtime.ExpandRequest{Tenant: c.Tenant, ID: a.ID, Window: a.Window})
	return expandResult{
		asEvidence, coverage{x.Status, x.Reason}, rowOfEvent(&x.Event), x.Text, x.Live,
		memoryRows(x.Before), memoryRows(x.After), memoryRows(x.Related),
	}, err
}
