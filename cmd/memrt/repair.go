package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
)

func newRepair(a *app) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Save what can be saved of a damaged store",
		Long: `Build a new log from every event that is still whole, and say what was lost.
The damaged log is kept only in a store that has never erased anything, and until it does.
A good backup loses less.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.needDirectory(cmd); err != nil {
				return err
			}
			repaired, err := runtime.Repair(cmd.Context(), a.data, dryRun)
			if err != nil {
				return a.explainOwned(err)
			}
			return a.print(repaired, func(p *printer) { printRepaired(p, repaired, dryRun) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be saved and lost, and change nothing")
	return cmd
}

func printRepaired(p *printer, r runtime.Repaired, dryRun bool) {
	for _, damage := range r.Damage {
		p.labelled(bad("damage:"), damage)
	}
	for _, lost := range r.Lost {
		offsets := fmt.Sprintf("offsets %d to %d", lost.First, lost.Last)
		if lost.First == lost.Last {
			offsets = fmt.Sprint("offset ", lost.First)
		}
		p.labelled(bad("lost:"), offsets+" of "+ownerOfLost(lost))
	}
	for _, lost := range r.PerhapsLost {
		p.labelled(bad("lost:"), fmt.Sprintf("perhaps offsets from %d on, and at most to %d, of %s", lost.First, lost.Last, ownerOfLost(lost)))
	}
	if r.UnknownBytes > 0 {
		p.labelled(bad("lost:"), fmt.Sprintf("perhaps a whole tenant: nothing says whose events were in %s", byteSize(uint64(r.UnknownBytes))))
	}
	const whyDropped = "since it could hold what was forgotten"
	switch saved := count(r.Events, "event"); {
	case len(r.Damage) == 0:
		p.linef("The log has %s and no damage, so it is left as it is.", saved)
	case dryRun && r.DropsOriginal:
		p.linef("A repair would save %s. It would not keep the old log, %s.", saved, whyDropped)
	case dryRun:
		p.linef("A repair would save %s.", saved)
	case r.DropsOriginal:
		p.linef("Saved %s. The old log is removed, %s.", saved, whyDropped)
	default:
		p.linef("Saved %s. The old log is in %s until the next erasure.", saved, r.Original)
	}
}

func ownerOfLost(lost runtime.LostEvents) string {
	if lost.Tenant == "" {
		return "the setup: check the plugins, the schemas, and that revoked tokens still are"
	}
	return fmt.Sprintf("the tenant %q", lost.Tenant)
}
