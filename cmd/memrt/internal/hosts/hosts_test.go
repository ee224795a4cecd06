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

var awkward = Launch{Binary: "/opt/my tools/it's/memrt", Flags: []string{"--data", `/d/$HOME "x" \ ;` + "`id`\n", "--tenant", "团队"},
	Variables: []string{"MEMRT_TOKEN", "MEMRT_PROJECT"}}

// setUp gives a host a home of its own, with text in a settings file, which is named as
// "HOST FILE".
func setUp(t *testing.T, file, text string) (Host, string) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("GEMINI_CLI_HOME", "")
	name, base, _ := strings.Cut(file, " ")
	host, err := Find(name)
	must(t, err)
	path := host.files[slices.IndexFunc(host.files, func(s settings) bool { return filepath.Base(s.path) == base })].path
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
		{"claude-code settings.json", ""}, {"claude-code settings.json", theirs}, {"claude-code settings.json", "{}\n"}, {"cursor mcp.json", "{}\n"},
		{"claude-code settings.json", "\ufeff{\r\n\t\"cut\": \"\\ud83d\",\r\n\t\"env\": {}\r\n}\r\n"},
		{"cursor mcp.json", ""}, {"cursor mcp.json", "{\n    \"mcpServers\": {\n        \"other\": {\"url\": \"x\"}\n    }\n}"},
		{"codex config.toml", ""}, {"codex config.toml", codex}, {"codex config.toml", strings.ReplaceAll(codex, "\n", "\r\n")}, {"codex config.toml", `model = "o3"`},
		{"codex hooks.json", ""}, {"codex hooks.json", theirs},
		{"cursor hooks.json", ""}, {"cursor hooks.json", `{"version": 1, "hooks": {"sessionStart": [{"command": "./mine"}]}}`},
		{"gemini settings.json", ""}, {"gemini settings.json", "// mine\n{\n  /* why */ \"url\": \"http://a/*\" // b */\n}\n"},
	} {
		host, path := setUp(t, c.host, c.text)
		awkward := awkward
		if host.Name == "gemini" {
			awkward.Flags = awkward.Flags[2:]
		}
		apply(t, host.Connect, Launch{Binary: "/old/memrt"})
		apply(t, host.Connect, awkward)
		if apply(t, host.Connect, awkward) != 0 {
			t.Errorf("%q: connecting again changed something", c.text)
		}
		installed, err := host.Installed(awkward)
		must(t, err)
		if want := awkward.words(serverCommand...); !slices.Equal(installed.Server[:len(want)], want) || strings.Contains(contents(path), "/old/") {
			t.Errorf("%q: the server is %q in\n%s", c.text, installed.Server, contents(path))
		}
		for _, event := range host.HookEvents {
			if got := Split(installed.Hooks[event]); !slices.Equal(got, awkward.words("hook", "--host", host.Name)) &&
				(host.Name != "claude-code" || !slices.Equal(got, awkward.words("hook"))) {
				t.Errorf("%q: %s runs %q", c.text, event, got)
			}
		}
		if text := strings.TrimPrefix(contents(path), "\ufeff"); filepath.Ext(path) == ".json" && !json.Valid(blankComments([]byte(text))) {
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
		"codex config.toml": "[mcp_servers.\"memrt\"] # kept\nargs = [\n \"mcp\",\n]\ncommand = \"memrt\" # kept\n[mcp_servers.memrt.env]\ncommand = \"kept\"\n",
		"cursor mcp.json":   `{"mcpServers": {"memrt": {"command": "memrt", "kept": 1, "args": ["mcp"], "env": {"kept": "kept"}}}}`,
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
		{"claude-code settings.json", "{\n// mine\n}", "line 2"},
		{"claude-code settings.json", `{"a": 1,}`, "trailing commas"},
		{"claude-code settings.json", `{"hooks": {}, "hooks": {}}`, "duplicate"},
		{"claude-code settings.json", `{"hooks": {"Stop": {}}}`, `"Stop" must be like []`},
		{"claude-code settings.json", `{} {}`, "more text"},
		{"claude-code settings.json", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"cursor mcp.json", `[]`, "object"},
		{"cursor mcp.json", `{"mcpServers": {"memrt": {"url": "http://127.0.0.1"}}}`, "does not run memrt mcp"},
		{"gemini settings.json", "{}", "$ begins a variable"},
		{"codex config.toml", "a = 1\nb =\n", "line 2"},
		{"codex config.toml", "mcp_servers = { docs = { command = 'npx' } }\n", "inline table"},
	} {
		host, _ := setUp(t, c.host, c.text)
		if _, err := host.Connect(awkward); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestAnEditThatWouldRemoveACommentIsRefused(t *testing.T) {
	host, _ := setUp(t, "gemini settings.json", `{"hooks": { /* none yet */ }}`)
	if _, err := host.Connect(Launch{Binary: "/bin/memrt"}); err == nil || !strings.Contains(err.Error(), "comment") {
		t.Errorf("got %v", err)
	}
}

func TestTheServerGetsItsVariablesAndTheSettingsHoldNoValue(t *testing.T) {
	launch := Launch{Binary: "/bin/memrt", Variables: awkward.Variables}
	t.Setenv("MEMRT_TOKEN", "made-up")
	t.Setenv("MEMRT_PROJECT", "shop")
	const jsonServer, tomlServer = `{"mcpServers": {"memrt": {"command": "memrt", "args": ["mcp"]}}}`, "[mcp_servers.memrt]\ncommand = 'memrt'\nargs = ['mcp'] # mine"
	for _, c := range []struct {
		file, text string
		atFirst    bool
	}{
		{"claude-code .claude.json", jsonServer, true}, {"cursor mcp.json", jsonServer, true}, {"gemini settings.json", jsonServer, false},
		{"codex config.toml", tomlServer, false}, {"codex config.toml", tomlServer + "\nenv_vars = ['MEMRT_PROJECT', { name = 'MINE' }]\n", false},
	} {
		host, path := setUp(t, c.file, c.text)
		arrive := func() bool {
			installed, err := host.Installed(launch)
			must(t, err)
			env := host.Server(installed).Env
			return slices.Contains(env, "MEMRT_TOKEN=made-up") && slices.Contains(env, "MEMRT_PROJECT=shop")
		}
		atFirst := arrive()
		apply(t, host.Connect, launch)
		text := contents(path)
		if atFirst != c.atFirst || !arrive() || strings.Contains(text, "made-up") || strings.Count(text, "MINE") != strings.Count(c.text, "MINE") {
			t.Errorf("%s: they arrive at first: %v, and then: %v, with\n%s", c.file, atFirst, arrive(), text)
		}
	}
}

func TestLinksAndModesSurvive(t *testing.T) {
	host, path := setUp(t, "cursor mcp.json", "{}\n")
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
	host, path := setUp(t, "cursor mcp.json", "{}")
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
