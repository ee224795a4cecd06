package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/importer"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func newRestore(a *app) *cobra.Command {
	var receiptsPath string
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a store from a backup",
		Long: `Restore a backup into a data directory that holds no events. The backup and the
result are both checked before anything takes effect.`,
		Example: `  memrt restore monday.backup --data /var/lib/memrt
  memrt restore monday.backup --data /var/lib/memrt --receipts receipts.jsonl`,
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
			backup, err := importer.Backup(in)
			if err == nil {
				copied, err = runtime.Restore(cmd.Context(), a.data, backup, receipts)
			}
			if err != nil {
				return fmt.Errorf("nothing was restored from %s: %w", in.name, a.explainOwned(err))
			}
			a.warnOfTokens(cmd.Context())
			return a.print(copied, func(p *printer) {
				p.linef("Restored and verified %s in %s.", describeCopied(copied), a.data)
				if tenants := tenantsOf(receipts); len(tenants) > 0 {
					p.linef("Applied the receipts of the tenants %q.", tenants)
				}
			})
		},
	}
	cmd.Flags().Var(nonEmpty(&receiptsPath), "receipts", "also carry out the erasures and revocations in `FILE`, a later 'memrt export --all --receipts'")
	return cmd
}

func tenantsOf(events []event.Event) []string {
	tenants := map[string]bool{}
	for _, e := range events {
		if !runtime.IsRevocation(&e) {
			tenant, _ := runtime.SplitTenant(cmp.Or(e.TenantID, event.DefaultTenant))
			tenants[tenant] = true
		}
	}
	return slices.Sorted(maps.Keys(tenants))
}

// warnOfTokens names the revocations that a restore cannot know of.
func (a *app) warnOfTokens(ctx context.Context) {
	tokens, err := call(ctx, a, owner.Memory.Tokens, "")
	tokens = slices.DeleteFunc(tokens, func(t runtime.Token) bool { return !t.Live(time.Now()) })
	if err != nil {
		a.warn("the restored tokens cannot be listed: " + err.Error())
	} else if len(tokens) > 0 {
		a.warn(fmt.Sprintf("the store has %s. A revocation that was made on another machine since the backup, and is in no --receipts, is not known here: check 'memrt token list'",
			count(len(tokens), "live token")))
	}
}

func (a *app) readReceipts(path string) ([]event.Event, error) {
	if path == "" {
		return nil, nil
	}
	in, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	receipts, err := importer.Receipts(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.name, err)
	}
	if len(receipts) == 0 {
		a.warn(in.name + " has no receipts, so nothing will be erased")
	}
	return receipts, nil
}
