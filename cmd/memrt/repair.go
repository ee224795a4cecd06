package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
)

func init() { register("", newRepair) }

func newRepair(a *app) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Save what can be saved of a damaged store",
		Long: `Build a new log from every event that is still whole, and say what was lost.
The damaged log is kept until the next erasure. A good backup loses less.`,
		GroupID: groupOperate,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.needDirectory(cmd); err != nil {
				return err
			}
			repaired, err := runtime.Repair(cmd.Context(), a.data, dryRun)
			if err != nil {
				return a.explainOwned(err)
			}
			return a.print(repaired, func(p *printer) { printRepaired(p, repaired) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be saved and lost, and change nothing")
	return cmd
}

func printRepaired(p *printer, r runtime.Repaired) {
	for _, damage := range r.Damage {
		p.labelled(bad("damage:"), damage)
	}
	for _, lost := range r.Lost {
		offsets := fmt.Sprintf("offsets %d to %d", lost.First, lost.Last)
		if lost.First == lost.Last {
			offsets = fmt.Sprint("offset ", lost.First)
		}
		if lost.Tenant == "" {
			p.labelled(bad("lost:"), offsets+" of the setup: check the plugins, the schemas, and that revoked tokens still are")
		} else {
			p.labelled(bad("lost:"), fmt.Sprintf("%s of the tenant %q", offsets, lost.Tenant))
		}
	}
	switch {
	case len(r.Damage) == 0:
		p.linef("The log has %s and no damage, so it is left as it is.", count(r.Events, "event"))
	case r.Original == "":
		p.linef("A repair would save %s.", count(r.Events, "event"))
	default:
		p.linef("Saved %s. The old log is in %s until the next erasure.", count(r.Events, "event"), r.Original)
	}
}
