package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/internal/shell"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/owner"
)

const (
	// hookPatience is how long an owner or a server has to show that it is there.
	hookPatience = 500 * time.Millisecond
	// promptWait and startWait bound the wait for projections and the model.
	promptWait, startWait = time.Second, 3 * time.Second
	// hookSlack is the time for the rest, such as opening and closing a store.
	hookSlack = 4 * time.Second
)

func init() { register("", newHook) }

// newHook is there for help and completion. Package hook runs a real call before main.
func newHook(*app) *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Capture an event of Claude Code from stdin, and answer with context",
		Long: `Read one hook event as JSON on stdin, and keep it as an observation. At the start
of a session and on a prompt, print the memories that bear on it. The exit status is
always 0, and 'memrt status' shows what has gone wrong. 'memrt connect' sets this up.`,
		GroupID: groupOperate,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}

// finishHook does the part of a hook that needs a store, a server or the shell's parser.
func finishHook(call *hook.Call, stdout io.Writer) {
	wait := cmp.Or(call.Wait, startWait)
	if call.Observation.Kind == capture.Prompt {
		wait = cmp.Or(call.Wait, promptWait)
	}
	defer call.Guard("context", wait+hookSlack)()

	if call.InDoubt {
		if shell.RunsMemrt(call.Observation.CommandLine()) {
			return
		}
		call.Keep()
	}
	if call.IsDone() {
		return
	}
	memory, err := reach(context.Background(), call.Target, cmp.Or(call.Wait, hookPatience))
	if err == nil {
		defer memory.Close() // Its checkpoints are a cache, and nobody is there to tell.
		if call.Server != "" {
			err = sendObservation(call, memory)
		}
	}
	if err != nil && call.Server != "" {
		call.Report(hook.FaultServer, hookCause(err))
	}
	if err == nil && call.WantsContext() {
		err = deliver(call, memory, wait, stdout)
	}
	if err != nil && memory == nil && call.IsKafkaCache() {
		call.Report(hook.FaultContext, "the daemon of the Kafka log did not answer")
	} else if err != nil && call.WantsContext() {
		call.Report(hook.FaultContext, hookCause(err))
	}
	if waiting, _ := call.Spool().Waiting(); call.Server == "" || waiting > 0 {
		call.Autostart()
	}
}

// reach opens the store itself if no process has, with no model: one would take
// longer to load than a hook may last.
func reach(ctx context.Context, target hook.Target, patience time.Duration) (owner.Memory, error) {
	if target.Server == "" {
		if _, err := os.Stat(filepath.Join(target.Data, "log")); err != nil && target.IsKafkaCache() {
			return nil, errors.New("the log is set to be in Kafka, and memrt serve has not run on " + target.Data)
		}
		return owner.ConnectSoon(ctx, owner.Config{Store: runtime.Options{Dir: target.Data, Lazy: true}}, patience)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return owner.Connect(ctx, owner.Config{Server: target.Server, Token: target.Token, CAFile: target.CAFile})
}

func sendObservation(call *hook.Call, server owner.Memory) error {
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(call.Wait, hookPatience))
	defer cancel()
	if err := forward(ctx, call.Target, server); err != nil || call.Spooled {
		return err
	}
	_, err := server.Capture(ctx, runtime.CaptureRequest{Tenant: call.Tenant, Observations: []capture.Observation{call.Observation}})
	return err
}

func deliver(call *hook.Call, memory owner.Memory, wait time.Duration, stdout io.Writer) error {
	o := &call.Observation
	request := runtime.DeliverRequest{Tenant: call.Tenant, Project: o.Project, Session: o.Session, Wait: wait}
	if o.Kind == capture.Prompt {
		if request.Prompt, request.PromptID = o.Text, o.ID; o.Text == "" {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait+hookPatience)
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

// hookCause names a failure in words that cannot hold a path or content.
func hookCause(err error) string {
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, runtime.ErrOwned) {
		return "no answer in time"
	}
	for _, kind := range []struct {
		err   error
		words string
	}{
		{runtime.ErrForbidden, "forbidden"}, {runtime.ErrDamaged, "the store is damaged"},
		{runtime.ErrInvalid, "refused as invalid"}, {runtime.ErrUnavailable, "unavailable"},
	} {
		if errors.Is(err, kind.err) {
			return kind.words
		}
	}
	return cmp.Or(hook.Cause(err), "run memrt doctor")
}
