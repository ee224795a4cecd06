package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("", newDemo) }

// tour is one run of the demo.
type tour struct {
	*app
	memory owner.Memory
	// beforeCorrection is the offset at which the old preference still held.
	beforeCorrection uint64
	// stops are those shown so far.
	stops []stop
}

// stop is one step of the tour. Whatever it shows, the store has just answered.
type stop struct {
	Title string `json:"title"`
	// Before is a command that runs first, and whose result is not shown.
	Before  string `json:"before,omitempty"`
	Command string `json:"command"`
	Result  any    `json:"result"`
	show    func(*printer)
}

func newDemo(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Take a short tour on a throw-away store",
		GroupID: groupMemory,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The tour is quick and needs no network, so it downloads no model.
			if err := os.Setenv("HF_HUB_OFFLINE", "1"); err != nil {
				return err
			}
			memory, err := a.connect(cmd.Context(), owner.Config{Store: runtime.Options{InMemory: true, Lazy: true, Wait: a.wait}})
			if err != nil {
				return err
			}
			return (&tour{app: a, memory: memory}).run(cmd.Context())
		},
	}
}

func (t *tour) run(ctx context.Context) error {
	if !t.json {
		t.out.linef("%s keeps one log of events. Sandboxed WebAssembly plugins fold it into indexes.", bold("memrt"))
		t.out.linef("This tour runs them on a store in memory, and leaves your own alone.")
	}
	if err := t.visit(ctx, t.write, t.recall, t.summarise, t.connectNotes, t.observe, t.correct, t.lookBack, t.why, t.forget); err != nil {
		return err
	}
	if err := t.visitWithModel(ctx); err != nil {
		return err
	}
	return t.print(map[string]any{"steps": t.stops}, func(p *printer) {
		p.linef("\n%s", bold("Now with a store of your own"))
		p.text("   ", `memrt remember "Deploys are frozen on Fridays" --domain ops
memrt recall "when is the deploy freeze?"
memrt plugin new my-plugin`)
	})
}

func (t *tour) visit(ctx context.Context, steps ...func(context.Context) (stop, error)) error {
	for _, step := range steps {
		s, err := step(ctx)
		if err != nil {
			return err
		}
		if t.stops = append(t.stops, s); !t.json {
			if t.out.linef("\n%s", bold(fmt.Sprintf("%d. %s", len(t.stops), s.Title))); s.Before != "" {
				t.out.linef("   %s", dim("$ memrt "+s.Before))
			}
			t.out.linef("   %s\n", dim("$ memrt "+s.Command))
			s.show(t.out)
		}
	}
	return nil
}

func (t *tour) write(ctx context.Context) (stop, error) {
	events, err := demoEvents()
	if err != nil {
		return stop{}, err
	}
	appended, err := t.memory.Append(ctx, "", events...)
	if err != nil {
		return stop{}, err
	}
	page, err := t.memory.Events(ctx, runtime.EventsRequest{})
	return stop{Title: "Store a conversation, some notes and the links between them", Command: "append events.jsonl", Result: appended, show: func(p *printer) {
		var rows [][]any
		for i, n := 0, 1; i < len(page.Events); i, n = i+1, n+1 {
			if i+1 == len(page.Events) || page.Events[i+1].Type != page.Events[i].Type {
				rows, n = append(rows, []any{fmt.Sprintf("   %d ×", n), accent(page.Events[i].Type)}), 0
			}
		}
		p.table(nil, rows)
	}}, err
}

func (t *tour) recall(ctx context.Context) (stop, error) {
	return t.ask(ctx, "Recall finds the evidence, in messages and notes alike",
		runtime.RecallRequest{Query: "why were customers charged twice?", Limit: 3})
}

func (t *tour) summarise(ctx context.Context) (stop, error) {
	var index struct {
		Text   string
		Tokens int
	}
	s, err := t.query(ctx, "The domain index sums up what is known, to fit a system prompt",
		runtime.QueryRequest{Plugin: "domainindex", Query: "index"}, &index)
	s.show = func(p *printer) {
		p.text("   ", index.Text)
		p.linef("   %s", dim("("+count(index.Tokens, "token")+")"))
	}
	return s, err
}

func (t *tour) connectNotes(ctx context.Context) (stop, error) {
	var path struct {
		Nodes []struct {
			EntityID string `json:"entity_id"`
		}
	}
	s, err := t.query(ctx, "The graph shows how a cause leads to an effect", runtime.QueryRequest{
		Plugin: "graph", Query: "path", Arguments: []byte(`{"from": "node:note:short-timeout", "to": "node:note:refunds"}`),
	}, &path)
	s.show = func(p *printer) {
		for i, node := range path.Nodes {
			lead := ""
			if i > 0 {
				lead = strings.Repeat("   ", i-1) + "└─ "
			}
			p.linef("   %s%s", dim(lead), accent(node.EntityID))
		}
	}
	return s, err
}

func (t *tour) ask(ctx context.Context, title string, request runtime.RecallRequest) (stop, error) {
	command := fmt.Sprintf("recall %q", request.Query)
	if request.Limit > 0 {
		command += fmt.Sprintf(" --limit %d", request.Limit)
	}
	recalled, err := call(ctx, t.app, owner.Memory.Recall, request)
	if err != nil {
		return stop{}, err
	}
	// The tour speaks of a missing model once, at its end.
	judged := recalled
	if judged.Arms = maps.Clone(recalled.Arms); judged.Arms["vector"].Status == runtime.Unavailable {
		delete(judged.Arms, "vector")
	}
	return stop{Title: title, Command: command, Result: recalled, show: func(p *printer) { printBriefly(p, recalled.Hits) }}, t.judgeRecall(judged, false)
}

func (t *tour) query(ctx context.Context, title string, request runtime.QueryRequest, result any) (stop, error) {
	s := stop{Title: title, Command: "query " + request.Plugin + " " + request.Query}
	if len(request.Arguments) > 0 {
		s.Command += " '" + string(request.Arguments) + "'"
	}
	answer, err := call(ctx, t.app, owner.Memory.Query, request)
	if err != nil {
		return s, err
	}
	if answer.Status != runtime.OK {
		return s, fmt.Errorf("%s is %s: %s", request.Plugin, answer.Status, answer.Reason)
	}
	s.Result = answer
	return s, json.Unmarshal(answer.Result, result)
}
