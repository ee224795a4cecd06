package mcpserver

import (
	"cmp"
	"context"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/runtime"
)

type indexArguments struct {
	MaxTokens int    `json:"max_tokens,omitempty" jsonschema:"A budget for the text. The default is 2000."`
	AgentID   string `json:"agent_id,omitempty" jsonschema:"Has no effect."`
	readScope
}

func (a indexArguments) request(c call) (runtime.ContextRequest, error) {
	project, err := c.project(a.Project)
	return runtime.ContextRequest{Tenant: c.Tenant, Tier: runtime.L2, MaxTokens: a.MaxTokens, Project: project, OrNoProject: project != ""}, err
}

type indexResult struct {
	quoted
	coverage
	Index      string `json:"index"`
	TokenCount int    `json:"token_count"`
}

func index(ctx context.Context, c call, a indexArguments) (indexResult, error) {
	request, err := a.request(c)
	if err != nil {
		return indexResult{}, err
	}
	x, err := c.Context(ctx, request)
	return indexResult{asEvidence, coverage{x.Status, x.Reason}, x.Index, x.Tokens}, err
}

type contextArguments struct {
	Query          string          `json:"query,omitempty" jsonschema:"The topic or question. Only L2 reads it."`
	Tier           runtime.Tier    `json:"tier,omitempty" enum:"L0,L1,L2" jsonschema:"The default is L2."`
	TopK           int             `json:"top_k,omitempty" jsonschema:"The most vectors, and the most nodes. The default is 10."`
	IncludeIndex   *bool           `json:"include_index,omitempty" jsonschema:"False leaves the index out of L2."`
	ConversationID string          `json:"conversation_id,omitempty" jsonschema:"Has no effect."`
	Filters        runtime.Filters `json:"filters,omitempty" jsonschema:"Metadata to match: {key: value}, or {key: {in, gte or lte}}."`
	indexArguments
}

type contextResult struct {
	quoted
	coverage
	Tier       runtime.Tier `json:"tier"`
	Text       string       `json:"text" jsonschema:"The whole briefing. index, vectors and nodes are its parts."`
	TokenCount int          `json:"token_count" jsonschema:"That of text."`
	Index      string       `json:"index"`
	Vectors    []vectorRow  `json:"vectors"`
	Nodes      []nodeRow    `json:"nodes"`
}

func promptContext(ctx context.Context, c call, a contextArguments) (r contextResult, _ error) {
	request, err := a.request(c)
	if err != nil {
		return r, err
	}
	request.Query, request.Tier, request.Limit = a.Query, cmp.Or(a.Tier, runtime.L2), a.TopK
	request.Filters, request.TimeZone = a.Filters, days.Local()
	request.NoIndex = a.IncludeIndex != nil && !*a.IncludeIndex
	x, err := c.Context(ctx, request)
	if err != nil {
		return r, err
	}
	r = contextResult{asEvidence, coverage{x.Status, x.Reason}, x.Tier, x.Text, x.Tokens, x.Index, vectorRows(x.Vectors), nil}
	r.lacking(overBudget(x.OverBudget))
	r.Nodes, err = c.describe(ctx, nodesAmong(x.Nodes), nodeFields{}, &r.coverage)
	return r, err
}
