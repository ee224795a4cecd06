package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func sourceRequest(args []string) runtime.SourceRequest {
	return runtime.SourceRequest{Source: args[0], Record: cmp.Or(args[1:]...)}
}

func (a *app) showSourceDeadLetters(ctx context.Context, args []string) error {
	return show(ctx, a, owner.Memory.SourceDeadLetters, sourceRequest(args), func(p *printer, letters runtime.SourceDeadLetters) {
		if len(letters.Letters) == 0 {
			a.notes.linef("%s has no dead letters.", args[0])
			return
		}
		printSourceLetters(p, letters)
		if slices.ContainsFunc(letters.Letters, func(l runtime.SourceDeadLetter) bool { return l.Kind == "refused" }) {
			a.notes.linef("To fetch them again, and see what is wrong with any that still fail: memrt source retry %s", args[0])
		}
	})
}

func printSourceLetters(p *printer, letters runtime.SourceDeadLetters) {
	var rows [][]any
	for _, l := range letters.Letters {
		row := []any{l.Partition, strconv.FormatInt(l.Offset, 10), l.Records, caution(l.Kind), l.Reason}
		if l.Records == 0 {
			row[0], row[1], row[2] = "all", "all", "unknown"
		} else if l.LastOffset > l.Offset {
			row[1] = fmt.Sprintf("%d-%d", l.Offset, l.LastOffset)
		}
		rows = append(rows, row)
	}
	p.table([]string{"PARTITION", "OFFSETS", "RECORDS", "KIND", "REASON"}, rows)
}

func newSourceRetry(a *app) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "retry NAME [PARTITION:OFFSET]",
		Short: "Fetch refused records again, and admit those that now fit",
		Long: `Fetch a source's refused records from its topic again, and admit those that the
daemon's mapping and schemas now let in. They come after whatever was admitted
meanwhile, so a record whose entity has a later event is held back. Where
compaction may have removed deletes unread, find the keys that are gone, and
admit their deletes. Exits 1 if any dead letter is left.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			request := sourceRequest(args)
			request.Force = force
			retried, err := call(cmd.Context(), a, owner.Memory.RetrySource, request)
			if err != nil {
				return err
			}
			err = a.print(retried, func(p *printer) {
				for _, r := range retried.Refusals {
					p.labelled(bad(fmt.Sprintf("%d:%d", r.Partition, r.Offset)), explainRefusal(r.Reason, r.Detail))
				}
				p.linef("Admitted %s; %d refused again, and %d no longer in the topic.", count(retried.Admitted, "record"), retried.Refused, retried.Lost)
				if retried.HeldBack > 0 {
					p.linef("Held back %s that later events have overtaken.", count(retried.HeldBack, "record"))
				}
				if retried.Deleted > 0 {
					p.linef("Admitted %s that compaction had removed.", count(retried.Deleted, "delete"))
				}
			})
			return errors.Join(err, failIf(retried.Refused+retried.HeldBack+retried.Lost > 0))
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "admit a record though its entity has a later event")
	return cmd
}

func explainRefusal(reason, detail string) string {
	if detail == "" {
		return reason
	}
	return reason + " (" + detail + ")"
}

func newSourceDismiss(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "dismiss NAME (PARTITION:OFFSET | --all)",
		Short: "Give dead letters up for good, so that answers no longer report them",
		Args:  arguments(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := sourceRequest(args)
			if all == (request.Record != "") {
				return usagef("give either the PARTITION:OFFSET of one dead letter, or --all")
			}
			return show(cmd.Context(), a, owner.Memory.DismissSource, request, func(p *printer, letters runtime.SourceDeadLetters) {
				p.linef("Dismissed %s of %s.", count(len(letters.Letters), "dead letter"), args[0])
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "dismiss every dead letter of the source")
	return cmd
}
