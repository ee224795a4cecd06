package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/scaffold"
	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newPluginDev(a *app) *cobra.Command {
	var options contracts.Options
	cmd := &cobra.Command{
		Use:   "dev DIR",
		Short: "Rebuild, test and reinstall a plugin on every save",
		Long: `Build the plugin in DIR, run its contract tests and install it: now, and whenever
its source or an --events file changes. If any step fails, the installed version
stays as it is. Ctrl-C ends it.`,
		Example: "  memrt plugin dev tickets --events tickets/testdata/events.jsonl --data ./scratch",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, dir := cmd.Context(), args[0]
			a.warnOfOtherSDK(dir)
			return scaffold.Watch(ctx, dir, options.Events, func() {
				a.notes.linef("Building %s…", dir)
				var round devRound
				if err := round.run(ctx, a, dir, options); ctx.Err() == nil {
					round.report(a, err)
					a.notes.linef("%s", dim("Waiting for a change. Ctrl-C ends."))
				}
			})
		},
	}
	cmd.Flags().Var(each(&options.Events), "events", "test on the events in `FILE`; repeatable (default: memrt's own writers)")
	cmd.Flags().BoolVar(&options.Builtin, "builtin", false, "test on memrt's own writers as well as --events")
	return cmd
}

// devRound is what came of one save. Under --json, each is a line.
type devRound struct {
	Contract  *contracts.Report  `json:"contract,omitempty"`
	Installed *runtime.Installed `json:"installed,omitempty"`
	Error     string             `json:"error,omitempty"`
}

func (r *devRound) run(ctx context.Context, a *app, dir string, options contracts.Options) error {
	module, err := scaffold.Module(ctx, dir)
	if err != nil {
		return err
	}
	if r.Contract, err = contracts.Check(ctx, module, options); err != nil {
		return err
	}
	if !a.json {
		printContract(a.out, r.Contract, false)
	}
	if !r.Contract.OK {
		return errors.New("the contract is broken")
	}
	installed, err := call(ctx, a, owner.Memory.Install, runtime.InstallRequest{Module: module})
	if err == nil {
		r.Installed = &installed
	}
	// Between saves the store is free for other commands.
	err = errors.Join(err, a.disconnect())
	a.connected = nil
	return err
}

// report ignores a failed write, which ends the command by itself.
func (r *devRound) report(a *app, err error) {
	if err != nil {
		r.Error = err.Error()
	}
	switch {
	case a.json:
		_ = a.out.json(r)
	case r.Installed == nil:
		a.notes.labelled(bad("not installed:"), r.Error)
	default:
		_ = a.printInstalled("Installed", *r.Installed)
		if err != nil {
			a.warn(r.Error)
		}
	}
}
