package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/cmd/memrt/internal/importer"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/runtime"
)

var importFormats = []string{
	string(foreign.Memrt), string(foreign.Markdown), string(foreign.ClaudeCode), string(foreign.Codex),
	string(foreign.ChatGPT), string(foreign.AllSource), string(foreign.MCPMemory), string(foreign.Mem0),
}

func newImport(a *app) *cobra.Command {
	var formatName string
	job := new(importer.Job)
	cmd := &cobra.Command{
		Use:   "import PATH",
		Short: "Store Markdown, an agent's history, or an export of memrt's or another system's",
		Long: `Add what you already have to a store, with its dates and without its secrets.
Repeating an import stores nothing twice, and brings back nothing that was forgotten.

  markdown      A CLAUDE.md, an AGENTS.md or a folder, by section. A changed file
                replaces its old sections. Also what 'memrt export' wrote as Markdown
  claude-code   Transcripts, as hooks would have captured them
  codex         The same for Codex
  chatgpt       ChatGPT's export: the zip, its folder, or conversations.json
  allsource     An AllSource export
  mcp-memory    The MCP memory server's file
  mem0          What mem0's get_all returns, as JSON. Each memory goes to its user
  memrt         The JSON Lines of 'memrt export', with their ids, offsets and derived
                events, into tenants that hold nothing else`,
		Example: `  memrt import CLAUDE.md
  memrt import ~/.claude/projects --format claude-code
  memrt import ~/.codex/sessions --format codex --dry-run
  memrt import --format mcp-memory memory.jsonl
  memrt import memory.jsonl --tenant copy`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if formatName == "" && isMarkdownName(args[0]) {
				formatName = string(foreign.Markdown)
			}
			job.Format = cmp.Or(foreign.Format(formatName), foreign.Memrt)
			switch {
			case !slices.Contains(importFormats, string(job.Format)):
				return usagef("--format is one of %s, not %q", strings.Join(importFormats, ", "), formatName)
			case job.Project != "" && !importer.IsJob(job.Format):
				return usagef("--project goes with the formats markdown, claude-code, codex and chatgpt")
			case job.Global && job.Format != foreign.Markdown && job.Format != foreign.ChatGPT:
				return usagef("--global goes with the formats markdown and chatgpt")
			}
			total, err := a.importPath(cmd.Context(), args[0], job)
			a.warn(total.Warnings...)
			if err != nil {
				return err
			}
			err = a.print(total, func(p *printer) { printImported(p, job, total) })
			if total.Unreadable > 0 {
				return errors.Join(err, fmt.Errorf("%s could not be read, as the warnings say, and the rest was; a repeat adds what has been mended",
					count(total.Unreadable, unitsOf(job.Format).unreadable)))
			}
			return err
		},
	}
	cmd.Flags().Var(nonEmpty(&formatName), "format", "read the format `F` (default: markdown for a .md file, or memrt)")
	cmd.Flags().Var(nonEmpty(&job.Project), "project", "put it in the project `P` (default: that of the file, or of each session)")
	cmd.Flags().BoolVar(&job.Global, "global", false, "put Markdown in no project, so that all are shown it")
	cmd.MarkFlagsMutuallyExclusive("project", "global")
	cmd.Flags().BoolVar(&job.DryRun, "dry-run", false, "check the files against the store, and store nothing")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(importFormats, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return cmd
}

func isMarkdownName(path string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdc", ".cursorrules"}, strings.ToLower(filepath.Ext(path)))
}

// importUnits name what the counts of an import are of.
type importUnits struct{ stored, excluded, unreadable string }

func unitsOf(format foreign.Format) importUnits {
	switch format {
	case foreign.Markdown:
		return importUnits{"note", "file", "file"}
	case foreign.ClaudeCode, foreign.Codex:
		return importUnits{"step", "step", "line"}
	case foreign.ChatGPT:
		return importUnits{"message", "message", "part"}
	case foreign.Mem0:
		return importUnits{stored: "memory"}
	default:
		return importUnits{stored: "event"}
	}
}

func printImported(p *printer, job *importer.Job, total importer.Total) {
	units, imported, removed := unitsOf(job.Format), "Imported", "Removed"
	if job.DryRun {
		imported, removed = "Would import", "Would remove"
	}
	known, where := "", "."
	if total.Duplicates > 0 {
		known = fmt.Sprintf(" (%d already stored, or forgotten)", total.Duplicates)
	}
	switch {
	case total.Users > 0:
		where = ", for " + count(total.Users, "user") + "."
	case len(total.Projects) > 1:
		where = ", in " + count(len(total.Projects), "project") + "."
	case slices.Contains(total.Projects, ""):
		where = ", for every project."
	case len(total.Projects) == 1:
		where = inProject(total.Projects[0])
	}
	p.linef("%s %s%s%s", imported, count(total.Appended, units.stored), known, where)
	printHistoryPlaces(p, job, total)
	if total.Removed > 0 {
		p.linef("%s %s whose text has gone or moved.", removed, count(total.Removed, "note"))
	}
	if total.CapturedSessions > 0 {
		p.linef("Skipped %s that hooks have captured.", count(total.CapturedSessions, "session"))
	}
	if total.ForgottenSessions > 0 {
		p.linef("Skipped %s.", count(total.ForgottenSessions, "forgotten session"))
	}
	if total.Excluded > 0 {
		p.linef("Skipped %s that capture excludes.", count(total.Excluded, units.excluded))
	}
	// Fewer than this are indexed within a recall's usual wait.
	const many = 50_000
	if total.Appended >= many && !job.DryRun {
		p.linef("%s", dim("Answers are partial until a daemon, or 'memrt sync', has indexed it. Keywords are ready long before the embedding."))
	}
}

func (a *app) importPath(ctx context.Context, path string, job *importer.Job) (total importer.Total, _ error) {
	job.Tenant, job.Target = a.tenant, a.hookTarget()
	if a.projectDir != "" && !job.DryRun {
		job.Project = job.Target.KeepProject(repository.Holding(a.projectDir))
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
		if !importer.IsJob(job.Format) {
			return total, usagef("%s is a folder: give --format markdown, claude-code, codex or chatgpt", path)
		} else if err := job.AddFolder(path); err != nil {
			return total, err
		}
		return a.runImport(ctx, job)
	}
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
	if !importer.IsJob(job.Format) {
		return a.importWhole(ctx, file, in.name, job.Format, job.DryRun)
	}
	if path == "-" || in.stream {
		path = ""
	}
	if err := job.AddFile(file, in.name, path); err != nil {
		return total, err
	}
	return a.runImport(ctx, job)
}

func (a *app) runImport(ctx context.Context, job *importer.Job) (importer.Total, error) {
	memory, err := a.memory(ctx)
	if err != nil {
		return importer.Total{}, err
	}
	defer a.showProgress(ctx, func(context.Context) ([]runtime.Work, error) { return []runtime.Work{job.Progress()}, nil })()
	switch total, err := job.Run(ctx, memory); {
	case err == nil:
		return total, nil
	case total.Appended == 0 || job.DryRun:
		return total, fmt.Errorf("%w; nothing was imported", err)
	default:
		return total, stoppedAfter(err, count(total.Appended, unitsOf(job.Format).stored))
	}
}

// importWhole checks all of a file before it stores any of it.
func (a *app) importWhole(ctx context.Context, file *os.File, name string, format foreign.Format, dryRun bool) (total importer.Total, _ error) {
	read, err := interruptible(ctx, func() (importer.Import, error) { return importer.Read(ctx, file, format, a.tenant) })
	if err == nil {
		total, err = withMemory(ctx, a, read.Check)
	}
	if err != nil {
		return importer.Total{}, fmt.Errorf("%s: %w; nothing was imported", name, err)
	}
	if dryRun {
		return total, nil
	}
	if total, err = withMemory(ctx, a, read.Store); err != nil {
		return total, fmt.Errorf("%s: %w", name, stoppedAfter(err, count(total.Appended, unitsOf(format).stored)))
	}
	return total, nil
}

// stoppedAfter does not wrap its cause: an interrupted import must still say what it stored.
func stoppedAfter(cause error, stored string) error {
	return fmt.Errorf("%s; %s had been imported, and repeating the command goes on from there", cause.Error(), stored)
}
