// Package hookclient is the part of the hook that talks to a store or a server: it
// fetches context, and sends on what waits in the spool. Package hook does the rest,
// before the libraries that this one needs have started.
//
// It imports hook, the spool, internal/shell and the runtime's public packages.
package hookclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/internal/shell"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/owner"
)

const (
	// patience is how long an owner or a server has to show that it is there.
	patience = 500 * time.Millisecond
	// promptWait and startWait bound the wait for projections and the model.
	promptWait, startWait = time.Second, 3 * time.Second
	// slack is the time for the rest, such as opening and closing a store.
	slack = 4 * time.Second
)

// Finish does the part of a hook that needs a store, a server or the shell's parser.
func Finish(call *hook.Call, stdout io.Writer) {
	wait := cmp.Or(call.Wait, startWait)
	if call.Observation.Kind == capture.Prompt {
		wait = cmp.Or(call.Wait, promptWait)
	}
	defer call.Guard("context", wait+slack)()

	if call.InDoubt {
		if shell.RunsMemrt(call.Observation.CommandLine()) {
			return
		}
		call.Keep()
	}
	if call.IsDone() {
		return
	}
	memory, err := Reach(context.Background(), call.Target, cmp.Or(call.Wait, patience))
	if err == nil {
		defer memory.Close() // Its checkpoints are a cache, and nobody is there to tell.
		if call.Server != "" {
			err = sendObservation(call, memory)
		}
	}
	if err != nil && call.Server != "" {
		call.Report(hook.FaultServer, cause(err))
	}
	if err == nil && call.WantsContext() {
		err = deliver(call, memory, wait, stdout)
	}
	if err != nil && memory == nil && call.IsKafkaCache() {
		call.Report(hook.FaultContext, "the daemon of the Kafka log did not answer")
	} else if err != nil && call.WantsContext() {
		call.Report(hook.FaultContext, cause(err))
	}
	if waiting, _ := call.Spool().Waiting(); call.Server == "" || waiting > 0 {
		call.Autostart()
	}
}

// Reach opens the store itself if no process has, with no model: one would take
// longer to load than a hook may last.
func Reach(ctx context.Context, target hook.Target, timeout time.Duration) (owner.Memory, error) {
	if target.Server == "" {
		if _, err := os.Stat(filepath.Join(target.Data, "log")); err != nil && target.IsKafkaCache() {
			return nil, errors.New("the log is set to be in Kafka, and memrt serve has not run on " + target.Data)
		}
		return owner.ConnectSoon(ctx, owner.Config{Store: runtime.Options{Dir: target.Data, Lazy: true}}, timeout)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return owner.Connect(ctx, owner.Config{Server: target.Server, Token: target.Token, CAFile: target.CAFile})
}

func sendObservation(call *hook.Call, server owner.Memory) error {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(call.Wait, patience))
	defer cancel()
	if err := forward(ctx, call.Target, server); err != nil || call.Spooled {
		return err
	}
	_, err := server.Capture(ctx, runtime.CaptureRequest{Tenant: call.Tenant, Observations: []capture.Observation{call.Observation}})
	return err
}

func deliver(call *hook.Call, memory owner.Memory, wait time.Duration, stdout io.Writer) error {
	o := &call.Observation
	request := runtime.DeliverRequest{Tenant: call.Tenant, Project: o.Project, Session: o.Session, TimeZone: days.Local(), Wait: wait}
	if o.Kind == capture.Prompt {
		if o.Text == "" {
			return nil
		}
		request.Prompt, request.PromptID = o.Text, o.ID
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait+patience)
	defer cancel()
	delivery, err := memory.Deliver(ctx, request)
	switch {
	case err != nil:
		return err
	case delivery.Text != "":
		return call.Answer(stdout, delivery.Text)
	case delivery.Status == runtime.Unavailable:
		return runtime.ErrUnavailable
	}
	return nil
}

// cause names a failure in words that cannot hold a path or content.
func cause(err error) string {
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, runtime.ErrOwned):
		return "no answer in time"
	case errors.Is(err, runtime.ErrForbidden):
		return "forbidden"
	case errors.Is(err, runtime.ErrDamaged):
		return "the store is damaged"
	case errors.Is(err, runtime.ErrInvalid):
		return "refused as invalid"
	case errors.Is(err, runtime.ErrUnavailable):
		return "unavailable"
	}
	return cmp.Or(hook.Cause(err), "run memrt doctor")
}
