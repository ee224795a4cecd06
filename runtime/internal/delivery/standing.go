package delivery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	// maxRules bounds the rules that are laid out. The rest are only counted.
	maxRules = 1000
	// maxKeptTokens is for a pinned or approved memory, which someone wants read in full.
	maxKeptTokens = 600
	// maxReversals bounds the newer rules that come with an old one because they may undo it.
	maxReversals = 5
)

// standing returns what holds for every session: the memories that are pinned or approved, and the rules.
func (d *delivery) standing(ctx context.Context) (kept, rules []event.Event, err error) {
	pinned, err := d.Curation.Pinned(ctx, d.at.Tenant, d.session.Project)
	if err != nil {
		return nil, nil, err
	}
	approved, err := d.Curation.Approved(ctx, d.at.Tenant, d.session.Project)
	if err != nil {
		return nil, nil, err
	}
	rules, err = d.Curation.Rules(ctx, d.at.Tenant, d.session.Project)
	return slices.Concat(pinned, approved), rules, err
}

// standingSections lays out those that the session has not had. Rules come the newest
// first, and none after one that does not fit, so a reversal is never left out for what it reverses.
func (d *delivery) standingSections(ctx context.Context, kept, rules []event.Event) ([]prompt.Section, error) {
	first := prompt.Section{Title: "Pinned and approved", Noun: "pinned or approved item"}
	for _, e := range kept {
		if !d.isNew(&e) {
			continue
		}
		text, err := d.Reads.Text(ctx, d.at.Tenant, &e)
		if err != nil {
			return nil, err
		}
		e = captured.Attributed(e)
		first.Memories = append(first.Memories, d.evidence(ctx, &e, d.head(&e, text, maxKeptTokens)))
	}
	second := prompt.Section{Title: "Rules, preferences and decisions, newest first. Where two conflict, the newer holds", Noun: "older rule", Ordered: true}
	said := map[string]bool{}
	for _, e := range rules {
		text, err := d.ruleText(ctx, &e)
		if err != nil {
			return nil, err
		}
		words := strings.ToLower(strings.TrimRight(text, ".! "))
		switch {
		case said[words] || !d.isNews(&e):
		case len(second.Memories) == maxRules:
			second.More++
		default:
			second.Memories = append(second.Memories, d.evidence(ctx, &e, d.head(&e, text, maxMemoryTokens)))
		}
		said[words] = true
	}
	return []prompt.Section{first, second}, nil
}

// ruleText adds what a rule was said of, if it has only a word such as "it" for that.
func (d *delivery) ruleText(ctx context.Context, e *event.Event) (string, error) {
	text, err := d.Reads.Text(ctx, d.at.Tenant, e)
	rule, _ := captured.RuleOf(e)
	if err != nil || rule.About == "" {
		return text, err
	}
	request, err := d.view.ByID(ctx, rule.About)
	if step, ok := captured.StepOf(&request); err == nil && ok {
		if live, _ := d.history.IsLive(ctx, &request); live {
			text += fmt.Sprintf(" (after asking: %s)", step.Title)
		}
	}
	return text, nil // The rule stands without it.
}

// standingForPrompt lays out what has come to hold since the session began, and of the
// rules that its start had no room for, those that are relevant.
func (d *delivery) standingForPrompt(ctx context.Context, relevant map[string]bool) ([]prompt.Section, error) {
	kept, all, err := d.standing(ctx)
	if err != nil {
		return nil, err
	}
	isDue := func(e event.Event) bool { return d.had.started && !d.had.cut[e.ID] }
	kept = slices.DeleteFunc(kept, func(e event.Event) bool { return !isDue(e) })
	var rules []event.Event
	// From the oldest up, so that each one chosen can bring the newer ones that may undo it.
	var chosen []shape.Topic
	reversals := 0
	for i, e := range slices.Backward(all) {
		rule, _ := captured.RuleOf(&e)
		mayUndo := slices.ContainsFunc(chosen, func(t shape.Topic) bool { return t.SharesSubject(rule.Text) })
		if !mayUndo && len(chosen) > 0 && (rule.MayReverse || rule.Text == "") && reversals < maxReversals {
			mayUndo, reversals = true, reversals+1
		}
		if relevant[e.ID] && !d.had.memories[e.ID] {
			chosen = append(chosen, shape.TopicOf(rule.Text))
		}
		if relevant[e.ID] || mayUndo || isDue(e) && i < maxRules {
			rules = append(rules, e)
		}
	}
	slices.Reverse(rules)
	return d.standingSections(ctx, kept, rules)
}
