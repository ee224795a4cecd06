// Package hosts edits the settings of the programs that run agents, so that they
// call memrt. It changes only memrt's own entries, and keeps every other byte.
//
// Of memrt it imports only atomicfile.
package hosts

import (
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

// Launch is how a host starts memrt: Binary, then "hook" or "mcp", then Flags.
type Launch struct {
	Binary string
	Flags  []string
	// Variables names those of the environment that the MCP server reads.
	Variables []string
}

func (l Launch) words(command ...string) []string {
	return slices.Concat([]string{l.Binary}, command, l.Flags)
}

// check refuses what a host would not pass on as it is written.
func (l Launch) check(variableMark string) error {
	for _, word := range l.words() {
		if strings.Contains(word, variableMark) || !utf8.ValidString(word) {
			return fmt.Errorf("%q cannot go in a host's settings, which must be UTF-8 and where %s begins a variable: choose another name", word, variableMark)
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
	// DisabledBy is the setting that keeps the host from running the hooks, if any.
	DisabledBy string
	// Untrusted lists the events whose hooks wait for the user's consent.
	Untrusted []string
	// Server is the MCP server's program and arguments, or is empty.
	Server []string

	// serverEnv holds the server's variables as they are written, and forwarded
	// names those that it gets from the host.
	serverEnv map[string]string
	forwarded []string
	// places has each hook's place among those of its event, as "GROUP:HOOK".
	places map[string]string
}

// A format reads and edits one kind of settings file.
type format interface {
	add(text []byte, launch Launch) ([]byte, error)
	remove(text []byte, launch Launch) ([]byte, error)
	read(text []byte, launch Launch, into *Installed) error
}

type settings struct {
	path    string
	formats []format
}

// Host is a program that runs agents, as one user has set it up.
type Host struct {
	Name string
	// HookEvents are the events that memrt is called for.
	HookEvents []string
	// Notice is what a user must know, or do, once the host is connected.
	Notice string
	// ServerDir is where the host starts an MCP server, if not where the agent works.
	ServerDir string

	files []settings
	// variableMark begins a variable in the host's settings.
	variableMark string
	// inherits reports whether an MCP server gets a variable without being set to.
	inherits func(name string) bool
	// history is the directory of its transcripts, if memrt can import them.
	history string
}

// Connect returns the changes that make the host call memrt. It writes nothing.
func (h Host) Connect(launch Launch) ([]Change, error) {
	if err := launch.check(h.variableMark); err != nil {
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
		after := before.text
		for _, f := range s.formats {
			if after, err = edit(f, after, launch); err != nil {
				return nil, fmt.Errorf("%s: %w. Nothing was changed", s.path, err)
			}
		}
		if !slices.Equal(before.text, after) {
			changes = append(changes, Change{Path: s.path, before: before, after: after})
		}
	}
	return changes, nil
}

// Installed reads memrt's entries from the host's settings.
func (h Host) Installed(launch Launch) (Installed, error) {
	installed := Installed{Hooks: map[string]string{}, places: map[string]string{}}
	for _, s := range h.files {
		file, err := readSettings(s.path)
		if err != nil {
			return installed, err
		}
		for _, f := range s.formats {
			if err := f.read(file.text, launch, &installed); err != nil {
				return installed, fmt.Errorf("%s: %w", s.path, err)
			}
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
