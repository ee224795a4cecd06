package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/access"
)

func init() { register("", newReceipts) }

func newReceipts(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "receipts",
		Short:   "List the tenant's erasures",
		GroupID: groupOperate,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := call(cmd.Context(), a, access.Memory.Receipts, a.tenant)
			if err != nil {
				return err
			}
			return a.print(list, func(p *printer) {
				if len(list.Receipts) == 0 {
					p.linef("Nothing has been forgotten.")
					return
				}
				var rows [][]any
				for _, r := range list.Receipts {
					rows = append(rows, []any{accent(r.ID), moment(r.RecordedAt), r.Cause, r.Events, cmp.Or(r.Writer, "the owner")})
				}
				p.table([]string{"RECEIPT", "RECORDED", "CAUSE", "EVENTS", "BY"}, rows)
			})
		},
	}
}
