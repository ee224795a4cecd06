package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

const (
	defaultIdle = "15m"
	// longestResend bounds the pause between attempts on a server.
	longestResend = 10 * time.Second
	// catchUpTimeout bounds what a command spends on sending the hooks' backlog.
	catchUpTimeout = 10 * time.Second
)

func init() { register("", newHookDaemon) }

func newHookDaemon(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    hook.DaemonCommand,
		Short:  "Drain the spool until no hook has run for a while; a hook starts this",
		Hidden: true,
		Args:   arguments(0, 0),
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
	idle, err := time.ParseDuration(cmp.Or(os.Getenv("MEMRT_AUTOSTART_IDLE"), defaultIdle))
	if err != nil || idle <= 0 {
		return fmt.Errorf("MEMRT_AUTOSTART_IDLE must be a duration such as %s", defaultIdle)
	}
	logger := slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: withoutContent}))
	fmt.Fprintf(a.stderr, "process %d\n", os.Getpid())
	if a.server != "" {
		resend(ctx, a.hookTarget(), idle)
		return nil
	}
	options := runtime.Options{Dir: a.data, Logger: logger}
	if err := a.asOwner(&options); err != nil {
		return err
	}
	return owner.StandBy(ctx, options, idle)
}

// withoutContent keeps events out of the daemon's file, which no erasure reaches.
// A provider's or a plugin's error may quote one, so only names and numbers pass.
func withoutContent(_ []string, attr slog.Attr) slog.Attr {
	if err, ok := attr.Value.Any().(error); ok {
		return slog.String(attr.Key, cmp.Or(hook.Cause(err), "withheld: see 'memrt status', or run 'memrt serve'"))
	}
	switch attr.Key {
	case slog.TimeKey, slog.LevelKey, slog.MessageKey, "tenant", "plugin", "provider", "route", "tool", "file", "offset", "kind", "stack":
		return attr
	}
	return slog.Attr{}
}

// hookTarget is where a hook with this command's flags and environment would write.
func (a *app) hookTarget() hook.Target {
	return hook.Target{Data: a.data, Server: a.server, Token: a.token, CAFile: a.caFile, Tenant: a.tenant}
}

// resend tries a server until the spool is empty, or no hook has run for the idle time.
func resend(ctx context.Context, target hook.Target, idle time.Duration) {
	for pause := 100 * time.Millisecond; sendBacklog(ctx, target) != nil; pause = min(2*pause, longestResend) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if time.Since(target.Spool().Touched()) > idle {
			return
		}
	}
}

// sendBacklog returns nil once nothing waits for the target's server.
func sendBacklog(ctx context.Context, target hook.Target) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	for {
		if waiting, err := target.Spool().Waiting(); waiting == 0 {
			return err
		}
		server, err := reach(ctx, target, catchUpTimeout)
		if err != nil {
			return err
		}
		if err := errors.Join(forward(ctx, target, server), server.Close()); err != nil {
			return err
		}
	}
}

func forward(ctx context.Context, target hook.Target, server owner.Memory) error {
	return target.Spool().Drain(spool.Receiver{
		Admit: func(tenant string, observations []capture.Observation) error {
			_, err := server.Capture(ctx, runtime.CaptureRequest{Tenant: tenant, Observations: observations})
			return err
		},
		Refused: func(err error) bool {
			// A token that is refused outright may yet be mended, unlike one observation's project.
			return errors.As(err, new(*event.Error)) ||
				errors.Is(err, runtime.ErrInvalid) || errors.Is(err, runtime.ErrTooLarge) || errors.Is(err, runtime.ErrConflict)
		},
	})
}

// catchUpWithHooks sends what hooks have left for a command's server, so that the
// command sees it.
func (a *app) catchUpWithHooks(cmd *cobra.Command) {
	reports := cmd.CommandPath() == "memrt status"
	reads := cmd.GroupID == groupMemory && cmd.Name() != "demo" || cmd.Annotations[needsHooks] != ""
	if a.server == "" || !reads && !reports {
		return
	}
	target := a.hookTarget()
	if err := sendBacklog(cmd.Context(), target); err != nil {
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
