package delivery

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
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

// relevant chooses the memories that bear on the prompt. Nobody has asked for them, so
// a doubtful one is left out, however few there are.
func (d *delivery) relevant(ctx context.Context) (memories []prompt.Memory, allow reads.Allowed, err error) {
	question := strings.NewReplacer(redact.Mark, " ", redact.PrivateMark, " ").Replace(redact.Text(d.request.Prompt))
	question = strings.ToValidUTF8(question[:min(len(question), maxPromptBytes)], "")
	topic := shape.TopicOf(question)
	if topic.IsEmpty() {
		return nil, allow, nil
	}
	q, err := d.searchFor(ctx, question)
	if err != nil {
		return nil, allow, err
	}
	told := ""
	for _, c := range q.Relevant()[:min(len(q.Relevant()), promptCandidates)] {
		e, text, err := d.Reads.ReadText(ctx, d.at.Tenant, c.Offset)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, allow, err
		}
		text = q.Question.Excerpt(text, nil)
		if e.ID == told || c.Landmark || !d.isWorthTelling(ctx, &topic, &e, text) {
			continue
		}
		if d.isNews(&e) {
			memory := d.evidence(ctx, &e, text)
			if c.OutdatedBy != nil {
				memory.OutdatedAt = c.OutdatedBy.Timestamp
			}
			if c.Replaces != nil {
				memory.ReplacesFrom = c.Replaces.Timestamp
			}
			memories = append(memories, memory)
		}
		// The best step brings the story that it is part of.
		if told == "" && captured.IsSummary(&e) {
			told = e.ID
		} else if told == "" && !topic.IsChore() && (e.Type == captured.TypeShaped || captured.ShapedID(&e) != "") && captured.SessionOf(d.at.Tenant, &e) != d.session {
			summary, text, err := d.summaryAround(ctx, &e, &q.Allowed)
			if err != nil {
				return nil, allow, err
			}
			told = summary.ID
			if text != "" && d.isNews(&summary) {
				memories = append(memories, d.evidence(ctx, &summary, text))
			}
		}
		if len(memories)+len(d.repeats) >= promptMemories {
			break
		}
	}
	return memories, q.Allowed, nil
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
