package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime"
)

// The story of one preference: it is observed, used, corrected and forgotten.
const (
	demoUser     = "user:42"
	demoKey      = "response_style"
	demoDecision = "reply-1"
	demoQuestion = "response style"
)

var demoStatement = runtime.Attribution{Origin: "user", Source: "chat"}

func (t *tour) observe(ctx context.Context) (stop, error) {
	_, err := t.memory.Observe(ctx, runtime.ObserveRequest{
		ID: "style-1", EntityID: demoUser, Key: demoKey, Value: json.RawMessage(`"concise"`), Attribution: demoStatement,
	})
	if err != nil {
		return stop{}, err
	}
	const action = "Answer in two sentences"
	decided, err := t.memory.Decide(ctx, runtime.DecideRequest{
		ID: demoDecision, Action: action, Recall: &runtime.RecallRequest{Query: demoQuestion, Limit: 1},
	})
	t.beforeCorrection = decided.Offset
	return stop{
		Title:   "The user states a preference, and a decision relies on it",
		Before:  fmt.Sprintf("observe %s %s concise --origin user --source chat --id style-1", demoUser, demoKey),
		Command: fmt.Sprintf("decide %q --recall %q --limit 1 --id %s", action, demoQuestion, demoDecision),
		Result:  decided, show: func(p *printer) { printBriefly(p, decided.Recalled.Hits) },
	}, err
}

func (t *tour) correct(ctx context.Context) (stop, error) {
	_, err := t.memory.Correct(ctx, runtime.CorrectRequest{
		ID: "style-2", Supersedes: "style-1", Value: json.RawMessage(`"detailed"`), Attribution: demoStatement,
	})
	if err != nil {
		return stop{}, err
	}
	s, err := t.facts(ctx, "A correction is appended, and the claim that it replaces drops out", runtime.AsOf{})
	s.Before = "correct style-1 detailed --origin user --source chat --id style-2"
	return s, err
}

func (t *tour) lookBack(ctx context.Context) (stop, error) {
	return t.facts(ctx, "The past is still there: what did the agent believe when it decided?", runtime.AsOfOffset(t.beforeCorrection))
}

func (t *tour) why(ctx context.Context) (stop, error) {
	found, err := t.memory.Why(ctx, runtime.WhyRequest{ID: demoDecision})
	if err == nil && found.Status != runtime.OK {
		err = fmt.Errorf("the trace is %s: %s", found.Status, found.Reason)
	}
	return stop{
		Title: "The decision was sound, for the correction came after it", Command: "why " + demoDecision,
		Result: found, show: indented(func(p *printer) { printProvenance(p, found) }),
	}, err
}

func (t *tour) forget(ctx context.Context) (stop, error) {
	if _, err := t.memory.Forget(ctx, runtime.ForgetRequest{EntityID: demoUser}); err != nil {
		return stop{}, err
	}
	s, err := t.facts(ctx, "What is forgotten is gone from the past too", runtime.AsOfOffset(t.beforeCorrection))
	s.Before = "forget --entity " + demoUser
	return s, err
}

func (t *tour) facts(ctx context.Context, title string, asOf runtime.AsOf) (stop, error) {
	var page factsPage
	request := runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: fmt.Appendf(nil, `{"entity_id": %q}`, demoUser), AsOf: asOf}
	s, err := t.query(ctx, title, request, &page)
	if s.Command = "facts " + demoUser; !asOf.IsZero() {
		s.Command += " --as-of " + asOf.String()
	}
	s.show = indented(func(p *printer) {
		if printFacts(p, page, time.Now()); len(page.Facts) == 0 {
			p.linef("No facts.")
		}
	})
	return s, err
}

// indented moves what a command prints under a stop's title.
func indented(show func(*printer)) func(*printer) {
	return func(p *printer) {
		var shown bytes.Buffer
		show(&printer{writer: &shown, colour: p.colour})
		for line := range bytes.Lines(shown.Bytes()) {
			if len(line) > 1 {
				fmt.Fprint(p.writer, "   ")
			}
			fmt.Fprintf(p.writer, "%s", line)
		}
	}
}
