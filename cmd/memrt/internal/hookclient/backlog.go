package hookclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

const (
	// longestResend bounds the pause between attempts on a server.
	longestResend = 10 * time.Second
	// catchUpTimeout bounds what a command spends on sending the hooks' backlog.
	catchUpTimeout = 10 * time.Second
)

// Resend tries a server until the spool is empty, or no hook has run for the idle time.
func Resend(ctx context.Context, target hook.Target, idle time.Duration) {
	for pause := 100 * time.Millisecond; SendBacklog(ctx, target) != nil; pause = min(2*pause, longestResend) {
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

// SendBacklog returns nil once nothing waits for the target's server.
func SendBacklog(ctx context.Context, target hook.Target) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	for {
		if waiting, err := target.Spool().Waiting(); waiting == 0 {
			return err
		}
		server, err := Reach(ctx, target, catchUpTimeout)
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

// ForgetUnsent removes what this machine's hooks still hold for a server that has
// forgotten: observations that it refused or never got, and projects' names.
func ForgetUnsent(target hook.Target, request *runtime.ForgetRequest) error {
	outbox := target.Spool()
	projects := slices.DeleteFunc(append(outbox.Projects(), target.Places().Projects()...), func(name string) bool { return !request.All && name != request.Project })
	err := errors.Join(outbox.RemoveProjects(projects), target.Places().Forget(projects), outbox.Remove(func(entry *spool.Entry) bool {
		if entry.Unreadable {
			return !entry.IsBeingWritten()
		}
		// A token has an outbox of its own, and decides the tenant that is not named.
		sameTenant := cmp.Or(entry.Tenant, event.DefaultTenant) == cmp.Or(request.Tenant, event.DefaultTenant) ||
			target.Token != "" && (entry.Tenant == "" || request.Tenant == "")
		o := &entry.Observation
		return sameTenant && (request.All || slices.Contains(request.IDs, o.ID) || request.EntityID == "session:"+o.Session ||
			request.SessionID != "" && request.SessionID == o.Session || request.Project != "" && request.Project == o.Project)
	}))
	if err != nil {
		return fmt.Errorf("the server has forgotten, but %s may still hold it, so forget again: %w", outbox.Dir(), err)
	}
	return nil
}
