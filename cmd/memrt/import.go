package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/cmd/memrt/internal/importer"
)

func newImport(a *app) *cobra.Command {
	var formatName string
	var dryRun bool
	formats := []string{string(foreign.Memrt), string(foreign.AllSource), string(foreign.MCPMemory)}
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Store an export of memrt's, or another system's memory",
		Long: `Store what 'memrt export' wrote, with its ids, offsets, times and derived events,
in tenants that hold nothing else. With --format, add an AllSource export or the
MCP memory server's file to any tenant. The whole file is checked before any of
it is stored, and repeating an import stores nothing twice.`,
		Example: `  memrt import memory.jsonl --tenant copy
  memrt import --format allsource events.json
  memrt import --format mcp-memory memory.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if formatName != "" && !slices.Contains(formats, formatName) {
				return usagef("--format is memrt, allsource or mcp-memory, not %q", formatName)
			}
			total, err := a.importFile(cmd.Context(), args[0], cmp.Or(foreign.Format(formatName), foreign.Memrt), dryRun)
			if err != nil {
				return err
			}
			a.warn(total.Warnings...)
			return a.print(total, func(p *printer) {
				verb := "Imported"
				if dryRun {
					verb = "Would import"
				}
				if total.Duplicates == 0 {
					p.linef("%s %s.", verb, count(total.Appended, "event"))
				} else {
					p.linef("%s %s (%d already stored, or forgotten).", verb, count(total.Appended, "event"), total.Duplicates)
				}
			})
		},
	}
	cmd.Flags().Var(nonEmpty(&formatName), "format", "read the format `F`: memrt, allsource or mcp-memory (default memrt)")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check the file against the store, and store nothing")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return cmd
}

func (a *app) importFile(ctx context.Context, path string, format foreign.Format, dryRun bool) (total importer.Total, _ error) {
	in, err := a.open(path)
	if err != nil {
		return total, err
	}
	defer in.Close()
	file, err := in.rereadable(ctx)
	if err != nil {
		return total, err
	}
	defer file.Close()
	read, err := interruptible(ctx, func() (importer.Import, error) { return importer.Read(ctx, file, format, a.tenant) })
	if err == nil {
		total, err = withMemory(ctx, a, read.Check)
	}
	if err != nil {
		return total, fmt.Errorf("%s: %w; nothing was imported", in.name, err)
	}
	if dryRun {
		return total, nil
	}
	if total, err = withMemory(ctx, a, read.Store); err != nil {
		// Not wrapped: an interrupted import must still say what it stored.
		return total, fmt.Errorf("%s: %s; %s had been imported, and repeating the command goes on from there", in.name, err.Error(), count(total.Appended, "event"))
	}
	return total, nil
}
