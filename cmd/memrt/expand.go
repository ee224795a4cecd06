package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newExpand(a *app) *cobra.Command {
	var request runtime.ExpandRequest
	cmd := &cobra.Command{
		Use:   "expand ID",
		Short: "Show a hit in full, with the events around it",
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.ID, request.Wait = a.tenant, args[0], a.wait
			expanded, err := call(cmd.Context(), a, owner.Memory.Expand, request)
			if err != nil {
				return err
			}
			if expanded.Status != runtime.OK {
				a.warn("its surroundings may be incomplete: " + expanded.Reason)
			}
			return a.print(expanded, func(p *printer) { printExpanded(p, expanded) })
		},
	}
	cmd.Flags().Var(atLeast(1, &request.Window), "window", "give up to `N` events on each side (default 3)")
	addAsOf(cmd, &request.AsOf)
	return cmd
}

func printExpanded(p *printer, x runtime.Expanded) {
	details := []string{x.Event.Type, moment(x.Event.Timestamp), x.Event.EntityID}
	switch {
	case x.Live:
	case x.Status == runtime.OK:
		details = append(details, "not recallable")
	default:
		details = append(details, "may have been corrected or deleted")
	}
	p.linef("%s  %s", accent(x.Event.ID), dim(strings.Join(details, " · ")))
	p.text("    ", cmp.Or(x.Text, string(x.Event.Payload)))
	for _, list := range []struct {
		title string
		hits  []runtime.Hit
	}{{"Before", x.Before}, {"After", x.After}, {"Linked", x.Related}} {
		if len(list.hits) > 0 {
			p.linef("\n%s", bold(list.title))
			printBriefly(p, list.hits)
		}
	}
}

// printBriefly prints hits a line each.
func printBriefly(p *printer, hits []runtime.Hit) {
	var rows [][]any
	for _, hit := range hits {
		rows = append(rows, []any{accent("   " + hit.ID), strings.Join(strings.Fields(hit.Text), " ")})
	}
	p.table(nil, rows)
}
