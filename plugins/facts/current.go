package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/claims"
	"github.com/memrt/memrt/plugins/internal/argument"
)

const (
	maxClaims   = 100
	maxEvidence = 10
)

type currentArguments struct {
	EntityID string            `json:"entity_id"`
	Key      *string           `json:"key,omitempty" doc:"Only this key."`
	Limit    *int              `json:"limit,omitempty" doc:"The most facts to return; 100 by default."`
	After    *string           `json:"after,omitempty" doc:"The next of the page before."`
	Projects argument.Projects `json:"projects,omitempty" doc:"Only these projects. An empty name stands for no project."`
}

type currentResult struct {
	Facts []currentFact `json:"facts"`
	Next  *string       `json:"next,omitempty" doc:"There are more facts: ask again with this as after."`
}

// currentFact has the fields of its one claim. In a dispute they are null or
// absent, so that a reader that overlooks the status still gets no winner.
type currentFact struct {
	Key     string `json:"key"`
	Project string `json:"project,omitempty" doc:"Each project has the key to itself, and shares the claims that have no project."`
	Status  string `json:"status" enum:"current,disputed,overruled" doc:"overruled: a claim outside the projects asked about outranks all of these."`
	standingClaim
	ClaimCount     uint32          `json:"claim_count,omitempty" doc:"How many values are in dispute."`
	Claims         []standingClaim `json:"claims,omitempty" doc:"The values in dispute, up to the 100 newest."`
	SettledBy      string          `json:"settled_by,omitempty" enum:"authority,approval" doc:"What overrules the other claims."`
	OverruledCount uint32          `json:"overruled_count,omitempty"`
	Overruled      []standingClaim `json:"overruled,omitempty" doc:"The values that lost to it, up to the 100 newest."`
}

type standingClaim struct {
	Value         json.RawMessage `json:"value"`
	EventID       *string         `json:"event_id" doc:"The latest of the events whose word for the value weighs most."`
	Standing      string          `json:"standing,omitempty" doc:"That event's."`
	VouchedSource string          `json:"vouched_source,omitempty" doc:"That event's."`
	Authoritative bool            `json:"authoritative,omitempty" doc:"That source is an authority on the key."`
	Timestamp     time.Time       `json:"timestamp,omitzero" doc:"That event's, and so the claim's age."`
	Confidence    *float64        `json:"confidence,omitempty" doc:"The highest that a supporting event stated."`
	Support       uint32          `json:"support,omitempty" doc:"How many events gave the value."`
	Evidence      []evidence      `json:"evidence,omitempty" doc:"Up to ten of them, newest first."`
}

func (s *store) current(arguments currentArguments) (currentResult, error) {
	limit, limitErr := limitRange.Read(arguments.Limit)
	facts, firstErr := s.page(arguments, limit)
	if err := errors.Join(firstErr, limitErr); err != nil {
		return currentResult{}, err
	}
	result := currentResult{Facts: []currentFact{}}
	a := answer{projects: arguments.Projects}
	for l, f := range facts {
		a.ledger = l
		ranks := l.Ranks(f)
		projects := a.shownProjects(ranks)
		if n := len(result.Facts); len(projects) > 0 && (n >= limit || a.full()) {
			result.Next = new(result.Facts[n-1].Key)
			break
		}
		for _, project := range projects {
			result.Facts = append(result.Facts, a.fact(f, ranks, project))
		}
	}
	return result, nil
}

// shownProjects returns those that have a fact. Claims with no project are part of
// each project's, and are shown alone only if there is no other.
func (a *answer) shownProjects(ranks claims.Ranks) []string {
	projects := slices.DeleteFunc(ranks.Projects(), func(project string) bool { return !a.projects.Has(project) })
	if len(projects) > 1 && projects[0] == "" {
		return projects[1:]
	}
	return projects
}

// page returns the facts from where the page starts.
func (s *store) page(arguments currentArguments, limit int) (iter.Seq2[*ledger, fact], error) {
	var offset uint64
	switch {
	case arguments.Key != nil && arguments.After != nil:
		return nil, errors.New("key and after are both given: one key has one page, so leave out after")
	case arguments.Key != nil:
		return func(yield func(*ledger, fact) bool) {
			records, _ := s.readCurrent(nil, arguments.EntityID, threadFor(*arguments.Key))
			l := s.judge(arguments.EntityID, records)
			if f := l.FindFact(arguments.EntityID, *arguments.Key); f != 0 {
				yield(l, f)
			}
		}, nil
	case arguments.After != nil:
		l, f := s.judgeKey(arguments.EntityID, *arguments.After)
		if a := (answer{ledger: l, projects: arguments.Projects}); a.countEvents(f) == 0 {
			return nil, fmt.Errorf("after: %.200q has no key %.200q: give the next of the page before", arguments.EntityID, *arguments.After)
		}
		offset = l.facts[f].firstOffset
	}
	// One more tells whether there is a next page.
	return s.factsAfter(arguments.EntityID, offset, limit+1), nil
}

// fact judges a fact in a project that has at least one claim on it.
func (a *answer) fact(f fact, ranks claims.Ranks, project string) currentFact {
	verdict := ranks.Verdict(project, a.projects.Has(""))
	shown := currentFact{Key: a.spend(a.Key(f)), Project: a.spend(project), OverruledCount: uint32(len(verdict.Overruled))}
	switch leading := a.list(verdict.Leading, project); len(verdict.Leading) {
	case 0:
		shown.Status = "overruled"
	case 1:
		shown.Status, shown.standingClaim = "current", leading[0]
	default:
		shown.Status, shown.ClaimCount, shown.Claims = "disputed", uint32(len(verdict.Leading)), leading
	}
	if len(verdict.Overruled) > 0 {
		shown.SettledBy = [...]string{rules.RankAuthority: "authority", rules.RankApproved: "approval"}[ranks.Top(project)]
		shown.Overruled = a.list(verdict.Overruled, project)
	}
	return shown
}

// list describes the first of some claims. It has an allowance of its own, so that
// it is not cut short for coming at the end of a page.
func (a *answer) list(all []claims.Claim, project string) (listed []standingClaim) {
	own := answer{ledger: a.ledger, projects: a.projects}
	for _, c := range all {
		if len(listed) == maxClaims || own.full() {
			break
		}
		listed = append(listed, own.claim(c, project))
	}
	a.bytes += own.bytes
	return listed
}

func (a *answer) claim(c claims.Claim, project string) standingClaim {
	support, own := a.Support(c, project, a.projects.Has(""), maxEvidence), answer{ledger: a.ledger}
	var events []evidence
	for _, e := range support.Latest {
		if !own.full() {
			events = append(events, own.evidence(e))
		}
	}
	a.bytes += own.bytes
	lead := a.evidence(support.Lead)
	return standingClaim{
		Value: a.value(support.Lead), EventID: &lead.EventID, Standing: lead.Standing, VouchedSource: lead.VouchedSource,
		Authoritative: support.Rank == rules.RankAuthority, Timestamp: lead.Timestamp,
		Confidence: stated(support.Confidence), Support: support.Count, Evidence: events,
	}
}
