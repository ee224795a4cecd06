// Command memrt is the command line of memrt: memory for AI agents, kept as an
// event log with sandboxed projections.
//
// Each command has a file, and does no more than read input, call the runtime
// and print. It imports memrt's public packages, the spool and its own internal ones.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
)

func main() {
	if hook.Pending != nil {
		finishHook(hook.Pending, os.Stdout)
		return
	}

	// With a handler, a write to a closed pipe fails in place of killing the
	// process, so the store is still closed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean end. A second one kills.
	context.AfterFunc(ctx, stop)

	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
