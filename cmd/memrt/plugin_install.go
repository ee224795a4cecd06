package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newPluginInstall(a *app) *cobra.Command {
	var request runtime.InstallRequest
	cmd := &cobra.Command{
		Use:   "install FILE",
		Short: "Install or upgrade a plugin",
		Long: `Install a plugin, and return once it has folded the whole log.

An upgrade backfills beside the old version, which answers until the new one has
caught up. A plugin that contradicts a schema or the log's events is refused.`,
		Example: `  memrt plugin install tickets.wasm --for acme --for globex
  memrt plugin install --builtin bm25`,
		Args: func(cmd *cobra.Command, args []string) error {
			if request.Builtin != "" {
				return arguments(0, 0)(cmd, args)
			}
			return arguments(1, 1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 1 {
				if request.Module, err = a.readModule(cmd.Context(), args[0]); err != nil {
					return err
				}
			}
			return offerForce(install(cmd.Context(), a, owner.Memory.Install, request, "Installed"))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&request.Force, "force", false, "install it in spite of a broken contract")
	flags.Var(each(&request.Tenants), "for", "serve only this `TENANT`; repeatable (default: all, or those of the old version)")
	flags.BoolVar(&request.AllTenants, "for-all", false, "serve every tenant, although the old version served only some")
	flags.Var(nonEmpty(&request.Builtin), "builtin", "put back the built-in plugin of this `NAME`, in place of a FILE")
	cmd.MarkFlagsMutuallyExclusive("for", "for-all")
	return cmd
}

// offerForce names the flag that overrides a broken contract.
func offerForce(err error) error {
	if errors.Is(err, runtime.ErrContract) && !strings.Contains(err.Error(), "--force") {
		return fmt.Errorf("%w\nNothing was changed. To go ahead anyway, add --force", err)
	}
	return err
}

// install calls a method that makes a plugin fold the log, and says how that went.
func install[Request any](ctx context.Context, a *app, m method[Request, runtime.Installed], request Request, verb string) error {
	installed, err := call(ctx, a, m, request)
	if err != nil {
		return err
	}
	return a.printInstalled(verb, installed)
}

func (a *app) printInstalled(verb string, installed runtime.Installed) error {
	a.warn(installed.Warnings...)
	if installed.DeadLetters > 0 {
		a.warn(fmt.Sprintf("%s could not fold %s: see 'memrt plugin dead-letters %[1]s'", installed.Name, count(installed.DeadLetters, "event")))
	}
	return a.print(installed, func(p *printer) {
		if installed.Unchanged {
			p.linef("%s %s is installed already.", bold(installed.Name), installed.Version)
			return
		}
		p.linef("%s %s %s, which folded %s.", verb, bold(installed.Name), installed.Version, count(installed.Folded, "event"))
		if len(installed.Displaced) > 0 {
			p.linef("It takes over the role of %s from %s.", roleWords(installed.Roles), strings.Join(installed.Displaced, ", "))
		}
		if len(installed.Texts) > 0 {
			p.linef("It gives recall text for %s.", strings.Join(installed.Texts, ", "))
		}
	})
}
