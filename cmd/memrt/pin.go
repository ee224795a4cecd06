package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newPin(a *app) *cobra.Command {
	return command("pin ID", "Put a memory at the start of every session", func(ctx context.Context, args []string) error {
		return show(ctx, a, owner.Memory.Pin, runtime.PinRequest{Tenant: a.tenant, ID: args[0]}, func(p *printer, m runtime.ListedMemory) {
			if m.Project == "" {
				p.linef("Pinned %s, in every project.", accent(m.ID))
			} else {
				p.linef("Pinned %s%s", accent(m.ID), inProject(m.Project))
			}
		})
	})
}

func newUnpin(a *app) *cobra.Command {
	return command("unpin ID", "Take a memory's pin away", func(ctx context.Context, args []string) error {
		return show(ctx, a, owner.Memory.Unpin, runtime.PinRequest{Tenant: a.tenant, ID: args[0]}, func(p *printer, m runtime.ListedMemory) {
			p.linef("%s is not pinned now, and is still remembered.", accent(m.ID))
		})
	})
}
