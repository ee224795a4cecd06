package delivery

import (
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/directive"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	startSessions   = 5
	startNotes      = 8
	startNotedRules = 20
	// judgedNotes bounds how many of agents' notes in the project are read for a rule, at about a millisecond each.
	judgedNotes = 100
	// unfinishedSessions and unfinishedFor bound where work is looked for that was left open.
	unfinishedSessions = 20
	unfinishedFor      = 14 * 24 * time.Hour
)

var ruleKinds = []curation.MemoryKind{curation.KindRule, curation.KindPreference, curation.KindDecision, curation.KindRecord}

// start chooses what a session must know before it begins: what is pinned or approved,
// the rules, unfinished work, and the latest sessions and notes.
func (d *delivery) start(ctx context.Context) (sections []prompt.Section, allow reads.Allowed, err error) {
	found, err := d.candidates(ctx)
	if err != nil {
		return nil, allow, err
	}
	kept, stated, err := d.standing(ctx)
	if err != nil {
		return nil, allow, err
	}
	noted, notes, err := d.sortNotes(ctx, found)
	if err != nil {
		return nil, allow, err
	}
	// A rule that the user typed as a note stands among those from prompts.
	isUsers := func(e event.Event) bool { return e.Standing() == event.StandingUser }
	stated = slices.Concat(stated, slices.DeleteFunc(slices.Clone(noted), func(e event.Event) bool { return !isUsers(e) }))
	slices.SortFunc(stated, curation.NewestFirst)
	noted = slices.DeleteFunc(noted, isUsers)

	var unfinished, recent, others prompt.Section
	sections, err = d.standingSections(ctx, kept, stated)
	if err == nil {
		others, err = d.section(ctx, "Rules from notes and files. The user's own come first", noted[:min(len(noted), startNotedRules)])
		others.Noun, others.More = "noted rule", max(0, len(noted)-startNotedRules)
		sections = append(sections, others)
	}
	if err == nil {
		unfinished, recent, err = d.sessions(ctx, found)
	}
	if err == nil {
		others, err = d.section(ctx, "Latest notes and facts", notes)
	}
	return append(sections, unfinished, recent, others), found.allow, err
}

// sortNotes returns the notes that state a rule, and the latest of the other notes and facts.
func (d *delivery) sortNotes(ctx context.Context, found *candidates) (noted, latest []event.Event, _ error) {
	for i, e := range found.notes {
		// An import says what a memory was in the store that exported it.
		exportedAs := curation.MemoryKind(bind.StringMember(e.Metadata, "kind"))
		statesRule := isImported(&e) && slices.Contains(ruleKinds, exportedAs)
		if !statesRule && i >= judgedNotes && e.Standing() != event.StandingUser && scope.States(&e, rules.Project) {
			continue
		}
		text, err := d.Reads.Text(ctx, d.at.Tenant, &e)
		if err != nil {
			return nil, nil, err
		}
		statesRule = statesRule || curation.KindOf(&e) == curation.KindNote && exportedAs != curation.KindSession && directive.IsStatedBy(text)
		if text == "" || !statesRule && len(latest) == startNotes {
			continue
		}
		switch live, err := found.isLive(ctx, &e); {
		case err != nil:
			return nil, nil, err
		case live && statesRule:
			noted = append(noted, e)
		case live:
			latest = append(latest, e)
		}
	}
	return noted, latest, nil
}

// sessions returns those that left work open which no later one took up, and the latest others.
// One that the agent has had keeps its place, or each resumed session would dig further back.
func (d *delivery) sessions(ctx context.Context, found *candidates) (unfinished, recent prompt.Section, _ error) {
	unfinished.Title, recent.Title = "Unfinished work", "Recent sessions"
	var later []shape.Summary
	for _, e := range found.summaries {
		if len(later) == unfinishedSessions {
			break
		}
		if live, err := found.isLive(ctx, &e); err != nil {
			return unfinished, recent, err
		} else if !live {
			continue
		}
		text, err := d.Reads.Text(ctx, d.at.Tenant, &e)
		if err != nil {
			return unfinished, recent, err
		}
		summary := captured.SummaryOf(&e)
		open := summary.StillOpen(later)
		if time.Since(e.Timestamp) > unfinishedFor {
			open = nil
		}
		later = append(later, summary)
		into := &unfinished
		if len(open) == 0 {
			into = &recent
		}
		if text = shape.Brief(text, open); text != "" && (len(open) > 0 || len(later) <= startSessions) && d.isNews(&e) {
			into.Memories = append(into.Memories, d.evidence(ctx, &e, d.head(&e, text, maxMemoryTokens)))
		}
	}
	return unfinished, recent, nil
}

// section quotes the start of each memory that would tell the session anything.
func (d *delivery) section(ctx context.Context, title string, events []event.Event) (prompt.Section, error) {
	s := prompt.Section{Title: title}
	for _, e := range events {
		if !d.isNews(&e) {
			continue
		}
		text, err := d.Reads.Text(ctx, d.at.Tenant, &e)
		if err != nil {
			return s, err
		}
		s.Memories = append(s.Memories, d.evidence(ctx, &e, d.head(&e, text, maxMemoryTokens)))
	}
	return s, nil
}
