package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newSourceReread(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "reread NAME...",
		Short: "Read a topic again from its start, after its mapping was put right",
		Long: `Read a source's topic again, under the mapping that the daemon has now. Where a
record gives another event than before, the new one replaces the old, and its
entity's later events are stored again after it. What was forgotten stays out.
Name several sources to merge their records by time.`,
		Example: "  memrt source reread orders && memrt sync",
		RunE: func(cmd *cobra.Command, args []string) error {
			request := runtime.RereadRequest{Source: args[0], With: args[1:]}
			return show(cmd.Context(), a, owner.Memory.RereadSource, request, func(p *printer, begun runtime.RereadBegun) {
				p.linef("Reading %s of %s again.", count(begun.Records, "record"), strings.Join(begun.Sources, " and "))
				a.notes.linef("Answers are partial until that is done. To wait for it: memrt sync")
			})
		},
	}
}
