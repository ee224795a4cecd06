package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/hookclient"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newForget(a *app) *cobra.Command {
	var request runtime.ForgetRequest
	cmd := &cobra.Command{
		Use:   "forget [ID...]",
		Short: "Erase events for good",
		Long: `Erase events, and all that was derived from them, from the log, the past and
every projection. It cannot be undone: --dry-run shows what would go.
To end a memory and keep its history, use 'memrt retract'.`,
		Example: `  memrt forget 7nq4zk2d
  memrt forget --entity user:42 --dry-run
  memrt forget --all --user ana
  memrt forget --all --tenant acme`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			request.Tenant, request.IDs = a.tenant, ids
			ways := []bool{len(ids) > 0, request.EntityID != "", request.SessionID != "", request.Project != "", request.All}
			switch {
			case len(slices.DeleteFunc(ways, func(given bool) bool { return !given })) != 1:
				return usagef("say what to forget in one way: ids, --entity, --session, --project or --all")
			case request.All && a.tenant == "" && a.user == "":
				return usagef("--all erases a whole tenant, so name it with --tenant, even if it is \"default\"")
			}
			if err := a.needStore(); err != nil {
				return err
			}
			forgotten, err := call(cmd.Context(), a, owner.Memory.Forget, request)
			if err == nil && a.server != "" && a.user == "" && !request.DryRun {
				err = hookclient.ForgetUnsent(a.hookTarget(), &request)
			}
			if err != nil {
				return err
			}
			return a.print(forgotten, func(p *printer) { printForgotten(p, forgotten) })
		},
	}
	flags := cmd.Flags()
	flags.Var(nonEmpty(&request.EntityID), "entity", "every event of the entity `E`, and the edges that name it")
	flags.Var(nonEmpty(&request.SessionID), "session", "every event of the session `S`")
	flags.Var(nonEmpty(&request.Project), "project", "every event of the project `P`")
	flags.BoolVar(&request.All, "all", false, "every event of the tenant and its users, or of --user")
	flags.BoolVar(&request.DryRun, "dry-run", false, "show what would go, and erase nothing")
	return cmd
}

func printForgotten(p *printer, f runtime.Forgotten) {
	if len(f.Types) == 0 {
		p.linef("No stored event fits, so there is nothing to forget. `memrt receipts` lists what is forgotten already.")
		return
	}
	what := count(f.Events, "event")
	if f.Derived > 0 {
		what += " and " + count(f.Derived, "derived event")
	}
	if f.Users > 0 {
		what += " (" + count(f.Users, "user") + " included)"
	}
	if f.DryRun {
		p.linef("This would forget %s:", what)
	} else {
		p.linef("Forgot %s, with the receipt %s:", what, accent(f.Receipt))
	}
	var rows [][]any
	for _, eventType := range slices.Sorted(maps.Keys(f.Types)) {
		rows = append(rows, []any{"", f.Types[eventType], eventType})
	}
	p.table(nil, rows)
}

func newReceipts(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "receipts",
		Short:       "List the tenant's erasures",
		Annotations: annotations(readsStore),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd.Context(), a, owner.Memory.Receipts, a.tenant, func(p *printer, list runtime.Receipts) {
				if len(list.Receipts) == 0 {
					p.linef("Nothing has been forgotten.")
					return
				}
				var rows [][]any
				for _, r := range list.Receipts {
					rows = append(rows, []any{accent(r.ID), moment(r.RecordedAt), r.Cause, r.Events, cmp.Or(r.Writer, "the owner"), brokerCopy(r.Broker)})
				}
				header := []string{"RECEIPT", "RECORDED", "CAUSE", "EVENTS", "BY"}
				if list.Receipts[0].Broker != nil {
					header = append(header, "BROKER'S COPY")
				}
				p.table(header, rows)
			})
		},
	}
}

func brokerCopy(c *runtime.BrokerCopy) string {
	switch {
	case c == nil:
		return ""
	case c.Gone:
		return "confirmed gone at " + moment(c.ConfirmedAt)
	case c.DueAt.IsZero():
		return "not gone yet"
	default:
		return "not gone yet; due at about " + moment(c.DueAt)
	}
}
