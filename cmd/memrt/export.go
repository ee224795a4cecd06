package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/columnar"
	"github.com/memrt/memrt/cmd/memrt/internal/exportfile"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

type exportFlags struct {
	format, project string
	all, receipts   bool
}

func newExport(a *app) *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write a tenant's whole log as JSON Lines or Parquet, or a project's memory as Markdown",
		Long: `Write every event with its id, offset, times and stamp, and the runtime's own
among them, to a file or stdout. 'memrt import' reads the JSON Lines back.

As Markdown, write what 'memrt list' shows of one project, for people to read and
for a teammate to import into a store that is in use. Global memories are left
out. Outside a repository, with no --project, every memory is written.`,
		Example: `  memrt export memory.jsonl
  memrt export MEMORY.md --project shop
  memrt export --all memory.parquet
  memrt export --all --receipts receipts.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error {
			path := append(args, "-")[0]
			if flags.format == "" && strings.EqualFold(filepath.Ext(path), ".parquet") {
				flags.format = "parquet"
			} else if flags.format == "" && isMarkdownName(path) {
				flags.format = "markdown"
			}
			switch {
			case flags.format == "markdown" && (flags.all || flags.receipts):
				return usagef("Markdown holds one tenant's memories: it takes no --all or --receipts")
			case flags.format == "markdown":
				return a.exportMarkdown(cmd.Context(), path, flags.project)
			case flags.project != "":
				return usagef("--project goes with --format markdown: the other formats hold a whole log")
			case flags.format != "" && flags.format != "jsonl" && flags.format != "parquet":
				return usagef("--format is jsonl, parquet or markdown, not %q", flags.format)
			case flags.format == "" && strings.EqualFold(filepath.Ext(path), ".csv"):
				return usagef("memrt writes no CSV: name a .jsonl or a .parquet file")
			case flags.format == "parquet" && path == "-" && isTerminal(a.stdout):
				return usagef("Parquet is not text: name a file, or redirect stdout")
			case flags.all && a.tenant != "":
				return usagef("give --all or --tenant, not both")
			case flags.all && a.user != "":
				return usagef("give --all or --user, not both")
			}
			return a.export(cmd.Context(), path, flags)
		},
	}
	cmd.Flags().Var(nonEmpty(&flags.format), "format", "write the format `F`: jsonl, parquet or markdown (default: by the file's name, or jsonl)")
	cmd.Flags().Var(nonEmpty(&flags.project), "project", "as Markdown, write the project `P` (default: this repository's)")
	cmd.Flags().BoolVar(&flags.all, "all", false, "export every tenant")
	cmd.Flags().BoolVar(&flags.receipts, "receipts", false, "export only the record of erasures, and with --all of revoked tokens, for 'memrt restore --receipts'")
	return cmd
}

func (a *app) export(ctx context.Context, path string, flags exportFlags) error {
	memory, err := a.existingMemory(ctx)
	if err != nil {
		return err
	}
	tenants := []string{a.tenant}
	// A token of one tenant cannot list the others, and need not hear of them.
	switch all, err := memory.Tenants(ctx); {
	case flags.all && err != nil:
		return err
	case flags.all:
		tenants = all.Tenants
	case a.tenant != "" && err == nil && !slices.Contains(all.Tenants, a.tenant):
		return fmt.Errorf("the tenant %q has no events: check --tenant", a.tenant)
	case a.tenant == "" && a.user == "" && (len(all.Tenants) > 1 || len(all.Tenants) == 1 && all.Tenants[0] != event.DefaultTenant):
		a.warn("this exports only the default tenant, and the store has others: --all takes them too")
	}
	var parts []iter.Seq2[event.Event, error]
	for _, tenant := range tenants {
		parts = append(parts, runtime.Exported(ctx, memory.Export, runtime.ExportRequest{Tenant: tenant, ReceiptsOnly: flags.receipts}))
	}
	if flags.all && flags.receipts {
		parts = append(parts, runtime.Exported(ctx, memory.ExportSetup, runtime.ExportRequest{ReceiptsOnly: true}))
	}
	copied := runtime.Copied{Tenants: len(tenants)}
	events := exportfile.Join(parts, &copied.Events)
	err = a.writeFile(path, func(w io.Writer) error {
		if flags.format == "parquet" {
			return columnar.Write(w, events)
		}
		return exportfile.Write(newPrinter(w, false).json, events)
	})
	if err != nil {
		return err
	}
	return a.printBeside(path, copied, func(p *printer) { p.linef("Exported %s.", describeCopied(copied)) })
}
