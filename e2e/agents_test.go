package e2e_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
)

// realAgent is how to run one coding agent's own program against a mock of its model.
type realAgent struct {
	name, program string
	stream        func(reply) []fields
	// args come before the prompt.
	args []string
	// env and settings, which are files in the home directory, have URL for the mock's.
	env       []string
	settings  map[string]string
	hooksFile string
	shell     func(command string) toolCall
	recall    toolCall
}

var recallInput = fields{"text": "who approves refunds"}

var realAgents = []realAgent{{
	name: "claude-code", program: "claude", stream: anthropicMessages, hooksFile: ".claude/settings.json",
	args: []string{"--allowedTools", "Bash,mcp__memrt", "--permission-mode", "default", "-p"},
	env: []string{"ANTHROPIC_BASE_URL=URL", "ANTHROPIC_API_KEY=made-up", "ENABLE_TOOL_SEARCH=false",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1"},
	shell:  func(command string) toolCall { return toolCall{name: "Bash", input: fields{"command": command}} },
	recall: toolCall{name: "mcp__memrt__prime_recall", input: recallInput},
}, {
	name: "codex", program: "codex", stream: openAIResponses, hooksFile: ".codex/hooks.json",
	args: []string{"exec", "--sandbox", "danger-full-access"},
	settings: map[string]string{".codex/config.toml": `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
model_providers.mock = { name = "mock", base_url = "URL/v1", wire_api = "responses" }
`},
	shell:  func(command string) toolCall { return toolCall{name: "exec_command", input: fields{"cmd": command}} },
	recall: toolCall{namespace: "mcp__memrt", name: "prime_recall", input: recallInput},
}, {
	name: "gemini", program: "gemini", stream: geminiContent, hooksFile: ".gemini/settings.json",
	args: []string{"--model", "gemini-2.5-pro", "--yolo", "-p"},
	env:  []string{"GOOGLE_GEMINI_BASE_URL=URL", "GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"},
	settings: map[string]string{".gemini/settings.json": `{
  // Gemini CLI takes comments.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`},
	shell: func(command string) toolCall {
		return toolCall{name: "run_shell_command", input: fields{"command": command}}
	},
	recall: toolCall{name: "mcp_memrt_prime_recall", input: recallInput},
}}

// desk is a user with a home and a repository of their own, and nothing of the test's environment.
type desk struct {
	t         *testing.T
	home, cwd string
	env       []string
}

func newDesk(t *testing.T, a realAgent, modelURL string) *desk {
	node, err := exec.LookPath("node")
	must(t, err)
	d := &desk{t: t, home: t.TempDir(), cwd: t.TempDir()}
	d.env = []string{"HOME=" + d.home, "TMPDIR=" + t.TempDir(), "PATH=" + filepath.Dir(node) + ":/usr/bin:/bin",
		"XDG_CACHE_HOME=" + plugintest.CacheHome(), "MEMRT_EMBEDDER=none", "MEMRT_AUTOSTART=0", "MEMRT_WAIT=1m"}
	for _, variable := range a.env {
		d.env = append(d.env, strings.Replace(variable, "=URL", "="+modelURL, 1))
	}
	for name, text := range a.settings {
		writeFile(t, filepath.Join(d.home, name), strings.ReplaceAll(text, "URL", modelURL))
	}
	d.run("git", "init", "--quiet")
	return d
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(d.t.Context(), 2*time.Minute)
	d.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = d.cwd, d.env, 10*time.Second
	return cmd
}

func (d *desk) run(program string, args ...string) string {
	d.t.Helper()
	printed, err := d.command(program, args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s %q: %v\n%s", program, args, err, printed)
	}
	return string(printed)
}

func (d *desk) edit(name string, change func(text string) string) {
	text, err := os.ReadFile(filepath.Join(d.home, name))
	must(d.t, err)
	writeFile(d.t, filepath.Join(d.home, name), change(string(text)))
}

// trustCodexHooks does what Codex's /hooks does: it records each hook's hash under its key.
func (d *desk) trustCodexHooks(codex string) {
	server := d.command(codex, "app-server")
	requests, inErr := server.StdinPipe()
	replies, outErr := server.StdoutPipe()
	must(d.t, inErr)
	must(d.t, outErr)
	must(d.t, server.Start())
	fmt.Fprintln(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{}}`)
	var listed struct {
		Result struct {
			Data []struct {
				Hooks    []struct{ Key, CurrentHash string }
				Warnings []string
			}
		}
	}
	for lines := bufio.NewScanner(replies); listed.Result.Data == nil && lines.Scan(); {
		must(d.t, json.Unmarshal(lines.Bytes(), &listed))
	}
	must(d.t, requests.Close())
	must(d.t, server.Wait())
	if len(listed.Result.Data) != 1 || len(listed.Result.Data[0].Warnings) > 0 {
		d.t.Fatalf("Codex lists the hooks as %+v", listed.Result.Data)
	}
	for _, hook := range listed.Result.Data[0].Hooks {
		d.edit(".codex/config.toml", func(text string) string {
			return fmt.Sprintf("%s\n[hooks.state.%q]\ntrusted_hash = %q\n", text, hook.Key, hook.CurrentHash)
		})
	}
}

func wantAll(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%.6000s", what, part, text)
		}
	}
}

func TestRealAgentsRememberTheLastSession(t *testing.T) {
	programs := os.Getenv("MEMRT_TEST_AGENTS")
	if programs == "" {
		t.Skip("needs Claude Code, Codex and Gemini CLI: set MEMRT_TEST_AGENTS to their directory")
	}
	for _, a := range realAgents {
		for _, memory := range []string{"own", "shared"} {
			t.Run(a.name+"/"+memory, func(t *testing.T) {
				model := newMockModel(t, a.stream)
				d := newDesk(t, a, model.url)
				if memory == "shared" {
					d.joinDaemon()
				}
				d.twoSessions(a, filepath.Join(programs, a.program), model)
			})
		}
	}
}

// joinDaemon gives the user a daemon that needs a token, and a project's name.
func (d *desk) joinDaemon() {
	data := d.t.TempDir()
	created := memrt[struct{ Secret string }](d.t, "token", "create", "desk", "--data", data, "--tenant", "default")
	d.env = append(d.env, "MEMRT_SERVER="+serve(d.t, data).url, "MEMRT_TOKEN="+created.Secret, "MEMRT_PROJECT=shop")
}

func (d *desk) twoSessions(a realAgent, program string, model *mockModel) {
	t := d.t
	d.run(binary, "connect", a.name)
	// So that a busy machine cannot time a hook out.
	d.edit(a.hooksFile, func(text string) string {
		return regexp.MustCompile(`memrt hook[^"]*`).ReplaceAllString(text, "$0 --wait 1m")
	})
	if a.name == "codex" {
		wantAll(t, "the doctor's report", d.run(binary, "doctor"), "warning", "trust")
		d.trustCodexHooks(program)
	}
	if report := d.run(binary, "doctor"); strings.Contains(report, "warning") {
		t.Errorf("the doctor warns:\n%s", report)
	}

	writeFile(t, filepath.Join(d.cwd, "check"), "seq 1 20000; echo 41 passed")
	model.script("The limit is now per token, because offices share an address.", a.shell("echo the ledger is locked; exit 3"), a.shell("sh check"))
	d.run(program, append(slices.Clone(a.args), "Make the rate limit fair to large offices")...)
	if sent := strings.Join(model.sent(), ""); strings.Contains(sent, "Quoted from memory") {
		t.Error("the first session was given memories")
	}
	d.run(binary, "remember", "Refunds are approved by the treasury desk", "--project", ".")

	model.script("Done.", a.recall)
	d.run(program, append(slices.Clone(a.args), "Tidy the changelog")...)
	sent := model.sent()
	if len(sent) != 2 {
		t.Fatalf("the second session made %d requests, want 2", len(sent))
	}
	_, memories, _ := strings.Cut(sent[0], "memrt-memory")
	wantAll(t, "the second session's context", memories, "offices share an address", "the ledger is locked")
	wantAll(t, "the second session's tools", sent[0], "prime_recall", "memrt_remember")
	if strings.Contains(sent[0], "prime_shortest_path") {
		t.Error("the second session is offered more than the core tools")
	}
	if before, after := strings.Count(sent[0], "treasury desk"), strings.Count(sent[1], "treasury desk"); after <= before {
		t.Errorf("the MCP server did not find the project's note:\n%s", sent[1][max(0, len(sent[1])-3000):])
	}
	d.checkSteps(a.name)
}

// checkSteps holds what the two sessions have stored to what happened in them.
func (d *desk) checkSteps(agent string) {
	var titles []string
	for i, s := range decodeSteps(d.t, d.run(binary, "events", "--type", "agent.observation.shaped", "--json")) {
		p := s.Payload
		titles = append(titles, p.Title)
		// Gemini CLI gives no sign of a script until a hook has answered at the start.
		typed := agent == "gemini" && i == 0
		if s.Metadata.Agent != agent || (s.Metadata.Origin == "user") != typed || p.Unknown || p.Failed != strings.Contains(p.Title, "exit 3") ||
			p.Title == "Run sh check" && !strings.Contains(p.Text, "41 passed") {
			d.t.Errorf("a step is stored as %+v", s)
		}
	}
	want := []string{"Make the rate limit fair to large offices", "Run echo the ledger is locked; exit 3", "Run sh check",
		"The limit is now per token, because offices share an address.", "Tidy the changelog", "Done."}
	if !slices.Equal(titles, want) {
		d.t.Errorf("the steps are %q, want %q", titles, want)
	}
	if status := d.run(binary, "capture", "status", "--json"); strings.Contains(status, `"faults"`) {
		d.t.Errorf("the hooks report faults: %s", status)
	}
}
