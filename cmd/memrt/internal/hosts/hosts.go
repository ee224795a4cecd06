// Package hosts edits the settings of the programs that run agents, so that they
// call memrt. It changes only memrt's own entries, and keeps every other byte.
//
// Of memrt it imports only atomicfile.
package hosts

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// serverName is memrt's name among a host's MCP servers.
const serverName = "memrt"

// Names lists the hosts that can be connected.
var Names = []string{"claude-code", "cursor", "codex"}

// Launch is how a host starts memrt: Binary, then "hook" or "mcp", then Flags.
type Launch struct {
	Binary string
	Flags  []string
}

func (l Launch) words(command string) []string {
	return slices.Concat([]string{l.Binary, command}, l.Flags)
}

// check refuses what a host would not pass on as it is written.
func (l Launch) check() error {
	for _, word := range l.words("") {
		if strings.Contains(word, "${") || !utf8.ValidString(word) {
			return fmt.Errorf("%q cannot go in a host's settings, which must be UTF-8 and where ${ begins a variable: choose another name", word)
		}
	}
	return nil
}

// runs reports whether words call a command of memrt, from wherever it is installed.
func (l Launch) runs(words []string, command string) bool {
	return len(words) > 1 && slices.Contains(words[1:], command) && (words[0] == l.Binary || filepath.Base(words[0]) == "memrt")
}

// Installed is what a host's settings say of memrt.
type Installed struct {
	// Hooks holds a shell command for each event that has one.
	Hooks map[string]string
	// HooksDisabled means that the host is set to run no hook at all.
	HooksDisabled bool
	// Server is the MCP server's program and arguments, or is empty.
	Server []string
}

// A format reads and edits one kind of settings file.
type format interface {
	add(text []byte, launch Launch) ([]byte, error)
	remove(text []byte, launch Launch) ([]byte, error)
	read(text []byte, launch Launch, into *Installed) error
}

type settings struct {
	path   string
	format format
}

// Host is a program that runs agents, as one user has set it up.
type Host struct {
	Name string
	// HookEvents are the events that memrt is called for. A host with none has only MCP.
	HookEvents []string
	files      []settings
}

// Find returns a host by one of [Names].
func Find(name string) (Host, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Host{}, fmt.Errorf("cannot find the settings of %s: %w", name, err)
	}
	switch name {
	case "claude-code":
		dir := os.Getenv("CLAUDE_CONFIG_DIR")
		return Host{Name: name, HookEvents: hookEvents, files: []settings{
			{filepath.Join(cmp.Or(dir, filepath.Join(home, ".claude")), "settings.json"), jsonHooks{}},
			{filepath.Join(cmp.Or(dir, home), ".claude.json"), jsonServers{}},
		}}, nil
	case "cursor":
		return Host{Name: name, files: []settings{{filepath.Join(home, ".cursor", "mcp.json"), jsonServers{}}}}, nil
	case "codex":
		dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
		return Host{Name: name, files: []settings{{filepath.Join(dir, "config.toml"), tomlServers{}}}}, nil
	}
	return Host{}, fmt.Errorf("there is no agent %q; memrt connects %s", name, strings.Join(Names, ", "))
}

// Connect returns the changes that make the host call memrt. It writes nothing.
func (h Host) Connect(launch Launch) ([]Change, error) {
	if err := launch.check(); err != nil {
		return nil, err
	}
	return h.plan(launch, format.add)
}

// Disconnect returns the changes that take memrt out again. It writes nothing.
func (h Host) Disconnect(launch Launch) ([]Change, error) { return h.plan(launch, format.remove) }

func (h Host) plan(launch Launch, edit func(format, []byte, Launch) ([]byte, error)) ([]Change, error) {
	var changes []Change
	for _, s := range h.files {
		before, err := readSettings(s.path)
		if err != nil {
			return nil, err
		}
		after, err := edit(s.format, before.text, launch)
		if err != nil {
			return nil, fmt.Errorf("%s: %w. Nothing was changed", s.path, err)
		}
		if !slices.Equal(before.text, after) {
			changes = append(changes, Change{Path: s.path, before: before, after: after})
		}
	}
	return changes, nil
}

// Installed reads memrt's entries from the host's settings.
func (h Host) Installed(launch Launch) (Installed, error) {
	installed := Installed{Hooks: map[string]string{}}
	for _, s := range h.files {
		file, err := readSettings(s.path)
		if err != nil {
			return installed, err
		}
		if err := s.format.read(file.text, launch, &installed); err != nil {
			return installed, fmt.Errorf("%s: %w", s.path, err)
		}
	}
	return installed, nil
}

// OwnPath is the path of memrt for a host to run. It prefers the path that the user called,
// which may be a link that a package manager keeps pointing at the newest version.
func OwnPath() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find the path of memrt itself: %w", err)
	}
	called, _ := exec.LookPath(os.Args[0])
	calledInfo, _ := os.Stat(called)
	if info, _ := os.Stat(binary); os.SameFile(info, calledInfo) {
		return filepath.Abs(called)
	}
	return binary, nil
}
