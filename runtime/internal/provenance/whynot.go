package provenance

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
)

// WhyNotRequest asks where a recall loses a memory.
type WhyNotRequest struct {
	recall.RecallRequest
	// Expect is the memory's id, or else a phrase of its text, in any case.
	Expect string `json:"expect"`
	// DeliveredTo names an agent's session. What hooks gave it, or cut, then decides.
	DeliveredTo string `json:"delivered_to,omitempty"`
}

// Absence is the reason for what a recall does with a memory.
type Absence string

// The reasons, in the order of a memory's way to an agent.
const (
	AbsenceNeverCaptured  Absence = "never_captured"
	AbsenceSpooled        Absence = "spooled"
	AbsenceRejected       Absence = "rejected"
	AbsenceForgotten      Absence = "forgotten"
	AbsenceSuperseded     Absence = "superseded"
	AbsenceOutOfScope     Absence = "out_of_scope"
	AbsenceNotIndexed     Absence = "not_indexed"
	AbsenceNotEnriched    Absence = "not_enriched"
	AbsenceNoMatch        Absence = "no_match"
	AbsenceBelowRelevance Absence = "below_relevance"
	AbsenceBelowLimit     Absence = "below_limit"
	AbsenceOverBudget     Absence = "over_budget"
	// AbsenceDelivered means that it is not absent.
	AbsenceDelivered Absence = "delivered"
)

// Diagnosis says where a memory was lost, and what to do about it.
type Diagnosis struct {
	Reason Absence `json:"reason" enum:"never_captured,spooled,rejected,forgotten,superseded,out_of_scope,not_indexed,not_enriched,no_match,below_relevance,below_limit,over_budget,delivered"`
	// Detail and Remedy are for people to read.
	Detail string `json:"detail"`
	Remedy string `json:"remedy"`
	// Memory is the event that Expect names, if the log has or had one.
	Memory *Trace `json:"memory,omitempty"`
	// Matches counts the events that hold Expect, if it was taken as a phrase.
	// Memory is the one of them that got furthest.
	Matches int `json:"matches,omitempty"`
	// Filters names the fields of the request that each leave it out.
	Filters []string `json:"filters,omitempty"`
	// Rank is its place among the Candidates, from 1, and 0 if it is not one.
	Rank       int     `json:"rank,omitempty"`
	Candidates int     `json:"candidates"`
	Score      float64 `json:"score,omitempty"`
	// Tokens is what it costs of the budget, if that is what cut it.
	Tokens int                   `json:"tokens,omitempty"`
	Arms   map[string]ArmFinding `json:"arms"`
	// Delivery is the last that chose it: to DeliveredTo, or else to any session.
	Delivery *DeliveryFinding `json:"delivery,omitempty"`
	Offset   uint64           `json:"offset"`
	Status   health.Health    `json:"status"`
	// Caveat says why Status is not ok.
	Caveat string `json:"caveat,omitempty"`
}

// ArmFinding is what one arm made of a memory.
type ArmFinding struct {
	recall.Arm
	// Rank is its place among the arm's Hits, from 1, and 0 if it is not one.
	Rank int `json:"rank,omitempty"`
	// Score is the arm's own. It may have one and no rank, if others filled the arm's list.
	Score float64 `json:"score,omitempty"`
	// Lacks says why the arm does not have the event at all.
	Lacks string `json:"lacks,omitempty"`
}

// conclude takes sentences in which a field of the request is in backticks, so that a command can name its flag.
func (d *Diagnosis) conclude(reason Absence, remedy, format string, args ...any) {
	d.Reason, d.Remedy, d.Detail = reason, remedy, fmt.Sprintf(format, args...)
}

// inquiry is one WhyNot, with the recall that it is about.
type inquiry struct {
	Diagnosis
	service  *Service
	q        *recall.Search
	recalled recall.Recalled
	// then looks from the recall's point, and now from the head of the log.
	then, now *tracer
	// ranks holds each candidate's final rank.
	ranks map[uint64]int
}

// WhyNot runs a recall, and follows one memory along its way there to the first
// step that loses it. To a caller that is bound to projects, whatever lies
// outside them was never captured.
func (s *Service) WhyNot(ctx context.Context, request WhyNotRequest) (Diagnosis, error) {
	switch {
	case strings.TrimSpace(request.Expect) == "":
		return Diagnosis{}, fault.Invalid("expect is empty: give the id of the missing memory, or a phrase of it")
	case len(request.Expect) > event.MaxNameBytes:
		return Diagnosis{}, fault.TooLarge("expect is %d bytes, past the limit of %d: give a shorter phrase", len(request.Expect), event.MaxNameBytes)
	case request.DeliveredTo != "" && !request.AsOf.IsZero():
		return Diagnosis{}, fault.Invalid("`delivered_to` asks about all of a session's deliveries: give it without `as_of`")
	}
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return Diagnosis{}, err
	}
	// An observation moves from the spool to the log, so looking in that order cannot miss it.
	spooled, spoolErr := s.Spool.Find(ctx, tenant, request.Expect)
	in, err := s.inquire(ctx, request.RecallRequest)
	if err != nil {
		return Diagnosis{}, err
	}
	if spooled != nil && spooled.Reason == "" {
		// The recall has had the spool admitted, which may have rejected it.
		again, _ := s.Spool.Find(ctx, tenant, request.Expect) // Failing that, the first look stands.
		spooled = cmp.Or(again, spooled)
	}
	e, err := in.locate(ctx, request.Expect, spooled)
	if err == nil && e != nil {
		err = in.judgeCaptured(ctx, e, request.DeliveredTo)
	}
	if err != nil {
		return Diagnosis{}, err
	}
	coverage := in.then.Coverage.LimitedBy(in.now.Coverage)
	if spoolErr != nil && in.Reason == AbsenceNeverCaptured {
		coverage = coverage.LimitedBy(reads.Answer{Status: health.Partial, Reason: "the spool cannot be read: see `memrt status`"})
	}
	in.Status, in.Caveat = coverage.Status, coverage.Reason
	return in.Diagnosis, nil
}

func (s *Service) inquire(ctx context.Context, request recall.RecallRequest) (in *inquiry, err error) {
	in, request.Explain = &inquiry{service: s, ranks: map[uint64]int{}}, false
	if in.q, err = s.Recall.Search(ctx, request, time.Time{}); err != nil {
		return nil, err
	}
	if in.recalled, err = in.q.Answer(ctx); err != nil {
		return nil, err
	}
	for i, c := range in.q.Ranked {
		in.ranks[c.Offset] = i + 1
	}
	in.Arms, in.Candidates, in.Offset = map[string]ArmFinding{}, len(in.q.Ranked), in.recalled.Offset
	for name, arm := range in.recalled.Arms {
		in.Arms[name] = ArmFinding{Arm: arm}
	}
	if in.then, err = s.trace(ctx, in.q.Allowed.Point); err != nil {
		return nil, err
	}
	head, err := s.Reads.Present(ctx, in.q.Allowed.Point)
	in.now = in.then
	if err == nil && head.Offset > in.then.At.Offset {
		in.now, err = s.trace(ctx, head)
	}
	return in, err
}
