// Command memrt is the command line of memrt: memory for AI agents, kept as an
// event log with sandboxed projections.
//
// root.go lists the commands. Each has a file, and does no more than read flags, call
// the runtime or a package under internal, and print. It imports those, memrt's public
// packages and internal/usertext.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/hookclient"
)

func main() {
	if hook.Pending != nil {
		hookclient.Finish(hook.Pending, os.Stdout)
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

const (
	exitOK        = 0
	exitFailure   = 1
	exitWrongCall = 2
)

// errReported fails a command whose output has already said why.
var errReported = errors.New("failure already reported")

// failIf gives the verdict of a command whose output has said why.
func failIf(failed bool) error {
	if failed {
		return errReported
	}
	return nil
}

// usageError is a wrong call, which exits 2.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// run executes one command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := &output{writer: stdout, failed: cancel}
	a := &app{
		stdin: stdin, stdout: results, stderr: stderr,
		out: newPrinter(results, isTerminal(stdout)), notes: newPrinter(stderr, isTerminal(stderr)),
	}
	root := newRoot(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = usageError{err}
	}
	if results.err != nil && (err == nil || errors.Is(err, context.Canceled) || errors.Is(err, results.err)) {
		err = fmt.Errorf("cannot write the results: %w", results.err)
		if errors.Is(err, syscall.EPIPE) {
			err = nil
		}
	}
	return max(a.report(cmd, err), a.report(cmd, a.disconnect()))
}

// report tells the user of err, and returns the exit status that goes with it.
func (a *app) report(cmd *cobra.Command, err error) int {
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
	case errors.Is(err, context.Canceled):
		a.notes.linef("memrt: interrupted")
	default:
		a.notes.labelled(bad("memrt:"), inFlags(cmd.Flags(), err.Error()))
	}
	if !errors.As(err, new(usageError)) {
		return exitFailure
	}
	a.notes.linef("See '%s --help'.", cmd.CommandPath())
	return exitWrongCall
}

// output ends the command at the first result that cannot be written, so that
// commands need not check each line.
type output struct {
	writer io.Writer
	failed func()
	err    error
}

func (o *output) Write(data []byte) (n int, err error) {
	if o.err == nil {
		n, o.err = o.writer.Write(data)
		if o.err != nil {
			o.failed()
		}
	}
	return n, o.err
}
