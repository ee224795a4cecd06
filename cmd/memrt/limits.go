package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func init() {
	register("", newLimits)
	register("limits", newLimitsShow, newLimitsSet, newLimitsClear)
}

func newLimits(*app) *cobra.Command {
	return &cobra.Command{Use: "limits", Short: "Bound a tenant's rate and its plugins' memory", GroupID: groupOperate}
}

func newLimitsShow(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "show",
		Short: "Show a tenant's limits",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.printLimits(call(cmd.Context(), a, owner.Memory.Limits, a.tenant))
		},
	}
}

func newLimitsSet(a *app) *cobra.Command {
	var given runtime.Limits
	cmd := &cobra.Command{
		Use:     "set",
		Short:   "Change some of a tenant's limits",
		Example: "  memrt limits set --tenant acme --rate 50 --burst 200 --plugin-memory 256MiB",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			changed := cmd.Flags().Changed
			if !changed("rate") && !changed("burst") && !changed("plugin-memory") {
				return usagef("give --rate, --burst or --plugin-memory")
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
			return a.printLimits(call(cmd.Context(), a, owner.Memory.SetLimits, limits))
		},
	}
	flags := cmd.Flags()
	flags.Float64Var(&given.RequestsPerSecond, "rate", 0, "let the tenant's tokens make `N` requests a second in all; 0 lifts the limit")
	flags.Var(atLeast(1, &given.Burst), "burst", "let `N` requests come at once (default: one second's worth)")
	flags.Var(size(&given.PluginMemoryBytes), "plugin-memory", "halt a projection of this tenant that outgrows this `SIZE`")
	return cmd
}

func newLimitsClear(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "clear",
		Short: "Lift all of a tenant's limits",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.printLimits(call(cmd.Context(), a, owner.Memory.SetLimits, runtime.TenantLimits{Tenant: a.tenant}))
		},
	}
}

func (a *app) printLimits(limits runtime.TenantLimits, err error) error {
	if err != nil {
		return err
	}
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
	return a.print(limits, func(p *printer) {
		p.table(nil, [][]any{{dim("Tenant"), limits.Tenant}, {dim("Requests"), rate}, {dim("Plugin memory"), memory}})
	})
}
