package runtime

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	promptMemories = 8
	// promptCandidates is how many of the best are judged.
	promptCandidates = 60
	// promptDepth leaves room in each arm for the session's own events.
	promptDepth    = 200
	maxPromptBytes = 4 << 10
)

// relevant chooses the memories that bear on the prompt. Recall ranks them, but
// its best may be the best of nothing, so each must also pass an absolute test.
func (d *delivery) relevant(ctx context.Context) (memories []prompt.Memory, allow allowance, err error) {
	question := strings.NewReplacer(redact.Mark, " ", redact.PrivateMark, " ").Replace(redact.Text(d.request.Prompt))
	question = strings.ToValidUTF8(question[:min(len(question), maxPromptBytes)], "")
	topic := shape.TopicOf(question)
	if topic.IsEmpty() {
		return nil, allow, nil
	}
	q, sense, err := d.searchFor(ctx, question)
	if err != nil {
		return nil, allow, err
	}
	shares, cosines := rawScores(q.rankings[keywordPlugin]), rawScores(q.rankings[vectorPlugin])
	said, told := map[string]bool{}, ""
	for _, c := range q.candidates.Best(promptCandidates) {
		e, text, err := d.read(ctx, d.at.Tenant, c.Offset)
		if errors.Is(err, ErrNotFound) {
			continue
		} else if err != nil {
			return nil, allow, err
		}
		text = recall.Excerpt(text, question)
		near := sense != nil && cosines[c.Offset] >= sense.threshold
		if said[text] || e.ID == told || isLandmark(&e) || !d.bearsOn(ctx, &topic, &e, text, shares[c.Offset], near) {
			continue
		}
		if said[text] = true; d.isNews(&e) {
			memories = append(memories, d.evidence(ctx, &e, text))
		}
		// The best step brings the story that it is part of.
		if told == "" && isSummary(&e) {
			told = e.ID
		} else if told == "" && !topic.IsChore() && (e.Type == typeShaped || shapedID(&e) != "") && sessionOf(d.at.Tenant, &e) != d.session {
			summary, text, err := d.summaryAround(ctx, &e, &q.allow)
			if err != nil {
				return nil, allow, err
			}
			if told = summary.ID; text != "" && d.isNews(&summary) {
				memories = append(memories, d.evidence(ctx, &summary, text))
			}
		}
		if len(memories)+len(d.repeats) >= promptMemories {
			break
		}
	}
	return memories, q.allow, nil
}

// summaryAround returns the summary of an event's session. The text is empty if none is live.
func (d *delivery) summaryAround(ctx context.Context, e *event.Event, allow *allowance) (summary event.Event, text string, err error) {
	if summary, err = d.latestSummary(ctx, sessionOf(d.at.Tenant, e)); err == nil && allow.offsets.Contains(summary.Offset) {
		text, err = d.text(ctx, d.at.Tenant, &summary)
	}
	return summary, text, err
}

// bearsOn is the absolute test of an event, of which text would be quoted. share is
// its keyword score, and near says that its meaning is close to the prompt's.
func (d *delivery) bearsOn(ctx context.Context, topic *shape.Topic, e *event.Event, text string, share float64, near bool) bool {
	step, captured := stepOf(e)
	if id := shapedID(e); id != "" {
		shaped, _ := d.log.ByID(ctx, d.at.Tenant, id) // Output with no shape is judged like any event.
		step, captured = stepOf(&shaped)
	}
	switch {
	case topic.IsChore() && (isSummary(e) || captured && !step.StatesRule()):
		return false
	case step.Type == shape.TypePrompt && len(step.Facts) == 0 && topic.Covers(step.Text):
		return false // An earlier prompt that says no more than this one.
	case captured && (step.IsRoutine() || step.Importance == 1):
		return topic.IsMostlyIn(text)
	}
	return near || topic.IsIn(text, share)
}

// rawScores returns an arm's scores by offset: as shares of a full match if it knows one.
func rawScores(ranking recall.Ranking) map[uint64]float64 {
	scores := map[uint64]float64{}
	for _, hit := range ranking.Hits {
		if scores[hit.Offset] = hit.Score; ranking.Ideal > 0 {
			scores[hit.Offset] /= ranking.Ideal
		}
	}
	return scores
}

// searchFor brings the question's vector itself, so that a model which is still
// loading, or a backlog of embeddings, costs only a part of the wait.
func (d *delivery) searchFor(ctx context.Context, question string) (q *search, sense *sense, err error) {
	request := RecallRequest{
		Tenant: d.at.Tenant, Query: question, Project: d.session.project, OrNoProject: true, Limit: promptDepth, Arms: []string{keywordPlugin},
	}
	if d.embedder != nil {
		d.wake(catalogPlugin, d.at)
		d.wake(keywordPlugin, d.at)
		var reason string
		if sense, request.Vector, reason = d.senseOf(ctx, question, time.Until(d.at.Deadline)/3); sense != nil {
			request.Arms, request.VectorModel = append(request.Arms, vectorPlugin), sense.model.Name
		} else {
			d.lacks(Answer{Status: Partial, Reason: "by keywords alone: " + reason})
		}
	}
	request.Wait = max(time.Millisecond, time.Until(d.at.Deadline))
	if q, err = d.search(ctx, request); err != nil {
		return nil, nil, err
	}
	for _, name := range request.Arms {
		d.lacks(q.arms[name].coverage())
	}
	if err := q.weighCaptured(ctx); err != nil || sense == nil || q.allow.Status == Unavailable {
		return q, sense, err
	}
	return q, sense, d.noteBacklog(ctx, q, sense)
}

// noteBacklog says if other sessions' events have no vector yet.
func (d *delivery) noteBacklog(ctx context.Context, q *search, sense *sense) error {
	own, err := d.allow(ctx, q.allow.point, narrowing{Project: d.session.project, SessionID: d.session.id, ownOnly: true})
	if err != nil {
		return err
	}
	others := q.allow
	others.offsets = roaring64.AndNot(q.allow.offsets, own.offsets)
	if others.bitmap, err = others.offsets.ToBytes(); err != nil {
		return err
	}
	missing, _, err := d.missing(ctx, &others, sense.model, 0)
	if missing.Count > 0 {
		d.embedder.Hurry(d.at.Tenant)
		d.lacks(Answer{Status: Partial, Reason: d.backlogReason(ctx, d.at.Tenant, missing.Count)})
	}
	return err
}
