package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/access"
	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func init() { register("", newRestore) }

func newRestore(a *app) *cobra.Command {
	var receiptsPath string
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a store from a backup",
		Long: `Restore a backup into a data directory that holds no events. The backup and the
result are both checked before anything takes effect.`,
		Example: `  memrt restore monday.backup --data /var/lib/memrt
  memrt restore monday.backup --data /var/lib/memrt --receipts receipts.jsonl`,
		GroupID: groupOperate,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.needDirectory(cmd); err != nil {
				return err
			}
			if args[0] == "-" && receiptsPath == "-" {
				return usagef("the backup and the receipts cannot both come from stdin")
			}
			receipts, err := a.readReceipts(receiptsPath)
			if err != nil {
				return err
			}
			in, err := a.open(args[0])
			if err != nil {
				return err
			}
			defer in.Close()
			var copied runtime.Copied
			backup, err := ofFormat(in, foreign.Backup, "a backup")
			if err == nil {
				copied, err = runtime.Restore(cmd.Context(), a.data, backup, receipts)
			}
			if err != nil {
				return fmt.Errorf("nothing was restored from %s: %w", in.name, a.explainOwned(err))
			}
			a.warnOfTokens(cmd.Context())
			return a.print(copied, func(p *printer) {
				p.linef("Restored and verified %s in %s.", describeCopied(copied), a.data)
				if len(receipts) > 0 {
					p.linef("Applied the receipts of the tenants %q.", tenantsOf(receipts))
				}
			})
		},
	}
	cmd.Flags().Var(nonEmpty(&receiptsPath), "receipts", "also erase what a later 'memrt export --receipts', in `FILE`, says was forgotten")
	return cmd
}

func tenantsOf(events []event.Event) []string {
	tenants := map[string]bool{}
	for _, e := range events {
		tenants[cmp.Or(e.TenantID, event.DefaultTenant)] = true
	}
	return slices.Sorted(maps.Keys(tenants))
}

// ofFormat returns the whole of an input, unless its start shows another format.
func ofFormat(in io.Reader, want foreign.Format, wanted string) (io.Reader, error) {
	whole := bufio.NewReaderSize(in, 64<<10)
	start, err := whole.Peek(whole.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := checkFormat(bytes.NewReader(start), want); err != nil {
		return nil, fmt.Errorf("this is not %s: %w", wanted, err)
	}
	return whole, nil
}

// warnOfTokens says what a restore does to access, which no receipt carries.
func (a *app) warnOfTokens(ctx context.Context) {
	tokens, err := call(ctx, a, access.Memory.Tokens, "")
	tokens = slices.DeleteFunc(tokens, func(t runtime.Token) bool { return !t.Live(time.Now()) })
	if err != nil {
		a.warn("any token that was revoked since the backup is valid again, and they cannot be listed: " + err.Error())
	} else if len(tokens) > 0 {
		a.warn(fmt.Sprintf("the backup has %s. Any that was revoked since is valid again: check 'memrt token list' before you serve",
			count(len(tokens), "live token")))
	}
}

func (a *app) readReceipts(path string) (receipts []event.Event, err error) {
	if path == "" {
		return nil, nil
	}
	in, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	text, err := ofFormat(in, foreign.Memrt, "a file of receipts")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.name, err)
	}
	for e, err := range exportedEvents(text) {
		if err == nil && !runtime.IsReceipt(&e) {
			err = fmt.Errorf("it has an event of the type %.80q: make it with 'memrt export --all --receipts'", e.Type)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.name, err)
		}
		receipts = append(receipts, e)
	}
	if len(receipts) == 0 {
		a.warn(in.name + " has no receipts, so nothing will be erased")
	}
	return receipts, nil
}

// exportedEvents yields the events of an export of memrt's, checked.
func exportedEvents(r io.Reader) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for reader := event.NewReader(r); ; {
			e, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			} else if err == nil {
				if err = runtime.CheckExported(&e); err != nil {
					err = &event.LineError{Line: reader.Line(), Err: err}
				}
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}
