package delivery

import (
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	// maxKeptTokens is for a pinned or approved memory, which someone wants read in full.
	maxKeptTokens = 600
	// promptRules bounds the relevant rules that come with a prompt, and maxReversals the newer ones that each brings.
	promptRules, maxReversals = 3, 2
)

// standing returns what holds for every session: the memories that are pinned or approved, and the rules.
func (d *delivery) standing(ctx context.Context) (kept, rules []event.Event, err error) {
	then := d.Curation.At(d.at)
	pinned, err := then.Pinned(ctx, d.at.Tenant, d.session.Project)
	if err != nil {
		return nil, nil, err
	}
	approved, err := then.Approved(ctx, d.at.Tenant, d.session.Project)
	if err != nil {
		return nil, nil, err
	}
	rules, err = then.Rules(ctx, d.at.Tenant, d.session.Project)
	return slices.Concat(pinned, approved), rules, err
}

// standingSections lays out those that the session has not had. Rules come the newest
// first, and none after one that does not fit, so a reversal is never left out for what it reverses.
func (d *delivery) standingSections(ctx context.Context, kept, rules []event.Event) ([]prompt.Section, error) {
	first := prompt.Section{Title: "Pinned and approved", Noun: "pinned or approved item"}
	rules = distinct(rules)
	for _, e := range withReversals(kept, rules) {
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
	// The session knows its own rules, but must see them above any older one that it is given.
	for len(rules) > 0 && !d.isNews(&rules[len(rules)-1]) {
		rules = rules[:len(rules)-1]
	}
	for _, e := range rules {
		if !d.isNew(&e) {
			continue
		}
		text, err := d.ruleText(ctx, &e)
		if err != nil {
			return nil, err
		}
		second.Memories = append(second.Memories, d.evidence(ctx, &e, d.head(&e, text, maxMemoryTokens)))
	}
	return []prompt.Section{first, second}, nil
}

// withReversals puts before each pinned rule the newer ones that may undo it.
func withReversals(kept, rules []event.Event) (all []event.Event) {
	for _, e := range kept {
		if at := slices.IndexFunc(rules, func(rule event.Event) bool { return rule.ID == e.ID }); at > 0 {
			newer := mayUndo(&e, rules[:at])
			all = append(all, slices.DeleteFunc(slices.Clone(rules[:at]), func(rule event.Event) bool { return !slices.Contains(newer, rule.ID) })...)
		}
		all = append(all, e)
	}
	return all
}

// distinct keeps the first of the rules that were said in the same words.
func distinct(rules []event.Event) []event.Event {
	said := map[string]bool{}
	return slices.DeleteFunc(rules, func(e event.Event) bool {
		rule, _ := captured.RuleOf(&e)
		words := captured.Wording(&e) + rule.About
		repeated := said[words]
		said[words] = true
		return repeated
	})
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
// rules that its start had no room for, the most relevant. Their ids are given the best first.
func (d *delivery) standingForPrompt(ctx context.Context, relevant []string) ([]prompt.Section, error) {
	kept, rules, err := d.standing(ctx)
	if err != nil {
		return nil, err
	}
	rules = slices.DeleteFunc(distinct(rules), func(e event.Event) bool { return d.had.memories[e.ID] })
	wanted, left := map[string]bool{}, promptRules
	for _, id := range relevant {
		at := slices.IndexFunc(rules, func(e event.Event) bool { return e.ID == id })
		if at >= 0 && left > 0 && !wanted[id] && d.isNews(&rules[at]) {
			wanted[id], left = true, left-1
			for _, newer := range mayUndo(&rules[at], rules[:at]) {
				wanted[newer] = true
			}
		}
	}
	isUnwanted := func(e event.Event) bool { return !wanted[e.ID] && (!d.had.started || d.had.cut[e.ID]) }
	return d.standingSections(ctx, slices.DeleteFunc(kept, isUnwanted), slices.DeleteFunc(rules, isUnwanted))
}

// mayUndo returns the ids of the newer rules that are likeliest to reverse one: by the
// subjects that they share with it, by their wording, and then by how soon they came.
func mayUndo(rule *event.Event, newer []event.Event) (ids []string) {
	topic, likelihood := shape.TopicOf(captured.Wording(rule)), map[string]int{}
	for _, e := range slices.Backward(newer) {
		likelihood[e.ID] = topic.SubjectsIn(captured.Wording(&e))
		if stated, _ := captured.RuleOf(&e); stated.MayReverse {
			likelihood[e.ID] = 2*likelihood[e.ID] + 1
		}
		if likelihood[e.ID] > 0 {
			ids = append(ids, e.ID)
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return likelihood[b] - likelihood[a] })
	return ids[:min(len(ids), maxReversals)]
}
