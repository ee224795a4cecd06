package hosts

import (
	"bytes"
	"errors"
	"slices"
)

// hookTimeoutSeconds is the host's own bound on a hook, past any of memrt's.
const hookTimeoutSeconds = 15

var hookEvents = []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "PreCompact", "Stop", "SessionEnd"}

var errForeignServer = errors.New(`it has an MCP server named "memrt" that does not run memrt mcp: rename or remove that one`)

// editJSON returns the text that it was given if the edit changes nothing.
func editJSON(text []byte, edit func(*document) error) ([]byte, error) {
	d, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	before := d.text
	if err := edit(d); err != nil || bytes.Equal(before, d.text) {
		return text, err
	}
	return d.text, nil
}

// jsonHooks is the settings.json of Claude Code.
type jsonHooks struct{}

type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// findHook returns the path of memrt's first hook for an event, or nil.
func findHook(d *document, event string, launch Launch) []any {
	for group := range d.count("hooks", event) {
		for i := range d.count("hooks", event, group, "hooks") {
			if launch.runs(Split(get[string](d, "hooks", event, group, "hooks", i, "command")), "hook") {
				return []any{"hooks", event, group, "hooks", i}
			}
		}
	}
	return nil
}

func (jsonHooks) add(text []byte, launch Launch) ([]byte, error) {
	command := Quote(launch.words("hook")...)
	return editJSON(text, func(d *document) error {
		if err := d.ensure("{}", "hooks"); err != nil {
			return err
		}
		for _, event := range hookEvents {
			if err := d.ensure("[]", "hooks", event); err != nil {
				return err
			}
			if path := findHook(d, event, launch); path == nil {
				d.set(hookGroup{[]hookCommand{{"command", command, hookTimeoutSeconds}}}, "hooks", event, d.count("hooks", event))
			} else if get[string](d, append(path, "command")...) != command {
				d.set(command, append(path, "command")...)
			}
		}
		return nil
	})
}

func (jsonHooks) remove(text []byte, launch Launch) ([]byte, error) {
	return editJSON(text, func(d *document) error {
		for _, event := range hookEvents {
			for path := findHook(d, event, launch); path != nil; path = findHook(d, event, launch) {
				d.remove(path...)
				if d.count(path[:4]...) > 0 {
					continue
				}
				d.remove(path[:3]...)
				if d.prune("hooks", event) {
					d.prune("hooks")
				}
			}
		}
		return nil
	})
}

func (jsonHooks) read(text []byte, launch Launch, into *Installed) error {
	d, err := parseDocument(text)
	if err != nil {
		return err
	}
	for _, event := range hookEvents {
		if path := findHook(d, event, launch); path != nil {
			into.Hooks[event] = get[string](d, append(path, "command")...)
		}
	}
	into.HooksDisabled = get[bool](d, "disableAllHooks")
	return nil
}

// jsonServers is a file with "mcpServers", as Claude Code and Cursor have.
type jsonServers struct{}

type server struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func serverWords(d *document) []string {
	found := get[server](d, "mcpServers", serverName)
	return append([]string{found.Command}, found.Args...)
}

func (jsonServers) add(text []byte, launch Launch) ([]byte, error) {
	words := launch.words("mcp")
	return editJSON(text, func(d *document) error {
		if err := d.ensure("{}", "mcpServers"); err != nil {
			return err
		}
		switch _, exists := d.find("mcpServers", serverName); {
		case !exists:
			d.set(server{"stdio", words[0], words[1:]}, "mcpServers", serverName)
		case !launch.runs(serverWords(d), "mcp"):
			return errForeignServer
		case !slices.Equal(serverWords(d), words):
			d.set(words[0], "mcpServers", serverName, "command")
			d.set(words[1:], "mcpServers", serverName, "args")
		}
		return nil
	})
}

func (jsonServers) remove(text []byte, launch Launch) ([]byte, error) {
	return editJSON(text, func(d *document) error {
		if launch.runs(serverWords(d), "mcp") {
			d.remove("mcpServers", serverName)
			d.prune("mcpServers")
		}
		return nil
	})
}

func (jsonServers) read(text []byte, launch Launch, into *Installed) error {
	d, err := parseDocument(text)
	if err == nil && launch.runs(serverWords(d), "mcp") {
		into.Server = serverWords(d)
	}
	return err
}
