package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/access"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func init() { register("", newImport) }

func newImport(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Store an export, as it was",
		Long: `Store what 'memrt export' wrote, with its ids, offsets, times and derived events,
in tenants that hold nothing else. The whole file is checked before any of it is
stored, and an import that was cut short can be repeated.`,
		Example: `  memrt import memory.jsonl --tenant copy`,
		GroupID: groupOperate,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := a.open(args[0])
			if err != nil {
				return err
			}
			defer in.Close()
			file, err := rereadable(cmd.Context(), in)
			if err != nil {
				return err
			}
			defer file.Close()
			total, err := a.importOwn(cmd.Context(), file)
			if err != nil {
				return fmt.Errorf("%s: %w", in.name, err)
			}
			return a.print(total, func(p *printer) {
				p.linef("Imported %s; %d were there already.", count(total.Appended, "event"), total.Duplicates)
			})
		},
	}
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

func (a *app) importOwn(ctx context.Context, file *os.File) (total runtime.Appended, err error) {
	if err := a.checkExport(ctx, file); err != nil {
		return total, fmt.Errorf("%w; nothing was imported", err)
	}
	for request, err := range runtime.ImportBatches(a.inTenant(exportedEvents(fromStart(file)))) {
		var stored runtime.Appended
		if err == nil {
			stored, err = call(ctx, a, access.Memory.Import, request)
		}
		if err != nil {
			return total, fmt.Errorf("%w; %s had been imported, and repeating the command goes on from there", err, count(total.Appended, "event"))
		}
		total.Appended, total.Duplicates = total.Appended+stored.Appended, total.Duplicates+stored.Duplicates
		total.LastOffset = max(total.LastOffset, stored.LastOffset)
	}
	return total, nil
}

// inTenant moves events to the tenant that the user named, if any.
func (a *app) inTenant(events iter.Seq2[event.Event, error]) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for e, err := range events {
			if e.TenantID = cmp.Or(a.tenant, e.TenantID, event.DefaultTenant); !yield(e, err) {
				return
			}
		}
	}
}

// checkExport reads a whole export, and asks whether each tenant can take its part.
func (a *app) checkExport(ctx context.Context, file *os.File) error {
	var firsts []event.Event
	heads := map[string]uint64{}
	for e, err := range exportedEvents(fromStart(file)) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if heads[e.TenantID] == 0 {
			firsts = append(firsts, e)
		} else if e.Offset <= heads[e.TenantID] {
			return fmt.Errorf("the event %.80q has offset %d, after one with %d: an export's order must be kept", e.ID, e.Offset, heads[e.TenantID])
		}
		heads[e.TenantID] = e.Offset
	}
	switch {
	case len(firsts) == 0:
		return errors.New("it has no events")
	case len(firsts) > 1 && a.tenant != "":
		return fmt.Errorf("it has %d tenants, which --tenant cannot make one", len(firsts))
	}
	for _, e := range firsts {
		request := runtime.ImportRequest{Tenant: cmp.Or(a.tenant, e.TenantID), Events: []event.Event{e}, DryRun: true}
		if _, err := call(ctx, a, access.Memory.Import, request); err != nil {
			return err
		}
	}
	return nil
}
