package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlServers is the config.toml of Codex.
type tomlServers struct{}

var (
	serverKey = []string{"mcp_servers", serverName}
	errInline = errors.New("it has mcp_servers as an inline table or with dotted keys, which memrt cannot edit safely: give each server a table such as [mcp_servers.NAME]")
)

// tomlServer returns the words of the server with memrt's name, or nil if there is none.
func tomlServer(text []byte) ([]string, error) {
	var config map[string]any
	if err := toml.Unmarshal(text, &config); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return nil, fmt.Errorf("line %d is not TOML: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return nil, fmt.Errorf("it is not TOML: %w", err)
	}
	servers, isTable := config[serverKey[0]].(map[string]any)
	if !isTable && config[serverKey[0]] != nil {
		return nil, errors.New("mcp_servers must be a table, as Codex expects")
	}
	if servers[serverName] == nil {
		return nil, nil
	}
	entry, _ := servers[serverName].(map[string]any)
	args, _ := entry["args"].([]any)
	words := []string{fmt.Sprint(entry["command"])}
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	return words, nil
}

// statement is a table's header or a key with its value, below memrt's table.
type statement struct {
	// key is what follows mcp_servers.memrt.
	key        string
	header     bool
	start, end int
}

// serverStatements lists them last first, so that each can be edited in turn.
func serverStatements(text []byte) []statement {
	var found []statement
	var table []string
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		s := statement{header: expression.Kind != unstable.KeyValue, start: int(expression.Raw.Offset)}
		s.end = s.start + int(expression.Raw.Length)
		var key []string
		for parts := expression.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			if s.header {
				s.start = bytes.LastIndexByte(text[:parts.Node().Raw.Offset], '\n') + 1
				s.end = int(parts.Node().Raw.Offset)
			}
		}
		if s.header {
			table = key
		} else {
			key = slices.Concat(table, key)
		}
		if len(table) >= len(serverKey) && slices.Equal(table[:len(serverKey)], serverKey) {
			s.key = strings.Join(key[len(serverKey):], ".")
			found = append(found, s)
		}
	}
	slices.Reverse(found)
	return found
}

func (tomlServers) add(text []byte, launch Launch) ([]byte, error) {
	found, err := tomlServer(text)
	words := launch.words("mcp")
	switch {
	case err != nil, slices.Equal(found, words):
		return text, err
	case found != nil && !launch.runs(found, "mcp"):
		return nil, errForeignServer
	}
	lines := map[string]string{}
	for key, value := range map[string]any{"command": words[0], "args": words[1:]} {
		line, err := toml.Marshal(map[string]any{key: value})
		if err != nil {
			return nil, err
		}
		lines[key] = string(bytes.TrimSpace(line))
	}
	if found == nil {
		table := []string{"[" + strings.Join(serverKey, ".") + "]", lines["command"], lines["args"], ""}
		if len(text) > 0 {
			table = slices.Insert(table, 0, "")
		}
		text = slices.Concat(text, []byte(strings.Join(table, lineBreak(text))))
	}
	for _, s := range serverStatements(text) {
		if line, ok := lines[s.key]; ok && !s.header {
			text = slices.Concat(text[:s.start], []byte(line), text[s.end:])
		}
	}
	if now, _ := tomlServer(text); !slices.Equal(now, words) {
		return nil, errInline
	}
	return text, nil
}

func (tomlServers) remove(text []byte, launch Launch) ([]byte, error) {
	if found, err := tomlServer(text); !launch.runs(found, "mcp") {
		return text, err
	}
	for _, s := range serverStatements(text) {
		before := text[:bytes.LastIndexByte(text[:s.start], '\n')+1]
		_, after, _ := bytes.Cut(text[s.end:], []byte("\n"))
		if s.header && s.key == "" && len(after) == 0 {
			before = bytes.TrimSuffix(before, []byte(lineBreak(text))) // The one that add put first.
		}
		text = slices.Concat(before, after)
	}
	if now, err := tomlServer(text); now != nil || err != nil {
		return nil, errInline
	}
	return text, nil
}

func (tomlServers) read(text []byte, launch Launch, into *Installed) error {
	found, err := tomlServer(text)
	if launch.runs(found, "mcp") {
		into.Server = found
	}
	return err
}
