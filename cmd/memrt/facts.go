package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// factClaim is what is shown of a claim, or of an event of a history.
type factClaim struct {
	Kind, Status, Reason, Standing, Project string
	Value                                   json.RawMessage
	EventID                                 string `json:"event_id"`
	Source                                  string `json:"vouched_source"`
	Timestamp                               time.Time
	Support                                 int
}

type factsPage struct {
	Facts []struct {
		Key string
		factClaim
		Claims, Overruled []factClaim
	}
	Events []factClaim
	Next   *string
}

func newFacts(a *app) *cobra.Command {
	var (
		request        = runtime.QueryRequest{Plugin: "facts", Query: "current"}
		history        bool
		after, project string
		limit          = 100
	)
	cmd := &cobra.Command{
		Use:   "facts ENTITY [KEY]",
		Short: "Show what is believed of an entity, and on whose word",
		Example: `  memrt facts user:42
  memrt facts user:42 response_style --history
  memrt facts user:42 --as-of 41`,
		Annotations: annotations(readsStore),
		RunE: func(cmd *cobra.Command, args []string) error {
			given := map[string]any{"entity_id": args[0], "limit": limit}
			if len(args) == 2 {
				given["key"] = args[1]
			} else if history {
				return usagef("--history is that of one fact: give its KEY")
			}
			if after != "" {
				given["after"] = after
			}
			keepToProject(given, project)
			if history {
				request.Query = "history"
			}
			return showQuery(cmd.Context(), a, request, given, func(page factsPage) {
				printFacts(a.out, page, time.Now())
				if len(page.Facts)+len(page.Events) == 0 {
					a.notes.linef("No facts.")
				} else if page.Next != nil {
					a.notes.linef("There is more: add --after %q.", *page.Next)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&history, "history", false, "list every event of the fact, newest first")
	cmd.Flags().Var(atLeast(1, &limit), "limit", "show at most `N` (default 100)")
	cmd.Flags().Var(nonEmpty(&after), "after", "go on from `NEXT`, which the page before gave")
	cmd.Flags().Var(nonEmpty(&project), "project", "only the facts of the project `P`, and those of none")
	addAsOf(cmd, &request.AsOf)
	return cmd
}

func keepToProject(arguments map[string]any, project string) {
	if project != "" {
		arguments["projects"] = []string{project, ""}
	}
}

// tableByProject prints rows whose last cell is a project, and leaves that out if none has one.
func (p *printer) tableByProject(header []string, rows [][]any) {
	if slices.ContainsFunc(rows, func(row []any) bool { return row[len(header)] != "" }) {
		header = append(header, "PROJECT")
	}
	for i := range rows {
		rows[i] = rows[i][:len(header)]
	}
	p.table(header, rows)
}

// showQuery asks a built-in query. It prints the answer as 'memrt query' does
// under --json, and through readable otherwise.
func showQuery[T any](ctx context.Context, a *app, request runtime.QueryRequest, given map[string]any, readable func(T)) (err error) {
	request.Tenant, request.Wait = a.tenant, a.wait
	if request.Arguments, err = json.Marshal(given); err != nil {
		return err
	}
	answer, err := call(ctx, a, owner.Memory.Query, request)
	if err != nil {
		return err
	}
	if a.json || answer.Status == runtime.Unavailable {
		return a.printAnswer(request.Plugin, answer)
	}
	var result T
	if err := json.Unmarshal(answer.Result, &result); err != nil {
		return fmt.Errorf("%s %s gave an answer of the wrong shape, which --json shows: %w", request.Plugin, request.Query, err)
	}
	readable(result)
	if answer.Status == runtime.Partial {
		a.warn("the answer is partial: " + answer.Reason)
	}
	return nil
}

func printFacts(p *printer, page factsPage, now time.Time) {
	const valueCharacters = 60
	var rows [][]any
	add := func(label string, status styled, c factClaim, project string) {
		value := cmp.Or(string(c.Value), c.Reason)
		if c.Support > 1 {
			status.text += fmt.Sprintf(" ×%d", c.Support)
		}
		rows = append(rows, []any{label, clip(value, valueCharacters), status, c.Standing, cmp.Or(c.Source, "-"), shortAge(now.Sub(c.Timestamp)), accent(c.EventID), project})
	}
	first := "KEY"
	for _, f := range page.Facts {
		if f.Status == "current" {
			add(f.Key, good(f.Status), f.factClaim, f.Project)
		}
		for _, c := range f.Claims {
			add(f.Key, caution(f.Status), c, f.Project)
		}
		for _, c := range f.Overruled {
			add(f.Key, dim("overruled"), c, f.Project)
		}
	}
	for _, e := range page.Events {
		first = "KIND"
		add(e.Kind, dim(cmp.Or(e.Status, "-")), e, e.Project)
	}
	if len(rows) > 0 {
		p.tableByProject([]string{first, "VALUE", "STATUS", "STANDING", "SOURCE", "AGE", "EVENT"}, rows)
	}
}
