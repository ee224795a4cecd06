// Package examples_test holds the examples, the README and docs/ to the real
// binary, and generates the pages of docs/reference that follow from it.
// docs/internals/testing.md says how a page marks its code blocks.
package examples_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/memrt/memrt/internal/plugintest"
)

var (
	// scratch holds the binary, and each terminal's home.
	scratch string
	// goSettings lets the go command find its caches from another home.
	goSettings map[string]string
)

func TestMain(m *testing.M) {
	err := setUp()
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(scratch) // The go command may still be writing its telemetry there.
	os.Exit(status)
}

func setUp() (err error) {
	if scratch, err = os.MkdirTemp("", "memrt-docs"); err != nil {
		return err
	}
	if err := plugintest.Install(binary()); err != nil {
		return err
	}
	settings, err := exec.Command("go", "env", "-json", "CGO_ENABLED", "GOCACHE", "GOFLAGS", "GOMODCACHE").Output()
	if err != nil {
		return err
	}
	return json.Unmarshal(settings, &goSettings)
}

func binary() string { return filepath.Join(scratch, "bin", "memrt") }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// defaultAddress is where the docs expect a daemon. No test may call it, since
// it could be a real one.
var defaultAddress = regexp.MustCompile(`(localhost|127\.0\.0\.1):7733`)

// terminal is a new user's shell: an empty home, memrt on the PATH, no model
// and no network for Go. Its directory has a copy of the examples.
type terminal struct {
	t     *testing.T
	dir   string
	env   []string
	shell *interp.Runner
	// address is that of the daemon, once one has started.
	address string
}

func newTerminal(t *testing.T) *terminal {
	t.Helper()
	home, err := os.MkdirTemp(scratch, "home")
	must(t, err)
	term := &terminal{t: t, dir: filepath.Join(home, "clone"), env: []string{
		"HOME=" + home, "TMPDIR=" + os.TempDir(), "XDG_CACHE_HOME=" + plugintest.CacheHome(),
		"PATH=" + filepath.Dir(binary()) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"MEMRT_EMBEDDER=none", "MEMRT_AUTOSTART=0", "GOPROXY=off", "GOWORK=off",
	}}
	for name, value := range goSettings {
		term.env = append(term.env, name+"="+value)
	}
	must(t, os.CopyFS(filepath.Join(term.dir, "examples"), os.DirFS(".")))
	term.shell, err = interp.New(interp.Dir(term.dir), interp.Env(expand.ListEnviron(term.env...)), interp.Params("-o", "pipefail"))
	must(t, err)
	return term
}

// command makes a process that runs where the shell stands.
func (term *terminal) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(term.t.Context(), name, args...)
	cmd.Dir, cmd.Env = term.shell.Dir, slices.Clone(term.env)
	return cmd
}

// run runs a command, and returns its stdout and then its stderr. It must exit 1
// if it ends in "# fails", and otherwise 0. It must print the wanted lines in
// order, in which "…" stands for anything.
func (term *terminal) run(command string, want ...string) string {
	t := term.t
	t.Helper()
	if daemon, ok := strings.CutSuffix(command, " &"); ok {
		term.serve(daemon)
		return ""
	}
	if defaultAddress.MatchString(command) && term.address == "" {
		t.Fatalf("%s: no daemon has been started", command)
	}
	var stdout, stderr bytes.Buffer
	must(t, interp.StdIO(nil, &stdout, &stderr)(term.shell))
	var err error
	for _, statement := range parseShell(t, defaultAddress.ReplaceAllString(command, term.address)).Stmts {
		err = errors.Join(err, term.shell.Run(t.Context(), statement))
	}
	printed := stdout.String() + stderr.String()
	if fails := strings.HasSuffix(command, "# fails"); fails && !errors.Is(err, interp.ExitStatus(1)) || !fails && err != nil {
		t.Fatalf("$ %s\n%sended with the error %v", command, printed, err)
	}
	rest := printed
	for _, line := range want {
		at := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")).FindStringIndex(rest)
		if at == nil {
			t.Errorf("$ %s\n%swhich lacks %q", command, printed, line)
			break
		}
		rest = rest[at[1]:]
	}
	return printed
}

// serve runs a "memrt serve" command on a free port, until the test ends.
func (term *terminal) serve(command string) {
	t := term.t
	t.Helper()
	daemon := term.command("sh", "-c", "exec "+command+" --listen 127.0.0.1:0 --json")
	daemon.Cancel = func() error { return daemon.Process.Signal(syscall.SIGTERM) }
	stdout, err := daemon.StdoutPipe()
	must(t, err)
	must(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() }) // It reports that the test has ended.
	var ready struct{ URL string }
	if err := json.NewDecoder(stdout).Decode(&ready); err != nil {
		t.Fatalf("%s did not start: %v", command, err)
	}
	term.address = strings.TrimPrefix(ready.URL, "http://")
}

func parseShell(t *testing.T, script string) *syntax.File {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return file
}
