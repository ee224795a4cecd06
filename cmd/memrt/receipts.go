package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("", newReceipts) }

func newReceipts(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "receipts",
		Short:       "List the tenant's erasures",
		GroupID:     groupOperate,
		Annotations: annotations(readsStore),
		Args:        arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := call(cmd.Context(), a, owner.Memory.Receipts, a.tenant)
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
