package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newWhyNot(a *app) *cobra.Command {
	var options recallOptions
	var request runtime.WhyNotRequest
	cmd := &cobra.Command{
		Use:   "why-not TEXT --expect ID",
		Short: "Say where a recall loses a memory, and what to do",
		Example: `  memrt why-not "when is the deploy freeze?" --expect freeze
  memrt why-not "throttle abusive requests" --expect "rate limit" --project shop`,
		Annotations: annotations(readsStore),
		Args: func(cmd *cobra.Command, args []string) error {
			if request.Expect == "" {
				return errors.New("why-not needs --expect, with the id of the missing memory or a phrase of it")
			}
			return options.checkArguments(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if request.RecallRequest, err = options.read(cmd.Context(), a, args); err != nil {
				return err
			}
			diagnosis, err := call(cmd.Context(), a, owner.Memory.WhyNot, request)
			if err != nil {
				return err
			}
			if diagnosis.Status != runtime.OK {
				a.warn("the reason may be incomplete: " + diagnosis.Caveat)
			}
			return a.print(diagnosis, func(p *printer) { printDiagnosis(p, cmd.Flags(), diagnosis) })
		},
	}
	cmd.Flags().Var(nonEmpty(&request.Expect), "expect", "the `ID` of the missing memory, or a phrase of it")
	cmd.Flags().Var(nonEmpty(&request.DeliveredTo), "delivered-to", "ask what hooks gave to the session with this `ID`")
	options.addTo(cmd)
	return cmd
}

func printDiagnosis(p *printer, flags *pflag.FlagSet, d runtime.Diagnosis) {
	reason := caution(string(d.Reason))
	if d.Reason == runtime.AbsenceDelivered {
		reason = good(string(d.Reason))
	}
	p.linef("%s: %s", reason, inFlags(flags, d.Detail))
	if d.Memory != nil && d.Memory.Event != nil {
		p.linef("")
		printTrace(p, "  ", d.Memory)
	}
	if last := d.Delivery; last != nil && last.Cut {
		p.linef("  A hook's budget last cut it from the session %q, at %s.", last.SessionID, moment(last.RecordedAt))
	} else if last != nil {
		p.linef("  A hook last gave it to the session %q, at %s.", last.SessionID, moment(last.RecordedAt))
	}
	if d.Matches > 1 {
		p.linef("  Of %d events with that phrase, this one got furthest.", d.Matches)
	}
	if slices.Contains([]runtime.Absence{runtime.AbsenceNoMatch, runtime.AbsenceNotEnriched, runtime.AbsenceBelowLimit}, d.Reason) || d.Rank > 0 {
		var rows [][]any
		for _, name := range slices.Sorted(maps.Keys(d.Arms)) {
			if name != "rerank" {
				rows = append(rows, []any{"  " + name, findingWords(d.Arms[name])})
			}
		}
		p.linef("")
		p.table(nil, rows)
	}
	p.linef("\n%s", inFlags(flags, d.Remedy))
}

func findingWords(f runtime.ArmFinding) string {
	switch {
	case f.Rank > 0:
		return fmt.Sprintf("rank %d of %d, score %.2f", f.Rank, f.Hits, f.Score)
	case f.Score > 0:
		return fmt.Sprintf("below its best %d, score %.2f", f.Hits, f.Score)
	case f.Lacks != "":
		return f.Lacks
	case f.Status == runtime.Unavailable:
		return "unavailable: " + f.Reason
	default:
		return "does not find it"
	}
}
