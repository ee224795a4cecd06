// Package demo is a tour of memrt. Whatever a stop shows, the store has just answered.
//
// It imports runtime, runtime/event and runtime/owner.
package demo

import (
	"context"
	"fmt"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// The story of one preference: it is observed, used, corrected and forgotten.
const (
	user     = "user:42"
	key      = "response_style"
	decision = "reply-1"
)

// paraphrase shares no word with the events that answer it.
const paraphrase = "money was taken more than once"

var statement = runtime.Attribution{Origin: "user", Source: "chat"}

// Stop is what a step has to show.
type Stop struct {
	Title string `json:"title"`
	// Before is a command that runs first, and whose result is not shown.
	Before  string `json:"before,omitempty"`
	Command string `json:"command"`
	Result  any    `json:"result"`
}

// A Step works on an empty store, after the steps before it.
type Step = func(context.Context, owner.Memory) (Stop, error)

// Steps returns those that need no model.
func Steps() []Step {
	p := new(preference)
	return []Step{
		write,
		recall("Recall finds the evidence, in messages and notes alike", "why were customers charged twice?", 3),
		query("The domain index sums up what is known, to fit a system prompt", runtime.QueryRequest{Plugin: "domainindex", Query: "index"}),
		query("The graph shows how a cause leads to an effect", runtime.QueryRequest{
			Plugin: "graph", Query: "path", Arguments: []byte(`{"from": "node:note:short-timeout", "to": "node:note:refunds"}`),
		}),
		p.observe, correct, p.lookBack, why, p.forget,
	}
}

// StepsWithModel returns those that follow, or else why they cannot be taken.
func StepsWithModel(ctx context.Context, memory owner.Memory) (_ []Step, obstacle string, _ error) {
	recalled, err := memory.Recall(ctx, runtime.RecallRequest{Query: paraphrase, Arms: []string{"vector"}})
	if arm := recalled.Arms["vector"]; err != nil || arm.Status == runtime.Unavailable {
		return nil, arm.Reason, err
	}
	return []Step{recall("With a model, recall needs no word in common", paraphrase, 2), brief}, "", nil
}

func write(ctx context.Context, memory owner.Memory) (Stop, error) {
	events, err := incident()
	if err != nil {
		return Stop{}, err
	}
	appended, err := memory.Append(ctx, "", events...)
	return Stop{Title: "Store a conversation, some notes and the links between them", Command: "append events.jsonl", Result: appended}, err
}

func recall(title, question string, limit int) Step {
	return func(ctx context.Context, memory owner.Memory) (Stop, error) {
		recalled, err := memory.Recall(ctx, runtime.RecallRequest{Query: question, Limit: limit})
		return Stop{Title: title, Command: fmt.Sprintf("recall %q --limit %d", question, limit), Result: recalled}, err
	}
}

func query(title string, request runtime.QueryRequest) Step {
	command := "query " + request.Plugin + " " + request.Query
	if len(request.Arguments) > 0 {
		command += " '" + string(request.Arguments) + "'"
	}
	return func(ctx context.Context, memory owner.Memory) (Stop, error) {
		answer, err := memory.Query(ctx, request)
		if err == nil && answer.Status != runtime.OK {
			err = fmt.Errorf("%s is %s: %s", request.Plugin, answer.Status, answer.Reason)
		}
		return Stop{Title: title, Command: command, Result: answer}, err
	}
}

func brief(ctx context.Context, memory owner.Memory) (Stop, error) {
	request := runtime.ContextRequest{Query: paraphrase, Tier: runtime.L2, MaxTokens: 300}
	written, err := memory.Context(ctx, request)
	command := fmt.Sprintf("context %q --tier %s --max-tokens %d", request.Query, request.Tier, request.MaxTokens)
	return Stop{Title: "Context fits the index and the best evidence into a prompt", Command: command, Result: written}, err
}

// preference holds the moment at which the user's first preference still held.
type preference struct{ beforeCorrection runtime.AsOf }

func (p *preference) observe(ctx context.Context, memory owner.Memory) (Stop, error) {
	_, err := memory.Observe(ctx, runtime.ObserveRequest{ID: "style-1", EntityID: user, Key: key, Value: []byte(`"concise"`), Attribution: statement})
	if err != nil {
		return Stop{}, err
	}
	const action, question = "Answer in two sentences", "response style"
	decided, err := memory.Decide(ctx, runtime.DecideRequest{ID: decision, Action: action, Recall: &runtime.RecallRequest{Query: question, Limit: 1}})
	p.beforeCorrection = runtime.AsOfOffset(decided.Offset)
	return Stop{
		Title:   "The user states a preference, and a decision relies on it",
		Before:  fmt.Sprintf("observe %s %s concise --origin user --source chat --id style-1", user, key),
		Command: fmt.Sprintf("decide %q --recall %q --limit 1 --id %s", action, question, decision),
		Result:  decided,
	}, err
}

func correct(ctx context.Context, memory owner.Memory) (Stop, error) {
	_, err := memory.Correct(ctx, runtime.CorrectRequest{ID: "style-2", Supersedes: "style-1", Value: []byte(`"detailed"`), Attribution: statement})
	if err != nil {
		return Stop{}, err
	}
	s, err := facts(ctx, memory, "A correction is appended, and the claim that it replaces drops out", runtime.AsOf{})
	s.Before = "correct style-1 detailed --origin user --source chat --id style-2"
	return s, err
}

func (p *preference) lookBack(ctx context.Context, memory owner.Memory) (Stop, error) {
	return facts(ctx, memory, "The past is still there: what did the agent believe when it decided?", p.beforeCorrection)
}

func why(ctx context.Context, memory owner.Memory) (Stop, error) {
	found, err := memory.Why(ctx, runtime.WhyRequest{ID: decision})
	if err == nil && found.Status != runtime.OK {
		err = fmt.Errorf("the trace is %s: %s", found.Status, found.Reason)
	}
	return Stop{Title: "The decision was sound, for the correction came after it", Command: "why " + decision, Result: found}, err
}

func (p *preference) forget(ctx context.Context, memory owner.Memory) (Stop, error) {
	if _, err := memory.Forget(ctx, runtime.ForgetRequest{EntityID: user}); err != nil {
		return Stop{}, err
	}
	s, err := facts(ctx, memory, "What is forgotten is gone from the past too", p.beforeCorrection)
	s.Before = "forget --entity " + user
	return s, err
}

func facts(ctx context.Context, memory owner.Memory, title string, asOf runtime.AsOf) (Stop, error) {
	request := runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: fmt.Appendf(nil, `{"entity_id": %q}`, user), AsOf: asOf}
	s, err := query(title, request)(ctx, memory)
	s.Command = "facts " + user
	if !asOf.IsZero() {
		s.Command += " --as-of " + asOf.String()
	}
	return s, err
}
