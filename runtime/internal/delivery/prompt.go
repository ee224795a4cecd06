package delivery

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/directive"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/shape"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	promptMemories = 8
	// promptCandidates is how many of the best are judged.
	promptCandidates = 60
	// promptDepth leaves room in each arm for the session's own events.
	promptDepth    = 200
	maxPromptBytes = 4 << 10
)

// relevant chooses the memories that bear on the prompt, after any rules that the session lacks.
func (d *delivery) relevant(ctx context.Context) (_ []prompt.Section, allow reads.Allowed, _ error) {
	question := strings.NewReplacer(redact.Mark, " ", redact.PrivateMark, " ").Replace(redact.Text(d.request.Prompt))
	question = strings.ToValidUTF8(question[:min(len(question), maxPromptBytes)], "")
	p := picker{delivery: d, topic: shape.TopicOf(question)}
	if !p.topic.IsEmpty() {
		var err error
		if p.search, err = d.searchFor(ctx, question); err == nil {
			allow, err = p.search.Allowed, p.pickAll(ctx)
		}
		if err != nil {
			return nil, allow, err
		}
	}
	sections, err := d.standingForPrompt(ctx, p.rules)
	related := prompt.Section{Memories: p.memories}
	if slices.ContainsFunc(sections, func(s prompt.Section) bool { return len(s.Memories) > 0 }) {
		related.Title = "Related memories"
	}
	return append(sections, related), allow, err
}

// picker goes through the hits of a prompt. Nobody has asked for them, so a
// doubtful one is left out, however few there are.
type picker struct {
	*delivery
	topic    shape.Topic
	search   *recall.Search
	memories []prompt.Memory
	// rules has the ids of the project's rules among the hits, which are laid out with the others.
	rules []string
	// story is the id of the summary that came with the best hit.
	story string
}

func (p *picker) pickAll(ctx context.Context) error {
	hits := p.search.Relevant()
	for _, c := range hits[:min(len(hits), promptCandidates)] {
		if err := p.pick(ctx, c); err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		if len(p.memories)+len(p.repeats) >= promptMemories {
			break
		}
	}
	return nil
}

func (p *picker) pick(ctx context.Context, c *rank.Candidate) error {
	e, whole, err := p.Reads.ReadText(ctx, p.at.Tenant, c.Offset)
	if err != nil || c.Landmark || e.ID == p.story {
		return err
	}
	if captured.InRules(&e) {
		p.rules = append(p.rules, e.ID)
		return nil
	}
	if step, _ := captured.StepOf(&e); len(step.Rules) > 0 {
		// Its rules speak for themselves, if they still stand.
		p.rules = append(p.rules, step.Rules...)
		if whole = step.Narrative; !p.topic.SharesSubject(whole) {
			return nil
		}
	}
	text := p.search.Question.Excerpt(whole, c.Start)
	if !p.isWorthTelling(ctx, &p.topic, &e, text) {
		return nil
	}
	if !p.isSpentRequest(ctx, &e) && (p.isNewPassage(&e, text) || p.isNews(&e)) {
		p.offer(ctx, c, &e, whole, text)
	}
	return p.pickStory(ctx, &e)
}

// isNewPassage reports whether the session has had only other parts of a memory.
func (p *picker) isNewPassage(e *event.Event, text string) bool {
	had := p.had.passages[e.ID]
	return len(had) > 0 && !slices.Contains(had, captured.Digest(text))
}

func (p *picker) offer(ctx context.Context, c *rank.Candidate, e *event.Event, whole, text string) {
	memory := p.evidence(ctx, e, text)
	if text != whole || len(p.had.passages[e.ID]) > 0 {
		p.passages[e.ID] = captured.Digest(text)
	}
	if c.OutdatedBy != nil {
		memory.OutdatedAt = c.OutdatedBy.Timestamp
	}
	if c.Replaces != nil {
		memory.ReplacesFrom = c.Replaces.Timestamp
	}
	p.memories = append(p.memories, memory)
}

// pickStory has the best step bring the summary of the session that it is part of.
func (p *picker) pickStory(ctx context.Context, e *event.Event) error {
	isStep := e.Type == captured.TypeShaped || captured.ShapedID(e) != ""
	switch {
	case p.story != "":
	case captured.IsSummary(e):
		p.story = e.ID
	case isStep && !p.topic.IsChore() && captured.SessionOf(p.at.Tenant, e) != p.session:
		summary, text, err := p.summaryAround(ctx, e, &p.search.Allowed)
		if err != nil {
			return err
		}
		p.story = summary.ID
		if text != "" && p.isNews(&summary) {
			p.memories = append(p.memories, p.evidence(ctx, &summary, p.head(&summary, text, maxMemoryTokens)))
		}
	}
	return nil
}

// isSpentRequest reports whether a prompt only asked for something, and either nothing
// came of it or its session's summary says it all.
func (p *picker) isSpentRequest(ctx context.Context, e *event.Event) bool {
	step, _ := captured.StepOf(e)
	if step.Type != shape.TypePrompt || len(step.Facts) > 0 && len(step.Rules) == 0 || !directive.IsRequest(step.Narrative) {
		return false
	}
	for next, err := range p.Log.Read(ctx, p.at.Tenant, log.Filter{EntityID: e.EntityID, Types: []string{captured.TypeShaped}, After: e.Offset}) {
		if err != nil || !captured.IsPrompt(&next) {
			_, summary, _ := p.summaryAround(ctx, e, &p.search.Allowed) // With none, the prompt is told.
			return strings.Contains(summary, step.Narrative)
		}
		break
	}
	return true
}

// summaryAround returns the summary of an event's session. The text is empty if none is live.
func (d *delivery) summaryAround(ctx context.Context, e *event.Event, allow *reads.Allowed) (summary event.Event, text string, err error) {
	if summary, err = captured.LatestSummary(ctx, d.Log, captured.SessionOf(d.at.Tenant, e)); err == nil && allow.Offsets.Contains(summary.Offset) {
		text, err = d.Reads.Text(ctx, d.at.Tenant, &summary)
	}
	return summary, text, err
}

// isWorthTelling passes over the relevant events that would not help: other tasks' chores, the
// same prompt again, and routine steps that only brush the topic. text is what would be quoted.
func (d *delivery) isWorthTelling(ctx context.Context, topic *shape.Topic, e *event.Event, text string) bool {
	step, isStep := captured.StepOf(e)
	if id := captured.ShapedID(e); id != "" {
		shaped, _ := d.Log.ByID(ctx, d.at.Tenant, id) // Output with no shape is judged like any event.
		step, isStep = captured.StepOf(&shaped)
	}
	switch {
	case step.Acknowledges:
		return false // The rule may have been reversed since.
	case topic.IsChore() && (captured.IsSummary(e) || isStep && !step.StatesRule()):
		return false
	case step.Type == shape.TypePrompt && len(step.Facts) == 0 && topic.Covers(step.Text):
		return false // An earlier prompt that says no more than this one.
	case isStep && (step.IsRoutine() || step.Importance == 1):
		return topic.IsMostlyIn(text)
	}
	return true
}

// searchFor is impatient, so that a model which is still loading, or a backlog of
// embeddings, costs only a part of the wait.
func (d *delivery) searchFor(ctx context.Context, question string) (*recall.Search, error) {
	request := recall.RecallRequest{
		Tenant: d.at.Tenant, Query: question, Project: d.session.Project, OrNoProject: true, Limit: promptDepth, Arms: []string{abi.RoleKeywords.Holder()},
		Wait: max(time.Millisecond, time.Until(d.at.Deadline)), MinRelevance: new(rank.Relevant),
	}
	request.TimeZone = d.request.TimeZone
	if d.Vectors.Worker != nil {
		request.Arms = append(request.Arms, abi.RoleMeaning.Holder())
	}
	q, err := d.Recall.Search(ctx, request, time.Time{}, recall.Impatient(request.Wait/3))
	if err != nil {
		return nil, err
	}
	for _, name := range request.Arms {
		arm := q.Arms[q.Assigned.Resolve(name)]
		if arm.Role == abi.RoleMeaning && arm.Status == health.Unavailable && q.Model.Name == "" && q.Allowed.Status != health.Unavailable {
			arm.Status, arm.Reason = health.Partial, "by keywords alone: "+arm.Reason
		}
		d.lacks(arm.Coverage())
	}
	if q.Model.Name == "" {
		return q, nil
	}
	return q, d.noteBacklog(ctx, q)
}

// noteBacklog says if other sessions' events have no vector yet.
func (d *delivery) noteBacklog(ctx context.Context, q *recall.Search) error {
	own, err := d.Reads.Allow(ctx, q.Allowed.Point, reads.Filter{Project: d.session.Project, SessionID: d.session.ID, OwnOnly: true})
	if err != nil {
		return err
	}
	others := q.Allowed
	others.Offsets = roaring64.AndNot(q.Allowed.Offsets, own.Offsets)
	if others.Bitmap, err = others.Offsets.ToBytes(); err != nil {
		return err
	}
	pending, answer, err := d.Vectors.Backlog(ctx, &others)
	if pending > 0 {
		d.Vectors.Hurry(d.at.Tenant)
		d.lacks(answer)
	}
	return err
}
