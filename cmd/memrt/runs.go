package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
)

type runsPage struct {
	Runs []struct {
		EntityID         string `json:"entity_id"`
		Outcome, Project string
		Attempts         []struct {
			Step           string
			IdempotencyKey string `json:"idempotency_key"`
			Timestamp      time.Time
			Starts         int
		}
	}
	Next uint64
	Note string
}

func newRuns(a *app) *cobra.Command {
	request, limit, after := runtime.QueryRequest{Plugin: "runs", Query: "incomplete"}, 100, 0
	var project string
	cmd := &cobra.Command{
		Use:         "runs",
		Short:       "List the runs and steps that started and never finished",
		Example:     "  memrt runs",
		Annotations: annotations(readsStore),
		RunE: func(cmd *cobra.Command, _ []string) error {
			given := map[string]any{"limit": limit, "after": after}
			keepToProject(given, project)
			return showQuery(cmd.Context(), a, request, given, a.printRuns)
		},
	}
	cmd.Flags().Var(atLeast(1, &limit), "limit", "show at most `N` runs (default 100)")
	cmd.Flags().Var(atLeast(0, &after), "after", "go on from `NEXT`, which the page before gave")
	cmd.Flags().Var(nonEmpty(&project), "project", "only the runs of the project `P`, and those of none")
	addAsOf(cmd, &request.AsOf)
	return cmd
}

func (a *app) printRuns(page runsPage) {
	if len(page.Runs) == 0 {
		a.notes.linef("No run is incomplete.")
		return
	}
	var rows [][]any
	for _, run := range page.Runs {
		for _, open := range run.Attempts {
			rows = append(rows, []any{
				accent(run.EntityID), cmp.Or(open.Step, "-"), cmp.Or(open.IdempotencyKey, "-"),
				open.Starts, shortAge(time.Since(open.Timestamp)), caution(run.Outcome), run.Project,
			})
		}
	}
	a.out.tableByProject([]string{"RUN", "STEP", "IDEMPOTENCY KEY", "STARTS", "AGE", "OUTCOME"}, rows)
	a.notes.linef("%s", page.Note)
	if page.Next != 0 {
		a.notes.linef("There is more: add --after %d.", page.Next)
	}
}
