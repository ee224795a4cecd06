package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/metadata"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/tokens"
	"github.com/memrt/memrt/sdk/abi"
)

// Tier says how much of memory a context holds.
type Tier string

// Each tier costs more tokens than the one before.
const (
	// L0 counts what memory holds.
	L0 Tier = "L0"
	// L1 adds the most recent memories.
	L1 Tier = "L1"
	// L2 is the domain index, and what the vectors and the graph have on a query.
	L2 Tier = "L2"
)

const (
	defaultContextTokens = 2000
	recentMemories       = 20
	contextHits          = 10
)

// ContextRequest asks for text to put in a prompt.
type ContextRequest struct {
	Tenant string `json:"-"`
	// Query is read by L2 alone.
	Query string `json:"query,omitempty"`
	// Project, unless empty, keeps the context to one project.
	Project string `json:"project,omitempty"`
	// OrNoProject, Since, Until, Filters and TimeZone are as in [RecallRequest].
	OrNoProject bool             `json:"or_no_project,omitempty"`
	Since       time.Time        `json:"since,omitzero" format:"date-or-time"`
	Until       time.Time        `json:"until,omitzero" format:"date-or-time"`
	Filters     metadata.Filters `json:"filters,omitempty"`
	TimeZone    string           `json:"time_zone,omitempty"`
	// Limit bounds each list of L2: 10 by default, at most 1,000. NoIndex leaves its index out.
	Limit   int  `json:"limit,omitempty"`
	NoIndex bool `json:"no_index,omitempty"`
	// MinRelevance is as in [RecallRequest].
	MinRelevance *float64 `json:"min_relevance,omitempty"`
	// Tier is L2 by default if there is a query, and otherwise L1.
	Tier Tier `json:"tier,omitempty"`
	// MaxTokens bounds the text. The default is 2,000.
	MaxTokens int           `json:"max_tokens,omitempty"`
	AsOf      timeline.AsOf `json:"as_of,omitzero"`
	Wait      time.Duration `json:"-"`
}

// Context is text for a prompt. Stored text in it is quoted, a memory to a line.
type Context struct {
	Tier   Tier   `json:"tier"`
	Text   string `json:"text"`
	Tokens int    `json:"tokens"`
	// Index, Vectors and Nodes are the parts of L2, and Recent that of L1. The
	// lists hold what Text has room for, and OverBudget counts the rest.
	Index      string `json:"index"`
	Vectors    []Hit  `json:"vectors,omitzero"`
	Nodes      []Hit  `json:"nodes,omitzero"`
	Recent     []Hit  `json:"recent,omitzero"`
	OverBudget int    `json:"over_budget,omitempty"`
	// BelowRelevance is as in [Recalled].
	BelowRelevance int           `json:"below_relevance,omitempty"`
	Offset         uint64        `json:"offset"`
	Status         health.Health `json:"status"`
	Reason         string        `json:"reason,omitempty"`
}

// Context writes what an agent should know into a budget of tokens.
func (s *Service) Context(ctx context.Context, request ContextRequest) (Context, error) {
	if request.MaxTokens < 0 {
		return Context{}, fault.Invalid("max_tokens is %d, but it cannot be negative", request.MaxTokens)
	}
	if err := checkWithin(request.Since, request.Until, request.TimeZone, request.Filters); err != nil {
		return Context{}, err
	}
	at, err := s.Reads.Point(ctx, request.Tenant, request.AsOf, request.Wait)
	if err != nil {
		return Context{}, err
	}
	request.MaxTokens, request.Query = cmp.Or(request.MaxTokens, defaultContextTokens), strings.TrimSpace(request.Query)
	c := Context{Tier: Tier(strings.ToUpper(string(request.Tier))), Offset: at.Offset}
	if c.Tier == "" && request.Query != "" {
		c.Tier = L2
	}
	var coverage reads.Answer
	c.Tier = cmp.Or(c.Tier, L1)
	switch c.Tier {
	case L0, L1:
		coverage, err = s.overview(ctx, at, request, &c)
	case L2:
		coverage, err = s.briefing(ctx, at, request, &c)
	default:
		err = fault.Invalid("the tier is %.20q, but it must be L0, L1 or L2", request.Tier)
	}
	if err != nil {
		return Context{}, err
	}
	if c.Text == "" && coverage.Status != health.Unavailable && (!request.NoIndex || c.Tier != L2 || c.OverBudget > 0) {
		coverage = coverage.LimitedBy(reads.Answer{Status: health.Partial, Reason: fmt.Sprintf("nothing fits in a `max_tokens` of %d", request.MaxTokens)})
	}
	c.Tokens, c.Status, c.Reason = tokens.Count(c.Text), coverage.Status, coverage.Reason
	return c, nil
}

// overview writes L0, and for L1 the recent memories after it.
func (s *Service) overview(ctx context.Context, at projection.Point, request ContextRequest, c *Context) (reads.Answer, error) {
	allow, err := s.Reads.Allow(ctx, at, request.filter(true))
	if err != nil || allow.Status == health.Unavailable {
		return allow.Answer, err
	}
	var graph struct{ Nodes, Edges uint64 }
	counted, maxTokens := reads.Answer{Status: health.OK}, request.MaxTokens
	stats := fmt.Sprintf("Memories: %d.", allow.Offsets.GetCardinality())
	// The graph counts the whole tenant.
	if !request.isScoped(ctx) {
		if counted, err = s.Reads.Consult(ctx, abi.RoleLinks, allow.Point, "stats", struct{}{}, nil, &graph); err != nil {
			return counted, err
		} else if counted.Status != health.Unavailable {
			stats += fmt.Sprintf(" Graph nodes: %d. Graph edges: %d.", graph.Nodes, graph.Edges)
		}
	}
	page := prompt.Page{Head: tokens.Cut(stats, maxTokens), Zone: zoneOf(request.TimeZone)}
	if c.Tier == L1 {
		if c.Recent, err = s.recentHits(ctx, allow.Point, &request); err != nil {
			return counted, err
		}
		c.fit(&page, maxTokens, section{"Recent memories, newest first", &c.Recent})
	}
	c.Text = page.String()
	return reads.Answer{Status: health.OK}.LimitedBy(allow.Answer).LimitedBy(counted), nil
}

func (r *ContextRequest) isScoped(ctx context.Context) bool {
	return r.Project != "" || len(r.Filters) > 0 || !r.Since.IsZero() || !r.Until.IsZero() || access.IsBound(ctx)
}

// recentHits passes over what capture stores beside a memory: its raw output, and its files' nodes.
func (s *Service) recentHits(ctx context.Context, at projection.Point, request *ContextRequest) ([]Hit, error) {
	allow, err := s.Reads.Allow(ctx, at, request.filter(false))
	if err != nil {
		return nil, err
	}
	var newest []uint64
	for it := allow.Offsets.ReverseIterator(); it.HasNext() && len(newest) < recentMemories; {
		e, err := s.Log.ByOffset(ctx, at.Tenant, it.Next())
		if err == nil && captured.ShapedID(&e) == "" && !captured.IsLandmark(&e) {
			newest = append(newest, e.Offset)
		} else if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
	}
	return s.hits(ctx, &allow, unscored(newest), new(rank.Question))
}

// Index is a summary of nodes for a prompt, and their number.
type Index struct {
	Text  string
	Nodes int
}

// Index sums up the nodes that are allowed.
func (s *Service) Index(ctx context.Context, allow *reads.Allowed, scoped bool, maxTokens int) (index Index, _ reads.Answer, err error) {
	if allow.Status == health.Unavailable {
		return index, allow.Answer, nil
	}
	arguments := map[string]any{"max_tokens": min(maxTokens, 100_000)}
	if scoped {
		arguments["scoped"] = true
	}
	answer, err := s.Reads.Consult(ctx, abi.RoleOutline, allow.Point, "index", arguments, allow.Bitmap, &index)
	index.Text = tokens.Cut(prompt.Index(strings.TrimSpace(index.Text)), maxTokens)
	return index, answer.LimitedBy(allow.Answer), err
}

// briefing writes L2. The index gets a third of the budget, or all of it if
// there is no query.
func (s *Service) briefing(ctx context.Context, at projection.Point, request ContextRequest, c *Context) (reads.Answer, error) {
	s.Reads.Wake(abi.RoleOutline, at)
	coverage, indexTokens := reads.Answer{Status: health.OK}, request.MaxTokens
	c.Vectors, c.Nodes = []Hit{}, []Hit{}
	if request.Query != "" {
		q, err := s.Search(ctx, RecallRequest{
			Tenant: at.Tenant, Query: request.Query, Project: request.Project, OrNoProject: request.OrNoProject,
			Limit: request.Limit, MinRelevance: request.MinRelevance, AsOf: request.AsOf, Wait: request.Wait,
			Since: request.Since, Until: request.Until, Filters: request.Filters, TimeZone: request.TimeZone,
		}, time.Time{})
		if err == nil {
			c.Vectors, c.Nodes, err = q.vectorsAndNodes(ctx)
			c.BelowRelevance = q.belowRelevance()
		}
		if err != nil {
			return coverage, err
		}
		for _, name := range slices.Sorted(maps.Keys(q.Arms)) {
			coverage = coverage.LimitedBy(q.Arms[name].Coverage())
		}
		indexTokens = max(1, indexTokens/3)
	}
	allow, err := s.Reads.Allow(ctx, at, request.filter(true))
	if err != nil {
		return coverage, err
	}
	index, indexed, err := s.Index(ctx, &allow, request.isScoped(ctx), indexTokens)
	if !request.NoIndex {
		c.Index = index.Text
	}
	page := prompt.Page{Head: c.Index, Zone: zoneOf(request.TimeZone)}
	c.fit(&page, request.MaxTokens, section{"Closest in meaning", &c.Vectors}, section{"In the graph", &c.Nodes})
	c.Text = page.String()
	if c.Text == "" {
		return indexed.LimitedBy(coverage), err
	}
	return coverage.LimitedBy(indexed), err
}

// vectorsAndNodes returns the best candidates that were found by meaning, and the
// best that are nodes, whether an arm found them or the graph led to them.
func (q *Search) vectorsAndNodes(ctx context.Context) (vectors, nodes []Hit, err error) {
	vectors, nodes = []Hit{}, []Hit{}
	for _, c := range q.Relevant() {
		e, err := q.Log.ByOffset(ctx, q.Allowed.Point.Tenant, c.Offset)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		for list, belongs := range map[*[]Hit]bool{
			&vectors: q.Match(c, abi.RoleMeaning) > 0 || c.Replaces != nil && q.Match(c.Replaces, abi.RoleMeaning) > 0,
			&nodes:   e.Type == event.TypeNodeCreated || e.Type == event.TypeNodeUpdated,
		} {
			if belongs && len(*list) < cmp.Or(q.Request.Limit, contextHits) {
				hit, err := q.Hit(ctx, c)
				if err != nil {
					return nil, nil, err
				}
				*list = append(*list, hit)
			}
		}
	}
	return vectors, nodes, nil
}

type section struct {
	title string
	hits  *[]Hit
}

// fit writes as many hits into the page as the budget holds, and keeps only those.
func (c *Context) fit(page *prompt.Page, maxTokens int, sections ...section) {
	offered := make([]prompt.Section, len(sections))
	for i, s := range sections {
		offered[i].Title = s.title
		for _, hit := range *s.hits {
			offered[i].Memories = append(offered[i].Memories, prompt.Memory{
				ID: hit.ID, Timestamp: hit.Timestamp, Text: hit.Text, Global: hit.Global, OutdatedAt: hit.OutdatedAt, ReplacesFrom: hit.ReplacesFrom,
			})
		}
	}
	for i, taken := range page.Fill(maxTokens, offered) {
		kept := []Hit{}
		for j, hit := range *sections[i].hits {
			if text, ok := taken[j]; ok {
				hit.Text, hit.Truncated = text, hit.Truncated || text != hit.Text
				kept = append(kept, hit)
			}
		}
		c.OverBudget += len(*sections[i].hits) - len(kept)
		*sections[i].hits = kept
	}
}
