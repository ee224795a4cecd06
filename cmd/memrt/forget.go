package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("", newForget) }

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
  memrt forget --all --tenant acme`,
		GroupID: groupMemory,
		RunE: func(cmd *cobra.Command, ids []string) error {
			request.Tenant, request.IDs = a.tenant, ids
			ways := []bool{len(ids) > 0, request.EntityID != "", request.SessionID != "", request.Project != "", request.All}
			switch {
			case len(slices.DeleteFunc(ways, func(given bool) bool { return !given })) != 1:
				return usagef("say what to forget in one way: ids, --entity, --session, --project or --all")
			case request.All && a.tenant == "":
				return usagef("--all erases a whole tenant, so name it with --tenant, even if it is \"default\"")
			}
			if err := a.needStore(); err != nil {
				return err
			}
			forgotten, err := call(cmd.Context(), a, owner.Memory.Forget, request)
			if err == nil && a.server != "" && !request.DryRun {
				err = a.forgetUnsent(&request)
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
	flags.BoolVar(&request.All, "all", false, "every event of the tenant")
	flags.BoolVar(&request.DryRun, "dry-run", false, "show what would go, and erase nothing")
	return cmd
}

func printForgotten(p *printer, f runtime.Forgotten) {
	if len(f.Types) == 0 {
		p.linef("No stored event fits, so there is nothing to forget.")
		return
	}
	what := count(f.Events, "event")
	if f.Derived > 0 {
		what += " and " + count(f.Derived, "derived event")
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
