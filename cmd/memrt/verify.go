package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime/owner"
)

func newVerify(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check all the stored data",
		Long:  "Read the whole log and every checkpoint, and check them. Exits 1 if there are problems.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.needStore(); err != nil {
				return err
			}
			verified, err := list(cmd.Context(), a, owner.Memory.Verify)
			if err != nil {
				return err
			}
			err = a.print(verified, func(p *printer) {
				p.linef("Checked %s and %s (%s, %s).", count(verified.Events, "event"), count(verified.Checkpoints, "checkpoint"),
					count(verified.Files, "file"), byteSize(uint64(verified.Bytes)))
				for _, problem := range verified.Problems {
					p.labelled(bad("problem:"), problem)
				}
				if verified.OK {
					p.linef("%s", good("No problems."))
				}
			})
			if !verified.OK {
				return fmt.Errorf("the stored data has %s", count(len(verified.Problems), "problem"))
			}
			return err
		},
	}
}
