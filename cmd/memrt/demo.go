package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/demo"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func newDemo(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "demo",
		Short:       "Take a short tour on a throw-away store",
		Annotations: annotations(ownStore),
		RunE:        func(cmd *cobra.Command, _ []string) error { return (&tour{app: a}).run(cmd.Context()) },
	}
}

// tour is one run of the demo.
type tour struct {
	*app
	stops []demo.Stop
}

func (t *tour) run(ctx context.Context) error {
	// The tour is quick and needs no network, so it downloads no model.
	if err := os.Setenv("HF_HUB_OFFLINE", "1"); err != nil {
		return err
	}
	t.server, t.data = "", "" // Neither is the tour's.
	memory, err := t.connect(ctx, runtime.Options{InMemory: true, Lazy: true})
	if err != nil {
		return err
	}
	if !t.json {
		t.out.linef("%s keeps one log of events. Sandboxed WebAssembly plugins fold it into indexes.", bold("memrt"))
		t.out.linef("This tour runs them on a store in memory, and leaves your own alone.")
	}
	if err := t.visit(ctx, demo.Steps()); err != nil {
		return err
	}
	stop := t.showProgress(ctx, memory.Activity)
	steps, obstacle, err := demo.StepsWithModel(ctx, memory)
	stop()
	if err := errors.Join(err, t.visit(ctx, steps)); err != nil {
		return err
	}
	return t.print(map[string]any{"steps": t.stops}, func(p *printer) {
		if modelsOff(obstacle) {
			p.linef("\n%s", dim("Recall by meaning needs a model: unset MEMRT_EMBEDDER, and 'memrt provider check' fetches it."))
		} else if steps == nil {
			p.linef("\n%s", dim("Recall by meaning needs a model: 'memrt provider check' fetches it, or says what is wrong."))
		}
		p.linef("\n%s", bold("Now with a store of your own"))
		p.text("   ", `memrt remember "Deploys are frozen on Fridays" --domain ops
memrt recall "when is the deploy freeze?"
memrt plugin new my-plugin`)
	})
}

func (t *tour) visit(ctx context.Context, steps []demo.Step) error {
	for _, step := range steps {
		s, err := withMemory(ctx, t.app, step)
		if recalled, ok := s.Result.(runtime.Recalled); ok && err == nil {
			// The tour speaks of a missing model once, at its end.
			recalled.Arms = maps.Clone(recalled.Arms)
			if recalled.Arms["vector"].Status == runtime.Unavailable {
				delete(recalled.Arms, "vector")
			}
			err = t.judgeRecall(recalled, false)
		}
		t.stops = append(t.stops, s)
		if err == nil && !t.json {
			err = t.printStop(ctx, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tour) printStop(ctx context.Context, s demo.Stop) error {
	t.out.linef("\n%s", bold(fmt.Sprintf("%d. %s", len(t.stops), s.Title)))
	if s.Before != "" {
		t.out.linef("   %s", dim("$ memrt "+s.Before))
	}
	t.out.linef("   %s\n", dim("$ memrt "+s.Command))
	indented := *t.out
	indented.indent = "   "
	switch result := s.Result.(type) {
	case runtime.Appended:
		page, err := t.connected.Events(ctx, runtime.EventsRequest{})
		printTypeCounts(&indented, page.Events)
		return err
	case runtime.Recalled:
		printBriefly(t.out, result.Hits)
	case runtime.Decided:
		printBriefly(t.out, result.Recalled.Hits)
	case runtime.Provenance:
		printProvenance(&indented, result)
	case runtime.Context:
		printWithTokens(&indented, result.Text, result.Tokens)
	case runtime.Answer:
		return printTourAnswer(&indented, result)
	}
	return nil
}

// printTypeCounts prints a row for each run of events of one type.
func printTypeCounts(p *printer, events []event.Event) {
	var rows [][]any
	start := 0
	for i, e := range events {
		if i+1 == len(events) || events[i+1].Type != e.Type {
			rows = append(rows, []any{fmt.Sprintf("%d ×", i+1-start), accent(e.Type)})
			start = i + 1
		}
	}
	p.table(nil, rows)
}

func printWithTokens(p *printer, text string, tokens int) {
	p.text("", text)
	p.linef("%s", dim("("+count(tokens, "token")+")"))
}

// printTourAnswer prints the domain index, a path of the graph, or facts.
func printTourAnswer(p *printer, answer runtime.Answer) error {
	var result struct {
		Text   string
		Tokens int
		// Nodes is a count in the index, and a list in a path.
		Nodes json.RawMessage
		factsPage
	}
	var path []struct {
		EntityID string `json:"entity_id"`
	}
	switch err := json.Unmarshal(answer.Result, &result); {
	case err != nil:
		return err
	case result.Text != "":
		printWithTokens(p, result.Text, result.Tokens)
	case json.Unmarshal(result.Nodes, &path) == nil:
		for i, node := range path {
			lead := ""
			if i > 0 {
				lead = strings.Repeat("   ", i-1) + "└─ "
			}
			p.linef("%s%s", dim(lead), accent(node.EntityID))
		}
	case len(result.Facts) == 0:
		p.linef("No facts.")
	default:
		printFacts(p, result.factsPage, time.Now())
	}
	return nil
}
