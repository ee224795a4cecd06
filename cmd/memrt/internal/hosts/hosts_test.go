package hosts

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var awkward = Launch{Binary: "/opt/my tools/it's/memrt", Flags: []string{"--data", `/d/$HOME "x" \ ;` + "`id`\n", "--tenant", "团队"}}

// setUp gives a host a home of its own, with text in its first settings file.
func setUp(t *testing.T, name, text string) (Host, string) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	host, err := Find(name)
	must(t, err)
	path := host.files[0].path
	if text != "" {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return host, path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func apply(t *testing.T, plan func(Launch) ([]Change, error), launch Launch) int {
	t.Helper()
	changes, err := plan(launch)
	must(t, err)
	must(t, Apply(changes))
	return len(changes)
}

func contents(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestConnectAddsOnceAndUndoGivesBackTheBytes(t *testing.T) {
	const theirs = `{"z": 1.50, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "a": 12345678901234567890}`
	const codex = "# mine\nmodel = \"o3\" # why\n\n[mcp_servers.docs]\ncommand = \"npx\"\nnote = '''\n[mcp_servers.memrt]\n'''\n"
	for _, c := range []struct{ host, text string }{
		{"claude-code", ""}, {"claude-code", theirs}, {"claude-code", "{}\n"}, {"cursor", "{}\n"},
		{"claude-code", "\ufeff{\r\n\t\"cut\": \"\\ud83d\",\r\n\t\"env\": {}\r\n}\r\n"},
		{"cursor", ""}, {"cursor", "{\n    \"mcpServers\": {\n        \"other\": {\"url\": \"x\"}\n    }\n}"},
		{"codex", ""}, {"codex", codex}, {"codex", strings.ReplaceAll(codex, "\n", "\r\n")}, {"codex", `model = "o3"`},
	} {
		host, path := setUp(t, c.host, c.text)
		apply(t, host.Connect, Launch{Binary: "/old/memrt"})
		apply(t, host.Connect, awkward)
		if apply(t, host.Connect, awkward) != 0 {
			t.Errorf("%q: connecting again changed something", c.text)
		}
		installed, err := host.Installed(awkward)
		must(t, err)
		if !slices.Equal(installed.Server, awkward.words("mcp")) || strings.Contains(contents(path), "/old/") {
			t.Errorf("%q: the server is %q in\n%s", c.text, installed.Server, contents(path))
		}
		for _, event := range host.HookEvents {
			if got := Split(installed.Hooks[event]); !slices.Equal(got, awkward.words("hook")) {
				t.Errorf("%q: %s runs %q", c.text, event, got)
			}
		}
		if text := strings.TrimPrefix(contents(path), "\ufeff"); c.host != "codex" && !json.Valid([]byte(text)) {
			t.Errorf("not JSON:\n%s", text)
		}
		apply(t, host.Disconnect, Launch{Binary: "/new/memrt"})
		if got := contents(path); got != c.text {
			t.Errorf("undo left %q, want %q", got, c.text)
		}
	}
}

func TestTheUsersAdditionsToAServerAreKept(t *testing.T) {
	for name, text := range map[string]string{
		"codex":  "[mcp_servers.\"memrt\"] # kept\nargs = [\n \"mcp\",\n]\ncommand = \"memrt\" # kept\n[mcp_servers.memrt.env]\ncommand = \"kept\"\n",
		"cursor": `{"mcpServers": {"memrt": {"command": "memrt", "kept": 1, "args": ["mcp"], "env": {"kept": "kept"}}}}`,
	} {
		host, path := setUp(t, name, text)
		apply(t, host.Connect, awkward)
		if strings.Count(contents(path), "kept") != 3 || !strings.Contains(contents(path), "my tools") {
			t.Errorf("got\n%s", contents(path))
		}
	}
}

func TestAFileThatCannotBeEditedSafelyIsRefused(t *testing.T) {
	for _, c := range []struct{ host, text, want string }{
		{"claude-code", "{\n// mine\n}", "line 2"},
		{"claude-code", `{"a": 1,}`, "trailing commas"},
		{"claude-code", `{"hooks": {}, "hooks": {}}`, "duplicate"},
		{"claude-code", `{"hooks": {"Stop": {}}}`, `"Stop" must be like []`},
		{"claude-code", `{} {}`, "more text"},
		{"claude-code", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"cursor", `[]`, "object"},
		{"cursor", `{"mcpServers": {"memrt": {"url": "http://127.0.0.1"}}}`, "does not run memrt mcp"},
		{"codex", "a = 1\nb =\n", "line 2"},
		{"codex", "mcp_servers = { docs = { command = 'npx' } }\n", "inline table"},
	} {
		host, _ := setUp(t, c.host, c.text)
		if _, err := host.Connect(awkward); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestLinksAndModesSurvive(t *testing.T) {
	host, path := setUp(t, "cursor", "{}\n")
	target := filepath.Join(t.TempDir(), "dotfile")
	must(t, os.Rename(path, target))
	must(t, os.Chmod(target, 0o664))
	must(t, os.Symlink(target, path))
	for _, plan := range []func(Launch) ([]Change, error){host.Connect, host.Disconnect} {
		apply(t, plan, awkward)
		info, err := os.Stat(target)
		must(t, err)
		if to, _ := os.Readlink(path); to != target || info.Mode().Perm() != 0o664 {
			t.Errorf("the link leads to %q, with mode %v", to, info.Mode())
		}
	}
}

func TestAnotherProgramsWriteIsNotOverwritten(t *testing.T) {
	host, path := setUp(t, "cursor", "{}")
	changes, err := host.Connect(awkward)
	must(t, err)
	must(t, os.WriteFile(path, []byte(`{"a":1}`), 0o600))
	if err := Apply(changes); err == nil || contents(path) != `{"a":1}` {
		t.Errorf("got %v, and %s", err, contents(path))
	}
}

func TestAShellReadsQuotedWordsAsTheyWere(t *testing.T) {
	words := append(awkward.words("hook"), "", "~", "*", "a=b", "#")
	output, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", `printf '%s\0' `+Quote(words...)).Output()
	must(t, err)
	if want := strings.Join(words, "\x00") + "\x00"; string(output) != want {
		t.Errorf("got %q, want %q", output, want)
	}
}
