package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/runtime"
)

func init() { register("", newImport) }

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
		GroupID: groupOperate,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if formatName != "" && !slices.Contains(formats, formatName) {
				return usagef("--format is memrt, allsource or mcp-memory, not %q", formatName)
			}
			total, err := a.importFile(cmd.Context(), args[0], cmp.Or(foreign.Format(formatName), foreign.Memrt), dryRun)
			if err != nil {
				return err
			}
			for _, warning := range total.Warnings {
				a.warn(warning)
			}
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

type imported struct {
	Appended   int      `json:"appended"`
	Duplicates int      `json:"duplicates"`
	LastOffset uint64   `json:"last_offset"`
	Warnings   []string `json:"warnings,omitempty"`
}

func (i *imported) add(batch runtime.Appended) {
	i.Appended, i.Duplicates, i.LastOffset = i.Appended+batch.Appended, i.Duplicates+batch.Duplicates, max(i.LastOffset, batch.LastOffset)
}

// cutShort does not wrap the cause, for an interrupted import must still say what it stored.
func (i *imported) cutShort(cause error) error {
	return fmt.Errorf("%s; %s had been imported, and repeating the command goes on from there", cause.Error(), count(i.Appended, "event"))
}

func nothingImported(err error) error { return fmt.Errorf("%w; nothing was imported", err) }

func tooManyTenants(n int) error {
	return fmt.Errorf("it has %d tenants, which --tenant cannot make one", n)
}

// checkFormat refuses a file that is plainly of another kind than the one wanted.
func checkFormat(start io.Reader, want foreign.Format) error {
	if found := foreign.Identify(start); found != want && found != foreign.Unknown {
		return fmt.Errorf("it looks like %s", found.Advice())
	}
	return nil
}

func (a *app) importFile(ctx context.Context, path string, format foreign.Format, dryRun bool) (total imported, err error) {
	in, err := a.open(path)
	if err != nil {
		return total, err
	}
	defer in.Close()
	file, err := rereadable(ctx, in)
	if err != nil {
		return total, err
	}
	defer file.Close()
	switch err = checkFormat(fromStart(file), format); {
	case err != nil:
		err = nothingImported(fmt.Errorf("this is not in the format %s: %w", format, err))
	case format == foreign.Memrt:
		total, err = a.importOwn(ctx, file, dryRun)
	default:
		total, err = a.importForeign(ctx, file, format, dryRun)
	}
	if err != nil {
		return total, fmt.Errorf("%s: %w", in.name, err)
	}
	return total, nil
}

// rereadable returns the input as a file, which for a pipe is a copy with no name.
func rereadable(ctx context.Context, in input) (*os.File, error) {
	if file, ok := in.ReadCloser.(*os.File); ok && !in.stream {
		return file, nil
	}
	file, err := os.CreateTemp("", "memrt-import-")
	if err != nil {
		return nil, err
	}
	removal := os.Remove(file.Name())
	_, err = interruptible(ctx, func() (int64, error) { return io.Copy(file, in) })
	return file, errors.Join(removal, err)
}

func fromStart(file *os.File) io.Reader { return io.NewSectionReader(file, 0, 1<<62) }
