package delivery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/shape"
)

const (
	startSessions = 5
	// unfinishedSessions and unfinishedFor bound where work is looked for that was left open.
	unfinishedSessions = 20
	unfinishedFor      = 14 * 24 * time.Hour
)

// start chooses what a session must know before it begins: what is pinned or approved,
// the rules, unfinished work, and the latest sessions and notes.
func (d *delivery) start(ctx context.Context) (sections []prompt.Section, allow reads.Allowed, err error) {
	if reads.IsBeforeAll(d.at) {
		return nil, allow, nil
	}
	found, err := d.candidates(ctx)
	if err != nil {
		return nil, allow, err
	}
	kept, stated, err := d.standing(ctx)
	if err != nil {
		return nil, allow, err
	}
	n, err := d.sortNotes(ctx, found)
	if err != nil {
		return nil, allow, err
	}
	stated = append(stated, n.usersRules...)
	slices.SortFunc(stated, curation.NewestFirst)
	if sections, err = d.standingSections(ctx, kept, stated); err != nil {
		return nil, allow, err
	}
	// A long file must leave room for what only the sessions know.
	others := prompt.Section{Title: "Rules from notes and files, newest first. The user's own outweigh them", Noun: "noted rule", AtMostHalf: true}
	latest, imported := prompt.Section{Title: "Latest notes and facts"}, prompt.Section{Title: "More from imported files", Noun: "imported note"}
	unfinished, recent, err := d.sessions(ctx, found)
	err = cmp.Or(err, d.fill(ctx, &others, n.othersRules), d.fill(ctx, &latest, n.latest), d.fill(ctx, &imported, n.imported))
	return append(sections, others, unfinished, recent, latest, imported), found.allow, err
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
		if d.now.Sub(e.Timestamp) > unfinishedFor {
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
