package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
	"github.com/memrt/memrt/sdk/abi"
)

func newRecall(a *app) *cobra.Command {
	var options recallOptions
	var action string
	cmd := &cobra.Command{
		Use:   "recall TEXT",
		Short: "Find the events that bear on a question",
		Example: `  memrt recall "when is the deploy freeze?"
  memrt recall "rate limit" --project shop --since 2024-05-01 --max-tokens 500`,
		Annotations: annotations(readsStore),
		Args:        options.checkArguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := options.read(cmd.Context(), a, args)
			if err != nil {
				return err
			}
			if action != "" {
				decision := runtime.DecideRequest{Action: action, Recall: &request, Project: request.Project}
				where := place{project: &decision.Project}
				if err := where.find(cmd.Context(), a); err != nil {
					return err
				}
				return a.decide(cmd.Context(), decision)
			}
			recalled, err := call(cmd.Context(), a, owner.Memory.Recall, request)
			if err != nil {
				return err
			}
			return errors.Join(a.print(recalled, func(p *printer) { printRecalled(p, recalled) }), a.judgeRecall(recalled, request.Arms != nil))
		},
	}
	options.addTo(cmd)
	cmd.Flags().BoolVar(&options.request.Explain, "explain", false, "show what gave each hit its score, each arm's ranks, and what was cut")
	cmd.Flags().Var(nonEmpty(&action), "decision", "record that the hits led to `ACTION`, for 'memrt why'")
	return cmd
}

// recallOptions are the flags and the argument of every command that runs a recall.
type recallOptions struct {
	request    runtime.RecallRequest
	vectorFile string
}

func (o *recallOptions) addTo(cmd *cobra.Command) {
	flags, request := cmd.Flags(), &o.request
	flags.Var(atLeast(1, &request.Limit), "limit", "give at most `N` hits (default 10)")
	addMinRelevance(cmd, &request.MinRelevance)
	flags.StringSliceVar(&request.Arms, "arms", nil, "rank with the arms `A,B` only")
	flags.Var(atLeast(1, &request.MaxTokens), "max-tokens", "fit the hits' text into `N` tokens")
	flags.Var(nonEmpty(&request.Project), "project", "look in the project `P`")
	flags.Var(nonEmpty(&request.Agent), "agent", "look in the scope of the agent `A`")
	flags.Var(each(&request.Types), "type", "only events of type `T`, or of a prefix such as 'prime.*'; repeatable")
	flags.Var(nonEmpty(&request.NodeType), "node-type", "only nodes of type `T`")
	flags.Var(nonEmpty(&request.SessionID), "session", "look in the session with this `ID`")
	flags.Var(nonEmpty(&o.vectorFile), "vector", "search brought vectors with the JSON list of numbers in `FILE`")
	flags.Var(nonEmpty(&request.VectorModel), "vector-model", "the `NAME` of that vector's space, if there are several")
	flags.Var(atLeast(1, &request.Depth), "depth", "follow up to `N` links of the graph (default 2)")
	flags.BoolVar(&request.IncludeHidden, "include-hidden", false, "also find what was superseded, retracted or deleted")
	flags.BoolVar(&request.Rerank, "rerank", false, "order the best hits again with a cross-encoder")
	addFilters(cmd, &request.Filters)
	addPeriod(cmd, &request.Since, &request.Until)
	addAsOf(cmd, &request.AsOf)
}

func addMinRelevance(cmd *cobra.Command, least **float64) {
	cmd.Flags().Var(parsed(fraction(least)), "min-relevance", "leave out hits below `X`, from 0 to 1 (default 0.5, and less among few memories)")
}

func (o *recallOptions) checkArguments(cmd *cobra.Command, args []string) error {
	if o.request.VectorModel != "" && o.vectorFile == "" {
		return errors.New("--vector-model names the space of a --vector: give both")
	}
	if len(args) == 0 && o.vectorFile != "" {
		return nil
	}
	return oneText(cmd, args)
}

func (o *recallOptions) read(ctx context.Context, a *app, args []string) (runtime.RecallRequest, error) {
	request := o.request
	request.TimeZone = days.Local()
	request.Tenant, request.Query, request.Wait = a.tenant, strings.Join(args, ""), a.wait
	if o.vectorFile == "" {
		return request, nil
	}
	text, err := a.readText(ctx, o.vectorFile)
	if err == nil && (json.Unmarshal(text, &request.Vector) != nil || len(request.Vector) == 0) {
		err = fmt.Errorf("%s must hold one JSON list of numbers", inputName(o.vectorFile))
	}
	return request, err
}

// judgeRecall tells of whatever the hits leave out, and fails if no arm
// answered. named means that the user asked for these arms by name.
func (a *app) judgeRecall(recalled runtime.Recalled, named bool) error {
	usable, whole := false, true
	for _, name := range slices.Sorted(maps.Keys(recalled.Arms)) {
		arm := recalled.Arms[name]
		usable = usable || arm.Status != runtime.Unavailable && !arm.Halted && name != "rerank" && (arm.Role != abi.RoleLinks || len(recalled.Arms) == 1)
		if arm.Status != runtime.OK && (named || !modelsOff(arm.Reason)) {
			whole = false
			a.warn(fmt.Sprintf("the %s arm is %s: %s", name, arm.Status, arm.Reason))
		}
	}
	switch {
	case !usable:
		return errors.New("no arm could search the whole memory: see 'memrt status'")
	case a.json:
	case recalled.OverBudget > 0:
		a.notes.linef("--max-tokens left out %s.", count(recalled.OverBudget, "hit"))
	case len(recalled.Hits) == 0 && whole && recalled.BelowRelevance > 0:
		a.notes.linef("Nothing is relevant. --min-relevance 0 shows the nearest.")
	case len(recalled.Hits) == 0 && whole:
		a.notes.linef("Nothing matches.")
	case len(recalled.Hits) == 0:
		a.notes.linef("Nothing matches in what could be searched.")
	}
	return nil
}
