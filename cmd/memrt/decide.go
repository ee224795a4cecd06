package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newDecide(a *app) *cobra.Command {
	var request runtime.DecideRequest
	var asked runtime.RecallRequest
	where := place{project: &request.Project}
	cmd := &cobra.Command{
		Use:   "decide ACTION",
		Short: "Record a decision with the memories that led to it",
		Long: `Record a decision with the memories that led to it, so that 'memrt why' can trace it.
With --project, the recall keeps to that project too. For a recall with more
options, use 'memrt recall TEXT --decision ACTION'.`,
		Example: `  memrt decide "reply in two lines" --recall "response style"
  memrt decide "hold the release" --memory freeze --memory outage-14`,
		Args: func(cmd *cobra.Command, args []string) error {
			if asked.Limit > 0 && asked.Query == "" {
				return errors.New("--limit bounds the hits of a --recall: give both")
			}
			if asked.Filters != nil && asked.Query == "" {
				return errors.New("--filter narrows a --recall: give both")
			}
			return oneText(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Action = args[0]
			if asked.Query != "" {
				asked.Project, asked.TimeZone, request.Recall = request.Project, days.Local(), &asked
			}
			if err := where.find(cmd.Context(), a); err != nil {
				return err
			}
			return a.decide(cmd.Context(), request)
		},
	}
	flags := cmd.Flags()
	flags.Var(nonEmpty(&asked.Query), "recall", "rely on the hits of a recall of `TEXT`")
	flags.Var(atLeast(1, &asked.Limit), "limit", "on at most `N` of them (default 10)")
	addFilters(cmd, &asked.Filters)
	flags.Var(each(&request.MemoryEventIDs), "memory", "rely on the event with this `ID`; repeatable")
	flags.Var(nonEmpty(&request.ID), "id", "the decision's `ID`, which makes a retry safe")
	flags.Var(nonEmpty(&request.EntityID), "entity", "the entity `E` that the decision is about")
	flags.Var(nonEmpty(&request.Model), "model", "the `NAME` of the model that decided")
	where.addFlags(cmd)
	flags.Var(nonEmpty(&request.Agent), "agent", "record it as the agent `A`'s")
	flags.Var(nonEmpty(&request.SessionID), "session", "record it in the session with this `ID`")
	return cmd
}

func (a *app) decide(ctx context.Context, request runtime.DecideRequest) error {
	request.Tenant, request.Wait = a.tenant, a.wait
	decided, err := call(ctx, a, owner.Memory.Decide, request)
	if err != nil {
		return err
	}
	err = a.print(decided, func(p *printer) {
		if decided.Recalled != nil && len(decided.Recalled.Hits) > 0 {
			printRecalled(p, *decided.Recalled)
			p.linef("")
		}
		verb := "Recorded"
		if decided.Duplicate {
			verb = "Already had"
		}
		p.linef("%s the decision %s at offset %d, on %s.", verb, accent(decided.ID), decided.Offset, count(len(decided.MemoryEventIDs), "event"))
	})
	if err != nil || decided.Recalled == nil {
		return err
	}
	return a.judgeRecall(*decided.Recalled, request.Recall.Arms != nil)
}
