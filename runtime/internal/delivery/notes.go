package delivery

import (
	"context"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/directive"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/scope"
)

const (
	startNotes = 8
	// laidOutNotes bounds the notes of one section that are quoted. The rest are only counted.
	laidOutNotes = 20
	// judgedNotes bounds how many of others' notes in the project are read for a rule, at about a millisecond each.
	judgedNotes = 100
)

// notes are those of a start, by where they are told, and each list the newest first.
type notes struct {
	// usersRules were typed by the user, and stand among the rules from prompts. othersRules are of agents and files.
	usersRules, othersRules []event.Event
	// latest are the other notes and facts, and imported the other sections of files.
	latest, imported []event.Event
}

func (d *delivery) sortNotes(ctx context.Context, found *candidates) (n notes, _ error) {
	said := map[string]bool{}
	for i, e := range found.notes {
		text, err := d.Reads.Text(ctx, d.at.Tenant, &e)
		if err != nil {
			return n, err
		}
		text = curation.WithSubject(&e, text)
		into := n.listFor(&e, text, i < judgedNotes)
		if text == "" || said[text] || into == &n.latest && len(n.latest) == startNotes {
			continue
		}
		live, err := found.isLive(ctx, &e)
		if err != nil {
			return n, err
		} else if live {
			*into, said[text] = append(*into, e), true
		}
	}
	return n, nil
}

var ruleKinds = []curation.MemoryKind{curation.KindRule, curation.KindPreference, curation.KindDecision, curation.KindRecord}

func (n *notes) listFor(e *event.Event, text string, isRecent bool) *[]event.Event {
	isUsers := e.Standing() == event.StandingUser
	// An import says what a memory was in the store that exported it.
	exportedAs := curation.MemoryKind(bind.StringMember(e.Metadata, "kind"))
	isJudged := curation.KindOf(e) == curation.KindNote && exportedAs != curation.KindSession && (isRecent || isUsers || !scope.States(e, rules.Project))
	statesRule := isJudged && directive.IsStatedBy(text)
	switch {
	case statesRule && isUsers:
		return &n.usersRules
	case statesRule || isImported(e) && (slices.Contains(ruleKinds, exportedAs) || exportedAs == "" && directive.IsUnderRulesHeading(text)):
		return &n.othersRules
	case isImported(e):
		return &n.imported
	}
	return &n.latest
}

// fill quotes the start of each memory that would tell the session anything.
func (d *delivery) fill(ctx context.Context, s *prompt.Section, events []event.Event) error {
	for _, e := range events {
		switch {
		case !d.isNews(&e):
		case len(s.Memories) == laidOutNotes:
			s.More++
		default:
			text, err := d.Reads.Text(ctx, d.at.Tenant, &e)
			if err != nil {
				return err
			}
			s.Memories = append(s.Memories, d.evidence(ctx, &e, d.head(&e, text, maxMemoryTokens)))
		}
	}
	return nil
}
