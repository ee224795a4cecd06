package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/memrt/memrt/plugins/internal/claims"
)

const (
	maxClaims   = 100
	maxEvidence = 10
)

type currentArguments struct {
	EntityID string  `json:"entity_id"`
	Key      *string `json:"key,omitempty" doc:"Only this key."`
	Limit    *int    `json:"limit,omitempty" doc:"The most facts to return; 100 by default."`
	After    *string `json:"after,omitempty" doc:"The next of the page before."`
}

type currentResult struct {
	Facts []currentFact `json:"facts"`
	Next  *string       `json:"next,omitempty" doc:"There are more facts: ask again with this as after."`
}

// currentFact has the fields of its one claim. In a dispute they are null or
// absent, so that a reader that overlooks the status still gets no winner.
type currentFact struct {
	Key    string `json:"key"`
	Status string `json:"status" enum:"current,disputed"`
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

func (l *ledger) current(arguments currentArguments) (currentResult, error) {
	f, firstErr := l.firstFact(arguments)
	limit, limitErr := limitRange.Read(arguments.Limit)
	if err := errors.Join(firstErr, limitErr); err != nil {
		return currentResult{}, err
	}
	a, result := answer{ledger: l}, currentResult{Facts: []currentFact{}}
	for ; f != 0; f = l.facts.At(f).next {
		if l.Verdict(f).Leading > 0 {
			if n := len(result.Facts); n == limit || a.full() {
				result.Next = new(result.Facts[n-1].Key)
				break
			}
			result.Facts = append(result.Facts, a.fact(f))
		}
		if arguments.Key != nil {
			break
		}
	}
	return result, nil
}

// firstFact returns where the page starts, or 0 if it is empty.
func (l *ledger) firstFact(arguments currentArguments) (fact, error) {
	switch entity := l.FindEntity(arguments.EntityID); {
	case arguments.Key != nil && arguments.After != nil:
		return 0, errors.New("key and after are both given: one key has one page, so leave out after")
	case arguments.Key != nil:
		return l.FindFact(arguments.EntityID, *arguments.Key), nil
	case arguments.After != nil:
		if f := l.FindFact(arguments.EntityID, *arguments.After); f != 0 {
			return l.facts.At(f).next, nil
		}
		return 0, fmt.Errorf("after: %.200q has no key %.200q: give the next of the page before", arguments.EntityID, *arguments.After)
	case entity == 0:
		return 0, nil
	default:
		return l.entities.At(entity).first, nil
	}
}

// fact judges a fact by the claims that stand, of which it has at least one.
func (a *answer) fact(f fact) currentFact {
	verdict := a.Verdict(f)
	shown := currentFact{Key: a.spend(a.Key(f)), Status: "current", OverruledCount: verdict.Overruled}
	leading := a.list(f, verdict.Leading, func(r claims.Rank) bool { return r == verdict.Rank })
	if verdict.Leading == 1 {
		shown.standingClaim = leading[0]
	} else {
		shown.Status, shown.ClaimCount, shown.Claims = "disputed", verdict.Leading, leading
	}
	if verdict.Overruled > 0 {
		shown.SettledBy = [...]string{claims.RankAuthority: "authority", claims.RankApproved: "approval"}[verdict.Rank]
		shown.Overruled = a.list(f, verdict.Overruled, func(r claims.Rank) bool { return r < verdict.Rank })
	}
	return shown
}

// list returns the newest of the count claims whose ranks fit. It has an allowance
// of its own, so that it is not cut short for coming at the end of a page.
func (a *answer) list(f fact, count uint32, fits func(claims.Rank) bool) (listed []standingClaim) {
	own := answer{ledger: a.ledger}
	for c := range a.Claims(f) {
		if len(listed) == int(min(count, maxClaims)) || own.full() {
			break
		}
		if fits(a.Rank(c)) {
			listed = append(listed, own.claim(c))
		}
	}
	a.bytes += own.bytes
	return listed
}

func (a *answer) claim(c claims.Claim) standingClaim {
	support, own := a.Support(c, maxEvidence), answer{ledger: a.ledger}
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
		Authoritative: a.Rank(c) == claims.RankAuthority, Timestamp: lead.Timestamp,
		Confidence: stated(support.Confidence), Support: support.Count, Evidence: events,
	}
}
