package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newLimits(a *app) *cobra.Command {
	return withChildren(&cobra.Command{Use: "limits", Short: "Bound a tenant's rate, and its plugins' memory and disk"},
		newLimitsSet(a),
		command("show", "Show a tenant's limits", func(ctx context.Context, _ []string) error {
			return show(ctx, a, owner.Memory.Limits, a.tenant, printLimits)
		}),
		command("clear", "Lift all of a tenant's limits", func(ctx context.Context, _ []string) error {
			return show(ctx, a, owner.Memory.SetLimits, runtime.TenantLimits{Tenant: a.tenant}, printLimits)
		}),
	)
}

func newLimitsSet(a *app) *cobra.Command {
	var given runtime.Limits
	cmd := &cobra.Command{
		Use:     "set",
		Short:   "Change some of a tenant's limits",
		Example: "  memrt limits set --tenant acme --rate 50 --burst 200 --plugin-memory 256MiB",
		RunE: func(cmd *cobra.Command, _ []string) error {
			changed := cmd.Flags().Changed
			if !changed("rate") && !changed("burst") && !changed("plugin-memory") && !changed("table-disk") {
				return usagef("give --rate, --burst, --plugin-memory or --table-disk")
			}
			limits, err := call(cmd.Context(), a, owner.Memory.Limits, a.tenant)
			if err != nil {
				return err
			}
			if changed("rate") {
				limits.RequestsPerSecond = given.RequestsPerSecond
			}
			if changed("burst") || limits.RequestsPerSecond == 0 {
				limits.Burst = given.Burst
			}
			if changed("plugin-memory") {
				limits.PluginMemoryBytes = given.PluginMemoryBytes
			}
			if changed("table-disk") {
				limits.TableBytes = given.TableBytes
			}
			return show(cmd.Context(), a, owner.Memory.SetLimits, limits, printLimits)
		},
	}
	flags := cmd.Flags()
	flags.Float64Var(&given.RequestsPerSecond, "rate", 0, "let the tenant's tokens make `N` requests a second in all; 0 lifts the limit")
	flags.Var(atLeast(1, &given.Burst), "burst", "let `N` requests come at once (default: one second's worth)")
	flags.Var(size(&given.PluginMemoryBytes), "plugin-memory", "halt a projection of this tenant that outgrows this `SIZE`")
	flags.Var(size(&given.TableBytes), "table-disk", "halt a projection once this tenant's tables outgrow this `SIZE` (default 64GiB)")
	return cmd
}

func printLimits(p *printer, limits runtime.TenantLimits) {
	rate, memory := "no limit", "the store's limit"
	if limits.RequestsPerSecond > 0 {
		rate = fmt.Sprintf("%v a second, for its tokens together", limits.RequestsPerSecond)
	}
	if limits.Burst > 0 {
		rate += fmt.Sprintf(", and %d at once", limits.Burst)
	}
	if limits.PluginMemoryBytes > 0 {
		memory = byteSize(limits.PluginMemoryBytes)
	}
	disk := "the default"
	if limits.TableBytes > 0 {
		disk = byteSize(limits.TableBytes)
	}
	p.table(nil, [][]any{{dim("Tenant"), limits.Tenant}, {dim("Requests"), rate}, {dim("Plugin memory"), memory}, {dim("Table disk"), disk}})
}
