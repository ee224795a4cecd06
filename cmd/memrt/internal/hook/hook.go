// Package hook is "memrt hook": it turns an event of an agent's host into an
// observation in the spool, and whatever goes wrong into a fault there. Each host
// has an adapter, which reads its events and words its answers.
//
// A host runs it after every tool call, so it must not pay for the libraries of
// the rest of the binary. Go initialises packages in the order of their import
// paths, each as soon as its own imports are ready, and this one does its work in
// init and exits. An import that sorts late, such as net or path/filepath, would let
// every library before it start first. So it imports only runtime/capture, its spool,
// and small packages that need neither; TestHookStartsBeforeHeavyPackages holds it to that.
package hook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
)

// captureTimeout bounds the wait for stdin and the disk together.
const captureTimeout = 2 * time.Second

// Call is one run of the hook that has an observation to keep.
type Call struct {
	Target
	// Event is the host's name for what happened.
	Event       string
	Observation capture.Observation
	// Spooled is false if the spool would not take the observation.
	Spooled bool
	// InDoubt means that its command line names memrt, and may run it. That takes a
	// parser which init cannot wait for, so main decides whether to [Call.Keep] it.
	InDoubt bool

	host  *adapter
	place repository.Repository
	// beginsSession means that the session is to keep this call's project.
	beginsSession bool
}

// Pending is the call that init has begun and main must finish, or nil.
var Pending *Call

func init() {
	if args, ok := Arguments(os.Args[1:]); ok {
		Pending = Begin(args, os.Stdin)
		if Pending == nil {
			os.Exit(0)
		}
	}
}

// Begin captures the event on stdin. It returns nil if that is all there is to do,
// and otherwise a call that needs a store, a server or a parser.
func Begin(args []string, stdin io.Reader) (unfinished *Call) {
	signal.Ignore(syscall.SIGPIPE, syscall.SIGXFSZ)
	target, fault := ParseTarget(args)
	defer target.Guard("capture", max(captureTimeout, target.Wait))()
	if fault != "" {
		// To guess at the store or the tenant could put it in the wrong one.
		target.Report(fault, "")
		return nil
	}
	call := target.capture(stdin)
	if call == nil || call.InDoubt {
		return call
	}
	call.Keep()
	if call.IsDone() {
		return nil
	}
	return call
}

// Keep spools the observation. If that is all there is to do, it sees to a daemon.
func (c *Call) Keep() {
	err := c.Spool().Add(c.Tenant, &c.Observation)
	c.Spooled = err == nil
	switch {
	case errors.Is(err, spool.ErrFull):
		c.Report(faultFull, "")
	case err != nil:
		c.Report(faultWrite, Cause(err))
	default:
		c.keepPlace()
	}
	if c.Spooled && c.IsDone() {
		c.Autostart()
	}
}

// IsDone reports whether a call that is kept needs no store and no server.
func (c *Call) IsDone() bool { return !c.WantsContext() && c.Server == "" }

// WantsContext reports whether the host takes context in answer to the event.
func (c *Call) WantsContext() bool { return slices.Contains(c.host.listening, c.Event) }

func (t Target) capture(stdin io.Reader) *Call {
	in, problem := readInput(stdin, t.host)
	rules, err := LoadRules(t.Data)
	switch {
	case err != nil:
		t.Report(faultRules, "")
		return nil
	case rules.Paused:
		return nil
	case problem != "":
		t.Report(problem, "")
		return nil
	}
	if in.host == &cursor && t.host != cursor.name && cursorHasOwnHook() {
		return nil
	}
	in.rules = rules
	observation, place, known := in.observation()
	if !known {
		t.Report(faultEvent, in.event)
	}
	if observation.Kind == "" {
		return nil
	}
	for _, f := range in.faults() {
		t.Report(f.Kind, f.Detail)
	}
	if observation.IsOwnCall() || rules.Excluding(place) != "" || rules.Touches(in.cwd, &observation) {
		return nil
	}
	inDoubt := strings.Contains(strings.ToLower(observation.CommandLine()), "memrt")
	call := &Call{Target: t, Event: in.event, Observation: observation, InDoubt: inDoubt, host: in.host, place: place}
	if !call.placeInSession(rules) {
		return nil
	}
	return call
}

// Guard makes sure that a step of the hook ends the process with status 0 if it
// panics or runs out of time. Defer what it returns.
func (t Target) Guard(step string, timeout time.Duration) (done func()) {
	timer := time.AfterFunc(timeout, func() {
		// The disk may be what hangs.
		time.AfterFunc(timeout/10, func() { os.Exit(0) })
		t.Report(faultTimeout, step)
		os.Exit(0)
	})
	return func() {
		if recover() != nil {
			t.Report(faultPanic, step)
			os.Exit(0)
		}
		timer.Stop()
	}
}

// Report counts a fault where status finds it.
func (t Target) Report(kind, detail string) {
	if err := t.Spool().Report(kind, detail); err != nil {
		fmt.Fprintf(os.Stderr, "memrt hook: %s, and that cannot be recorded: %v\n", Explain(kind), err)
	}
}

// Cause returns the system's words for an error, which hold no path or content.
func Cause(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return ""
}

// Arguments returns the flags of a command line that runs the hook, and whether it
// is one. A request for help is not.
func Arguments(line []string) ([]string, bool) {
	if slices.Contains(line, "--help") || slices.Contains(line, "-h") {
		return nil, false
	}
	for i := 0; i < len(line); i++ {
		switch word := line[i]; {
		case word == "hook":
			return slices.Concat(line[:i], line[i+1:]), true
		case slices.Contains(valueFlags, word):
			i++
		case word == "" || word[0] != '-':
			return nil, false
		}
	}
	return nil, false
}
