package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin/runner"
)

// exitGrace is how long a child has to exit once its stdin is closed.
const exitGrace = 250 * time.Millisecond

var alwaysInherited = []string{"PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME", "TZ", "LANG", "LC_*"}

// command is the operating system's side of a child. It replaces go-plugin's
// own runner, which hands the host's stdin over and lets children outlive it.
type command struct {
	cmd       *exec.Cmd
	socketDir string
	stdout    *os.File
	stderr    *lastWords
	// exited is closed once the process is reaped, or has failed to start.
	exited chan struct{}
}

// newCommand returns a command that is stopped when life ends.
func newCommand(life context.Context, options Options) *command {
	path := options.Path
	if filepath.Base(path) == path {
		path = "./" + path // Run the file that was checked, and not one in PATH.
	}
	c := &command{
		cmd:    exec.CommandContext(life, path, options.Args...),
		stderr: &lastWords{logger: options.Logger.With("provider", options.Name)},
		exited: make(chan struct{}),
	}
	if path == "/proc/self/exe" {
		c.cmd.Args[0] = os.Args[0] // So that a list of processes says whose it is.
	}
	c.cmd.Env = inherited(slices.Concat(alwaysInherited, options.Env))
	c.cmd.Stderr, c.cmd.SysProcAttr, c.cmd.WaitDelay = c.stderr, attributes(), exitGrace
	return c
}

func inherited(names []string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			prefix, wild := strings.CutSuffix(name, "*")
			return strings.HasPrefix(variable, name+"=") || wild && strings.HasPrefix(variable, prefix)
		})
	})
}

// prepare takes from go-plugin only the variables of its handshake.
func (c *command) prepare(_ hclog.Logger, proposed *exec.Cmd, socketDir string) (runner.Runner, error) {
	c.cmd.Env = append(c.cmd.Env, proposed.Env...)
	c.socketDir = socketDir
	return c, nil
}

func (c *command) Start(context.Context) error {
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childStdout.Close()
	c.stdout, c.cmd.Stdout = stdout, childStdout
	// Nothing is written to the child's stdin. Its end tells the child to exit.
	lifeline, err := c.cmd.StdinPipe()
	if err != nil {
		return err
	}
	c.cmd.Cancel = lifeline.Close
	started := make(chan error)
	go func() {
		defer close(c.exited)
		// Linux signals a child when the thread that started it ends, so this
		// one must last as long as the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := c.cmd.Start()
		started <- err
		if err == nil {
			_ = c.cmd.Wait()                                      // ProcessState has the outcome.
			_ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL) // Whatever it started, if anything.
		}
	}()
	return <-started
}

func (c *command) removeSocket() { _ = os.RemoveAll(c.socketDir) }

// explain waits for a command whose life has ended, and adds what the process
// itself shows to the reason.
func (c *command) explain(reason error) error {
	defer c.stdout.Close()
	if c.cmd.Process == nil {
		return reason
	}
	<-c.exited
	switch state := c.cmd.ProcessState; {
	case errors.Is(reason, ErrClosed):
		return reason
	case errors.Is(reason, errDisconnected):
		reason = fmt.Errorf("died (%v)", state)
	case strings.Contains(reason.Error(), "Unrecognized remote plugin message"), strings.Contains(reason.Error(), "plugin exited before"):
		reason = fmt.Errorf("did not start (%v): it must call provider.Serve, and print nothing on stdout before that", state)
	}
	if line := c.stderr.last(); line != "" {
		return fmt.Errorf("%w; it last said %q", reason, line)
	}
	return reason
}

func (c *command) Wait(context.Context) error {
	<-c.exited
	return nil
}

// Kill leaves the killing to the end of the command's life, which always
// follows. A child that is exiting can so finish saying why.
func (*command) Kill(context.Context) error { return nil }

func (c *command) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

// Stdout gives go-plugin only the line of the handshake, and logs the rest. go-plugin
// stops reading at a line of 64 KiB, which would block the child.
func (c *command) Stdout() io.ReadCloser {
	handshake, to := io.Pipe()
	go func() {
		output := bufio.NewReader(c.stdout)
		// Each of these fails only once the child is gone, which is reported elsewhere.
		first, _ := output.ReadSlice('\n')
		_, _ = to.Write(first)
		_ = to.Close()
		_, _ = io.Copy(&lastWords{logger: c.stderr.logger}, output)
	}()
	return handshake
}

func (c *command) Name() string                  { return c.cmd.Path }
func (*command) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (*command) Diagnose(context.Context) string { return "" }

func (*command) PluginToHost(network, address string) (string, string, error) {
	if network != "unix" {
		return "", "", fmt.Errorf("it listens on %q, but must use a Unix socket in $PLUGIN_UNIX_SOCKET_DIR", network)
	}
	return network, address, nil
}

func (*command) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
