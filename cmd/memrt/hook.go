package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/hookclient"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// newHook is there for help and completion. Package hook runs a real call before main.
func newHook() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Capture an event of a coding agent from stdin, and answer with context",
		Long: `Read one hook event as JSON on stdin, and keep it as an observation. At the start
of a session and on a prompt, print the memories that bear on it. The exit status is
always 0, and 'memrt status' shows what has gone wrong. 'memrt connect' sets this up.

The event shows whether it is from Claude Code, Codex, Cursor or Gemini CLI. Since not
every event does, 'memrt connect' adds --host NAME for all but Claude Code.`,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}

func newHookDaemon(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    hook.DaemonCommand,
		Short:  "Drain the spool until no hook has run for a while; a hook starts this",
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			hook.KeepStartLock()
			err := a.drainUntilIdle(cmd.Context())
			if err != nil && cmd.Context().Err() == nil {
				a.hookTarget().DaemonFailed(err)
			}
			return err
		},
	}
}

func (a *app) drainUntilIdle(ctx context.Context) error {
	const defaultIdle = "15m"
	idle, err := time.ParseDuration(cmp.Or(os.Getenv("MEMRT_AUTOSTART_IDLE"), defaultIdle))
	if err != nil || idle <= 0 {
		return fmt.Errorf("MEMRT_AUTOSTART_IDLE must be a duration such as %s", defaultIdle)
	}
	fmt.Fprintf(a.stderr, "process %d\n", os.Getpid())
	if a.server != "" {
		hookclient.Resend(ctx, a.hookTarget(), idle)
		return nil
	}
	config, err := a.ownerConfig(runtime.Options{Logger: hookclient.DaemonLogger(a.stderr)})
	if err != nil {
		return err
	}
	return owner.StandBy(ctx, config.Store, idle)
}

// hookTarget is where a hook with this command's flags and environment would write.
func (a *app) hookTarget() hook.Target {
	return hook.Target{Data: a.data, Server: a.server, Token: a.token, CAFile: a.caFile, Tenant: a.tenant}
}

// catchUpWithHooks sends what hooks have left for a command's server, so that the
// command sees it.
func (a *app) catchUpWithHooks(cmd *cobra.Command) {
	reports := cmd.Annotations[reportsHooks] != ""
	reads := cmd.GroupID == groupMemory && cmd.Annotations[ownStore] == "" || cmd.Annotations[needsHooks] != ""
	if a.server == "" || !reads && !reports {
		return
	}
	target := a.hookTarget()
	if err := hookclient.SendBacklog(cmd.Context(), target); err != nil {
		a.warn("what hooks have captured is still waiting for the server: " + err.Error())
	}
	if stranded := strandedTrouble(target); stranded != "" {
		a.warn(stranded)
	}
	if reports {
		// The server cannot know of these.
		for _, trouble := range hookTroubles(target.Spool().Status()) {
			a.warn("hooks on this machine: " + trouble)
		}
	}
}
