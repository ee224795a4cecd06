package provenance

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/tokens"
)

const remedyIndex = "Run `memrt sync`. `memrt status` shows what is behind or halted, and `memrt plugin dead-letters NAME` what a plugin has passed over."

// judge follows a stored event to the step that loses it.
func (in *inquiry) judge(ctx context.Context, e *event.Event) error {
	t := in.then
	if e.Offset > t.At.Offset {
		t = in.now
	}
	memory, err := t.follow(ctx, e.ID)
	if err != nil {
		return err
	}
	memory.stored, in.Memory = nil, &memory
	if !in.q.MayRank(e.Offset) {
		return in.judgeDisallowed(ctx, e)
	}
	if err := in.askArms(ctx, e.Offset); err != nil {
		return err
	}
	in.Rank = in.ranks[e.Offset]
	if in.Rank > 0 {
		in.Score = in.q.Ranked[in.Rank-1].Score
	}
	switch cut := in.q.Cuts[e.Offset]; {
	case in.Rank > 0 && cut == "":
		in.conclude(AbsenceDelivered, "Nothing is lost here. If an agent missed it, ask again with the agent's own query and options.",
			"The recall returns it, at rank %d.", in.Rank)
	case cut == recall.CutAsCopy:
		in.conclude(AbsenceDelivered, "Nothing is lost here. To get this very event, narrow the scope to it.", "Another event has the same text, and the recall ranks that one in its place.")
	case cut == recall.CutByBudget:
		return in.judgeBudget(ctx)
	default:
		in.judgeRanking()
	}
	return nil
}

// judgeDisallowed finds why the arms were not let to rank an event.
func (in *inquiry) judgeDisallowed(ctx context.Context, e *event.Event) (err error) {
	r, memory := &in.q.Request, in.Memory
	switch {
	case e.Offset > in.Offset && !r.AsOf.IsZero():
		in.Filters = []string{"as_of"}
		in.conclude(AbsenceOutOfScope, "Ask as of a later point, or without `as_of`.", "It was recorded at offset %d, and the recall is as of offset %d.", e.Offset, in.Offset)
	case e.Offset > in.Offset:
		in.conclude(AbsenceNotIndexed, "Ask again.", "It was recorded while the recall ran.")
	case memory.Event != nil && memory.Event.Text == "":
		in.conclude(AbsenceNotIndexed, "Put what should be found in payload.text, have a plugin give this type its text, or use a built-in type that has text.",
			"This %q event has no recall text, so no search reads it.", e.Type)
	case in.q.Allowed.Status == health.Unavailable || !in.then.Known.Offsets.Contains(e.Offset) && in.then.Known.Status != health.OK:
		in.conclude(AbsenceNotIndexed, remedyIndex, "The index of memories does not have it: %s", in.q.Allowed.LimitedBy(in.then.Known.Answer).Reason)
	case !in.then.Known.Offsets.Contains(e.Offset):
		in.conclude(AbsenceNotIndexed, "If it updates a node, create that node first.", "The index of memories has read it, and does not count it as a memory.")
	case in.then.Hidden(e) && !r.IncludeHidden:
		in.judgeHidden()
	default:
		in.Filters, err = in.excluding(ctx, e.Offset)
		fields := "`" + strings.Join(in.Filters, "` and `") + "`"
		in.conclude(AbsenceOutOfScope, "Widen or drop "+fields+".", "It lies outside the recall's %s.", fields)
	}
	return err
}

func (in *inquiry) judgeHidden() {
	remedy, by := "To find it all the same, recall with `include_hidden`", ""
	if ending := in.Memory.EndedBy; ending != nil {
		by = fmt.Sprintf(" by %q at offset %d", ending.ID, ending.Offset)
		remedy += fmt.Sprintf(", or as of offset %d", ending.Offset-1)
	}
	if shown := in.Memory.Event; shown != nil && shown.EventType == event.TypeMemoryRetracted {
		in.conclude(AbsenceSuperseded, remedy+".", "It is a retraction, whose reason is hidden with what it withdraws.")
		return
	} else if in.Memory.State == fate.StateOverruled {
		by = " by an approved or authoritative value"
	}
	in.conclude(AbsenceSuperseded, remedy+".", "It was %s%s.", in.Memory.State, by)
}

// excluding tries each filter by itself on the scope's holder, which alone knows an event's scope.
func (in *inquiry) excluding(ctx context.Context, offset uint64) (filters []string, err error) {
	r := &in.q.Request
	for _, filter := range []struct {
		name  string
		given bool
		alone recall.RecallRequest
	}{
		{"project", r.Project != "", recall.RecallRequest{Project: r.Project, OrNoProject: r.OrNoProject}},
		{"agent", r.Agent != "", recall.RecallRequest{Agent: r.Agent}},
		{"session_id", r.SessionID != "", recall.RecallRequest{SessionID: r.SessionID}},
		{"types", len(r.Types) > 0, recall.RecallRequest{Types: r.Types}},
		{"node_type", r.NodeType != "", recall.RecallRequest{NodeType: r.NodeType}},
		{"since", !r.Since.IsZero(), recall.RecallRequest{Since: r.Since}},
		{"until", !r.Until.IsZero(), recall.RecallRequest{Until: r.Until}},
		{"filters", len(r.Filters) > 0, recall.RecallRequest{Filters: r.Filters, TimeZone: r.TimeZone}},
	} {
		if !filter.given {
			continue
		}
		filter.alone.IncludeHidden = true
		q := &recall.Search{Service: in.q.Service, Request: filter.alone}
		allow, err := q.Within(ctx, in.q.Allowed.Point, q.Filter())
		if err != nil {
			return nil, err
		}
		if !allow.Offsets.Contains(offset) {
			filters = append(filters, filter.name)
		}
	}
	return filters, nil
}

func (in *inquiry) judgeBudget(ctx context.Context) error {
	hit, err := in.q.Hit(ctx, in.q.Ranked[in.Rank-1])
	if err != nil {
		return err
	}
	in.Tokens = tokens.Count(hit.Text)
	// A larger budget also lets in the better hits that this one has cut.
	ahead, err := in.q.Leading(ctx, in.Rank)
	needed := 0
	for _, hit := range ahead {
		needed += tokens.Count(hit.Text)
	}
	in.conclude(AbsenceOverBudget, fmt.Sprintf("Raise `max_tokens` to %d.", needed),
		"It is at rank %d, but its %d tokens did not fit in what better hits had left of %d.", in.Rank, in.Tokens, in.q.Request.MaxTokens)
	return err
}

// judgeRanking finds why an event that the arms could rank is no hit.
func (in *inquiry) judgeRanking() {
	var unindexed, unembedded string
	matched := false
	for _, name := range slices.Sorted(maps.Keys(in.Arms)) {
		finding := in.Arms[name]
		matched = matched || finding.Score > 0
		if finding.Lacks == lacksEmbedding || finding.Lacks == lacksModel {
			unembedded = finding.Reason
		} else if finding.Lacks != "" {
			unindexed = health.Join(unindexed, name+" "+finding.Lacks)
		}
	}
	switch {
	case unindexed != "":
		in.conclude(AbsenceNotIndexed, remedyIndex, "It is in the log, but %s.", unindexed)
	case unembedded != "" && !matched:
		in.conclude(AbsenceNotEnriched, "Run `memrt sync`, which embeds what is left. `memrt provider check` tries the model.",
			"No other search finds it, and it cannot be found by meaning yet: %s", unembedded)
	case in.Rank > 0 && in.q.Cuts[in.q.Ranked[in.Rank-1].Offset] == recall.CutByRelevance:
		relevance := in.q.Ranked[in.Rank-1].Relevance
		in.conclude(AbsenceBelowRelevance, fmt.Sprintf("Use more of its words, or lower `min_relevance` to %.2f.", math.Floor(100*relevance)/100),
			"Its relevance is %.2f, and hits need %.2f.", relevance, in.q.LeastRelevance)
	case in.Rank > 0 && in.Rank <= recall.MaxHits:
		in.conclude(AbsenceBelowLimit, fmt.Sprintf("Raise `limit` to %d, narrow the scope, or use more of its words.", in.Rank),
			"It is at rank %d of %d, and the limit is %d.", in.Rank, in.Candidates, in.q.Limit())
	case in.Rank > 0 || matched:
		in.conclude(AbsenceBelowLimit, "Narrow the scope, or use more of its words.",
			"It matches, but at least %d events match better, and the limit is %d.", in.q.Depth(), in.q.Limit())
	case in.q.Vectors.Worker == nil && in.q.Request.Vector == nil:
		in.conclude(AbsenceNoMatch, "Use words that it has, or set an embedder to search by meaning.", "It is live and in scope, but no search finds it for this query.")
	default:
		in.conclude(AbsenceNoMatch, "Use words that it has, leave no search out, or narrow the scope.", "It is live and in scope, but no search finds it for this query.")
	}
}
