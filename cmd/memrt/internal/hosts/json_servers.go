package hosts

import (
	"errors"
	"slices"
)

var errForeignServer = errors.New(`it has an MCP server named "memrt" that does not run memrt mcp: rename or remove that one`)

// jsonServers is a file with "mcpServers".
type jsonServers struct {
	comments bool
	// flags come last in the server's arguments.
	flags []string
	// reference, unless nil, returns how the settings pass a variable on by its name,
	// or "" if they need not.
	reference func(name string) string
}

type server struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func serverWords(d *document) []string {
	found := get[server](d, "mcpServers", serverName)
	return append([]string{found.Command}, found.Args...)
}

func (s jsonServers) add(text []byte, launch Launch) ([]byte, error) {
	words := append(launch.words(serverCommand...), s.flags...)
	return editJSON(text, s.comments, func(d *document) error {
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
		return s.passOn(d, launch.Variables)
	})
}

// passOn leaves a variable that the user has set there as it is.
func (s jsonServers) passOn(d *document, names []string) error {
	for _, name := range names {
		if _, set := d.find("mcpServers", serverName, "env", name); set || s.reference == nil || s.reference(name) == "" {
			continue
		}
		if err := d.ensure("{}", "mcpServers", serverName, "env"); err != nil {
			return err
		}
		d.set(s.reference(name), "mcpServers", serverName, "env", name)
	}
	return nil
}

func (s jsonServers) remove(text []byte, launch Launch) ([]byte, error) {
	return editJSON(text, s.comments, func(d *document) error {
		if launch.runs(serverWords(d), "mcp") {
			d.remove("mcpServers", serverName)
			d.prune("mcpServers")
		}
		return nil
	})
}

func (s jsonServers) read(text []byte, launch Launch, into *Installed) error {
	d, err := parseDocument(text, s.comments)
	if err != nil || !launch.runs(serverWords(d), "mcp") {
		return err
	}
	into.Server, into.serverEnv = serverWords(d), map[string]string{}
	for i, word := range into.Server {
		into.Server[i] = expand(word)
	}
	for name, value := range get[map[string]string](d, "mcpServers", serverName, "env") {
		into.serverEnv[name] = expand(value)
	}
	return nil
}
