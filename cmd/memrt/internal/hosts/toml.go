package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlServers is the config.toml of Codex.
type tomlServers struct {
	// hooksPath is the file of the hooks whose trust this one records.
	hooksPath string
}

var (
	serverKey = []string{"mcp_servers", serverName}
	errInline = errors.New("it has mcp_servers as an inline table or with dotted keys, which memrt cannot edit safely: give each server a table such as [mcp_servers.NAME]")
)

// codexConfig is what memrt reads of the file.
type codexConfig struct {
	Servers  map[string]any `toml:"mcp_servers"`
	Features map[string]any
	Hooks    struct {
		State map[string]struct {
			Enabled     *bool
			TrustedHash string `toml:"trusted_hash"`
		}
	}
}

func parseTOML(text []byte) (config codexConfig, err error) {
	var members map[string]any
	if err := toml.Unmarshal(text, &members); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return config, fmt.Errorf("line %d is not TOML: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return config, fmt.Errorf("it is not TOML: %w", err)
	}
	if _, isTable := members[serverKey[0]].(map[string]any); !isTable && members[serverKey[0]] != nil {
		return config, errors.New("mcp_servers must be a table, as Codex expects")
	}
	if err := toml.Unmarshal(text, &config); err != nil {
		return config, fmt.Errorf("its hooks or features are not as Codex expects: %w", err)
	}
	return config, nil
}

// server returns the words of the server with memrt's name, or nil if there is none,
// and the names of the variables that it is passed.
func (c codexConfig) server() (words, forwarded []string) {
	if c.Servers[serverName] == nil {
		return nil, nil
	}
	entry, _ := c.Servers[serverName].(map[string]any)
	args, _ := entry["args"].([]any)
	words = []string{fmt.Sprint(entry["command"])}
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	variables, _ := entry["env_vars"].([]any)
	for _, variable := range variables {
		if table, ok := variable.(map[string]any); ok {
			variable = table["name"]
		}
		forwarded = append(forwarded, fmt.Sprint(variable))
	}
	return words, forwarded
}

func tomlServer(text []byte) (words, forwarded []string, err error) {
	config, err := parseTOML(text)
	words, forwarded = config.server()
	return words, forwarded, err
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
	found, forwarded, err := tomlServer(text)
	words := launch.words(serverCommand...)
	missing := without(launch.Variables, forwarded)
	switch {
	case err != nil, slices.Equal(found, words) && len(missing) == 0:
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
	text = forward(text, missing)
	if now, forwarded, _ := tomlServer(text); !slices.Equal(now, words) || len(without(missing, forwarded)) > 0 {
		return nil, errInline
	}
	return text, nil
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// forward adds names to the server's env_vars, before any that the user has put there.
func forward(text []byte, names []string) []byte {
	const namesInLine = 4
	statements, newline := serverStatements(text), lineBreak(text)
	listed := ""
	for line := range slices.Chunk(names, namesInLine) {
		listed += newline + `  "` + strings.Join(line, `", "`) + `",`
	}
	find := func(key string) int {
		return slices.IndexFunc(statements, func(s statement) bool { return s.key == key && !s.header })
	}
	switch list, args := find("env_vars"), find("args"); {
	case len(names) == 0:
		return text
	case list >= 0:
		at := statements[list].start + bytes.IndexByte(text[statements[list].start:], '[') + 1
		return slices.Concat(text[:at], []byte(listed+newline), text[at:])
	case args >= 0:
		rest, _, _ := bytes.Cut(text[statements[args].end:], []byte(newline))
		at := statements[args].end + len(rest)
		return slices.Concat(text[:at], []byte(newline+"env_vars = ["+listed+newline+"]"), text[at:])
	}
	return text
}

func (tomlServers) remove(text []byte, launch Launch) ([]byte, error) {
	if found, _, err := tomlServer(text); !launch.runs(found, "mcp") {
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
	if now, _, err := tomlServer(text); now != nil || err != nil {
		return nil, errInline
	}
	return text, nil
}

// read takes the hooks to have been read first.
func (t tomlServers) read(text []byte, launch Launch, into *Installed) error {
	config, err := parseTOML(text)
	if words, forwarded := config.server(); launch.runs(words, "mcp") {
		entry, _ := config.Servers[serverName].(map[string]any)
		env, _ := entry["env"].(map[string]any)
		into.Server, into.forwarded, into.serverEnv = words, forwarded, map[string]string{}
		for name, value := range env {
			into.serverEnv[name] = fmt.Sprint(value)
		}
	}
	if config.Features["hooks"] == false || config.Features["codex_hooks"] == false {
		into.DisabledBy = "hooks = false under [features]"
	}
	// Codex may have named the file by its real path.
	realDir, _ := filepath.EvalSymlinks(filepath.Dir(t.hooksPath))
	wordStart := regexp.MustCompile(`\B[A-Z]`)
	for _, event := range slices.Sorted(maps.Keys(into.Hooks)) {
		place := ":" + strings.ToLower(wordStart.ReplaceAllString(event, "_$0")) + ":" + into.places[event]
		state := cmp.Or(config.Hooks.State[t.hooksPath+place], config.Hooks.State[filepath.Join(realDir, filepath.Base(t.hooksPath))+place])
		if state.TrustedHash == "" || state.Enabled != nil && !*state.Enabled {
			into.Untrusted = append(into.Untrusted, event)
		}
	}
	return err
}
