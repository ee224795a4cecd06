package hosts

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Process is a program as a host starts it. An empty Dir is the working directory.
type Process struct {
	Words, Env []string
	Dir        string
}

// Server returns the MCP server as the host would start it, if the host were started here.
func (h Host) Server(installed Installed) Process {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return h.inherits != nil && !h.inherits(name) && !slices.Contains(installed.forwarded, name)
	})
	for name, value := range installed.serverEnv {
		env = append(env, name+"="+value)
	}
	return Process{Words: installed.Server, Env: env, Dir: h.ServerDir}
}

// expand fills in the variables of a JSON setting: ${NAME}, ${env:NAME} and
// ${NAME:-default}. The workspace is the working directory.
func expand(text string) string {
	return regexp.MustCompile(`\$\{[^}]+\}`).ReplaceAllStringFunc(text, func(variable string) string {
		name, fallback, _ := strings.Cut(strings.TrimPrefix(variable[2:len(variable)-1], "env:"), ":-")
		if name == "workspaceFolder" {
			dir, _ := os.Getwd() // The server says what is wrong with an empty one.
			return dir
		}
		return cmp.Or(os.Getenv(name), fallback)
	})
}
