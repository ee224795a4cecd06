package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newContext(a *app) *cobra.Command {
	var request runtime.ContextRequest
	cmd := &cobra.Command{
		Use:   "context [TEXT]",
		Short: "Write what an agent should know, to fit a prompt",
		Long: `Write what an agent should know, within a budget of tokens.

  L0  counts what memory holds
  L1  adds the most recent memories
  L2  is the domain index, and what the vectors and the graph have on TEXT`,
		Example: `  memrt context --tier L0
  memrt context "rate limiting" --tier L2 --max-tokens 800`,
		Annotations: annotations(readsStore),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Query, request.Wait = a.tenant, strings.Join(args, ""), a.wait
			request.TimeZone = days.Local()
			written, err := call(cmd.Context(), a, owner.Memory.Context, request)
			if err != nil {
				return err
			}
			if err := a.print(written, func(p *printer) { p.text("", written.Text) }); err != nil {
				return err
			}
			if written.Status == runtime.Unavailable {
				return errors.New("the context is unavailable: " + written.Reason)
			}
			if written.Status == runtime.Partial && !modelsOff(written.Reason) {
				a.warn("the context is partial: " + inFlags(cmd.Flags(), written.Reason))
			}
			return nil
		},
	}
	cmd.Flags().Var(parsed(func(text string) error {
		request.Tier = runtime.Tier(strings.ToUpper(text))
		switch request.Tier {
		case runtime.L0, runtime.L1, runtime.L2:
			return nil
		default:
			return errors.New("it must be L0, L1 or L2")
		}
	}), "tier", "the `TIER`: L0, L1 or L2 (default L2 with TEXT, and L1 without)")
	cmd.Flags().Var(atLeast(1, &request.MaxTokens), "max-tokens", "fit the text into `N` tokens (default 2000)")
	addMinRelevance(cmd, &request.MinRelevance)
	cmd.Flags().Var(nonEmpty(&request.Project), "project", "keep to the memories of this `PROJECT`")
	addFilters(cmd, &request.Filters)
	addPeriod(cmd, &request.Since, &request.Until)
	addAsOf(cmd, &request.AsOf)
	return cmd
}
