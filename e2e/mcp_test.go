package e2e_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
)

// toolServer is a running `memrt mcp`, and a client of it.
type toolServer struct {
	*mcp.ClientSession
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	changed        chan struct{}
}

func (a agent) startMCP(flags ...string) *toolServer {
	return a.startMCPWith("2025-06-18", nil, flags...)
}

// startMCPWith is a client of some protocol version that has some directories open.
func (a agent) startMCPWith(protocol string, roots []string, flags ...string) *toolServer {
	s := &toolServer{t: a.t, cmd: a.command(append([]string{"mcp"}, flags...)...), changed: make(chan struct{}, 16)}
	printed, sink := io.Pipe()
	s.cmd.Stdout, s.cmd.Stderr = io.MultiWriter(&s.stdout, sink), &s.stderr
	stdin, err := s.cmd.StdinPipe()
	must(a.t, errors.Join(err, s.cmd.Start()))
	a.t.Cleanup(func() {
		printed.Close()
		_ = s.cmd.Wait() // The test, or its end, has stopped it.
	})
	host := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { s.changed <- struct{}{} },
	})
	for _, root := range roots {
		host.AddRoots(&mcp.Root{URI: (&url.URL{Scheme: "file", Path: root}).String()}) //nolint:staticcheck // Hosts still offer roots.
	}
	s.ClientSession, err = host.Connect(a.t.Context(), &mcp.IOTransport{Reader: printed, Writer: stdin}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	must(a.t, err)
	return s
}

func (s *toolServer) call(tool string, arguments fields, want ...string) string {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(s.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError || slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(text, part) }) {
		s.t.Fatalf("%s %v gave %s, and should have %q", tool, arguments, text, want)
	}
	return text
}

func (s *toolServer) hangUp() {
	s.t.Helper()
	must(s.t, s.Close())
	if err := s.cmd.Wait(); err != nil {
		s.t.Fatalf("%v\n%s", err, &s.stderr)
	}
}

func (s *toolServer) awaitOwnership(dir string) {
	s.t.Helper()
	socket, err := client.ForDir(dir)
	must(s.t, err)
	defer socket.Close()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if owner, _ := socket.Owner(s.t.Context()); owner.PID == s.cmd.Process.Pid {
			return
		}
	}
	s.t.Fatal("the server did not take the directory")
}

func TestMCPServersShareADirectoryAndOutliveEachOther(t *testing.T) {
	t.Parallel()
	a, deploys := newAgent(t), fields{"text": "deploy"}
	first := a.startMCP()
	first.call("memrt_remember", fields{"text": "deploy on Monday"})
	second, guest := a.startMCP(), a.startMCP()
	second.call("memrt_remember", fields{"text": "deploy on Tuesday"})
	guest.call("prime_recall", deploys, "Monday", "Tuesday")
	must(t, guest.cmd.Process.Kill())
	first.call("prime_recall", deploys, "Monday", "Tuesday")

	must(t, first.cmd.Process.Kill())
	second.call("memrt_remember", fields{"text": "deploy on Wednesday"})
	third := a.startMCP()
	third.call("prime_recall", deploys, "Monday", "Tuesday", "Wednesday")

	second.hangUp()
	third.awaitOwnership(a.data) // With no call to prompt it.
	third.call("prime_recall", deploys, "Monday", "Tuesday", "Wednesday")
	third.hangUp()
}

func TestMCPWritesOnlyJSONRPCToStdout(t *testing.T) {
	t.Parallel()
	s := newAgent(t).startMCP("--log-level", "debug")
	s.call("memrt_remember", fields{"text": "two\nlines"})
	s.call("prime_recall", fields{"text": "lines"}, "two")
	s.hangUp()
	for line := range strings.Lines(s.stdout.String()) {
		var message struct{ JSONRPC string }
		if json.Unmarshal([]byte(line), &message) != nil || message.JSONRPC != "2.0" {
			t.Errorf("on stdout: %q", line)
		}
	}
	if !strings.Contains(s.stderr.String(), "tool=prime_recall") {
		t.Errorf("the log has no calls: %s", &s.stderr)
	}
}

func TestMCPAnswersWhileTheStoreIsHeld(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	held, err := runtime.Open(t.Context(), runtime.Options{Dir: a.data, Lazy: true})
	must(t, err)
	s := a.startMCP()
	_, err = s.ListTools(t.Context(), nil)
	must(t, errors.Join(err, held.Close()))
	s.call("memrt_remember", fields{"text": "at last"})
}

func TestMCPSharesAProjectWithHooksThatSkipIt(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	a.hook("PostToolUse", bash("1", "make migrate", "the ledger is locked"))
	a.hook("PostToolUse", fields{"tool_name": "mcp__other__memrt_expand", "tool_use_id": "2", "tool_input": fields{"id": "ledger echo"}})
	if text := a.startMCP().call("prime_recall", fields{"text": "ledger"}, "make migrate"); strings.Contains(text, "echo") {
		t.Errorf("the hook recorded one of memrt's tools: %s", text)
	}
	a.cwd = newRepository(t)
	a.startMCP().call("prime_recall", fields{"text": "ledger"}, `"hits":[]`)
}

func TestMCPFollowsAPluginsInstallAndRemoval(t *testing.T) {
	t.Parallel()
	a, module := newAgent(t), filepath.Join(t.TempDir(), "tally.wasm")
	source, err := filepath.Abs("testdata/tally")
	must(t, err)
	a.run("plugin", "build", source, "-o", module)
	plain := a.startMCP()
	a.env = []string{"MEMRT_MCP_PLUGIN=tally"}
	s := a.startMCP()
	offers := func(s *toolServer) bool {
		listed, err := s.ListTools(t.Context(), nil)
		must(t, err)
		return slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == "memrt_tally__total" })
	}
	s.call("memrt_remember", fields{"text": "one"})
	for _, step := range [][]string{{"plugin", "install", module}, {"plugin", "remove", "tally"}} {
		a.run(step...)
		select {
		case <-s.changed:
		case <-time.After(time.Minute):
			t.Fatalf("the client was not told of %q", step)
		}
		if installed := step[1] == "install"; offers(s) != installed || offers(plain) {
			t.Fatalf("after %q: offered %t with the setting, and %t without", step, offers(s), offers(plain))
		} else if installed {
			s.call("memrt_tally__total", fields{}, `"events":1`)
		}
	}
}

func TestPythonClientCallsEveryMCPTool(t *testing.T) {
	python := os.Getenv("MEMRT_TEST_PYTHON")
	if python == "" {
		t.Skip("needs a Python that has mcp: set MEMRT_TEST_PYTHON")
	}
	for _, target := range [][]string{{binary, "mcp", "--data", t.TempDir(), "--wait", "2m"}, {serve(t, t.TempDir(), "--wait", "2m").url + "/mcp"}} {
		script := exec.CommandContext(t.Context(), python, append([]string{"testdata/mcp_client.py"}, target...)...)
		script.Env, script.Stderr = environment, os.Stderr
		if printed, err := script.Output(); err != nil || string(printed) != "auto\nlegacy\n" {
			t.Errorf("on %q it printed %q, and ended with %v", target, printed, err)
		}
	}
}
