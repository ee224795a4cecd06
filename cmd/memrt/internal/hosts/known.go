package hosts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Names lists the hosts that can be connected.
var Names = []string{"claude-code", "codex", "cursor", "gemini"}

// serverCommand follows the binary in every host's MCP server.
var serverCommand = []string{"mcp", "--tools", "core"}

// hookTimeoutSeconds is the host's own bound on a hook, past any of memrt's.
const hookTimeoutSeconds = 15

// Find returns a host by one of [Names].
func Find(name string) (Host, error) {
	describe := map[string]func(home string) Host{"claude-code": claudeCode, "codex": codex, "cursor": cursor, "gemini": gemini}[name]
	if describe == nil {
		return Host{}, fmt.Errorf("there is no agent %q; memrt connects %s", name, strings.Join(Names, ", "))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return Host{}, fmt.Errorf("cannot find the settings of %s: %w", name, err)
	}
	host := describe(home)
	host.Name, host.variableMark = name, cmp.Or(host.variableMark, "${")
	return host, nil
}

func claudeCode(home string) Host {
	events := []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "PreCompact", "Stop", "SessionEnd"}
	given := os.Getenv("CLAUDE_CONFIG_DIR")
	dir := cmp.Or(given, filepath.Join(home, ".claude"))
	hooks := jsonHooks{
		events: events,
		entry: func(_, command string) any {
			return inGroup(hookCommand{Type: "command", Command: command, Timeout: hookTimeoutSeconds})
		},
		disabledBy: func(d *document) string {
			if get[bool](d, "disableAllHooks") {
				return "disableAllHooks"
			}
			return ""
		},
	}
	return Host{HookEvents: events, history: filepath.Join(dir, "projects"), files: []settings{
		{filepath.Join(dir, "settings.json"), []format{hooks}},
		{filepath.Join(cmp.Or(given, home), ".claude.json"), []format{jsonServers{}}},
	}}
}

func codex(home string) Host {
	// endTimeoutSeconds is the most that Codex takes without a warning.
	const endTimeoutSeconds = 3
	events := []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact", "Stop", "SessionEnd"}
	dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	hooks := jsonHooks{events: events, flags: []string{"--host", "codex"}, entry: func(event, command string) any {
		hook := hookCommand{Type: "command", Command: command, Timeout: hookTimeoutSeconds}
		if event == "SessionEnd" {
			hook.Timeout = endTimeoutSeconds
		}
		return inGroup(hook)
	}}
	hooksPath := filepath.Join(dir, "hooks.json")
	return Host{
		HookEvents: events,
		Notice:     "Codex runs no hook until you trust it: start codex, and approve memrt's hooks under /hooks.",
		history:    filepath.Join(dir, "sessions"),
		inherits: func(name string) bool {
			return slices.Contains([]string{"HOME", "LOGNAME", "PATH", "SHELL", "USER", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ"}, name)
		},
		files: []settings{{hooksPath, []format{hooks}}, {filepath.Join(dir, "config.toml"), []format{tomlServers{hooksPath}}}},
	}
}

func cursor(home string) Host {
	events := []string{"sessionStart", "beforeSubmitPrompt", "postToolUse", "postToolUseFailure", "afterAgentResponse", "preCompact", "sessionEnd"}
	hooks := jsonHooks{events: events, flags: []string{"--host", "cursor"}, flat: true, entry: func(_, command string) any {
		return hookCommand{Command: command, Timeout: hookTimeoutSeconds}
	}}
	// Cursor may start a user's servers in the home directory.
	server := jsonServers{flags: []string{"--project", "${workspaceFolder}"}, reference: func(name string) string {
		// It does not say what becomes of a variable that is not set.
		if os.Getenv(name) != "" && (looksSecret(name) || name == "MEMRT_PROJECT") {
			return "${env:" + name + "}"
		}
		return ""
	}}
	return Host{
		HookEvents: events,
		Notice:     "Cursor takes memories at the start of a chat and through MCP, but not with each prompt.",
		ServerDir:  home,
		files: []settings{
			{filepath.Join(home, ".cursor", "hooks.json"), []format{hooks}},
			{filepath.Join(home, ".cursor", "mcp.json"), []format{server}},
		},
	}
}

func gemini(home string) Host {
	events := []string{"SessionStart", "BeforeAgent", "AfterTool", "PreCompress", "AfterAgent", "SessionEnd"}
	hooks := jsonHooks{
		events: events, flags: []string{"--host", "gemini"}, comments: true,
		entry: func(event, command string) any {
			group := inGroup(hookCommand{Name: serverName, Type: "command", Command: command, Timeout: hookTimeoutSeconds * 1000})
			if event == "PreCompress" {
				group.Matcher = "manual" // The automatic one comes before every request.
			}
			return group
		},
		disabledBy: func(d *document) string {
			if get[any](d, "hooksConfig", "enabled") == false {
				return "hooksConfig.enabled set to false"
			} else if slices.Contains(get[[]string](d, "hooksConfig", "disabled"), serverName) {
				return "memrt in hooksConfig.disabled"
			}
			return ""
		},
	}
	server := jsonServers{comments: true, reference: func(name string) string {
		if name == "MEMRT_TOKEN" || looksSecret(name) && os.Getenv(name) != "" {
			return "${" + name + "}"
		}
		return ""
	}}
	return Host{
		HookEvents:   events,
		Notice:       "Gemini CLI runs hooks and MCP servers only in a folder that you trust.",
		variableMark: "$",
		inherits:     func(name string) bool { return !looksSecret(name) },
		files:        []settings{{filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json"), []format{hooks, server}}},
	}
}

// looksSecret goes by the words for which Gemini CLI keeps a variable from a server.
func looksSecret(name string) bool {
	return regexp.MustCompile(`(?i)TOKEN|SECRET|PASSW|KEY|AUTH|CRED|PRIVATE|CERT`).MatchString(name)
}
