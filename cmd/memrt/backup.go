package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
)

func newBackup(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Back up the whole store, even while it is in use",
		Long: `Write every tenant's events, and the plugins, schemas and tokens, to one file, or
to stdout for -. It holds every event that was acknowledged before it began.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case a.tenant != "":
				return usagef("a backup is of every tenant: 'memrt export' takes one")
			case args[0] == "-" && isTerminal(a.stdout):
				return usagef("a backup is not text: name a file, or redirect stdout")
			}
			memory, err := a.existingMemory(cmd.Context())
			if err != nil {
				return err
			}
			var copied runtime.Copied
			err = a.writeFile(args[0], func(w io.Writer) (err error) {
				copied, err = runtime.Backup(cmd.Context(), memory, w)
				return err
			})
			if err != nil {
				return err
			}
			return a.printBeside(args[0], copied, func(p *printer) { p.linef("Backed up %s to %s.", describeCopied(copied), args[0]) })
		},
	}
}

func describeCopied(copied runtime.Copied) string {
	return count(copied.Events, "event") + " of " + count(copied.Tenants, "tenant")
}
