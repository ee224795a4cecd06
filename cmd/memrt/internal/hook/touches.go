package hook

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/runtime/capture"
)

// maxBases bounds the directories that a call's relative paths are tried from.
const maxBases = 16

// Touches reports whether an observation may hold anything of an excluded path: it
// comes from there, its input names it, or its output has lines from it.
func (r Rules) Touches(cwd string, o *capture.Observation) bool {
	if len(r.Excluded) == 0 {
		return false
	}
	named, printed := commandWords(o.CommandLine()), []string{}
	eachString(o.Input, func(name, text string) {
		if name == "command" || name == "patch" {
			named = append(named, commandWords(text)...)
		} else if strings.Contains(name, "path") || strings.Contains(name, "file") || strings.Contains(name, "dir") ||
			name == "glob" || name == "cwd" || strings.HasPrefix(name, "include") {
			named = append(named, text)
		}
	})
	if o.Kind == capture.ToolCall || o.CommandLine() != "" {
		printed = sourcesOfLines(o.Text)
	}
	eachString(o.Output, func(name, text string) {
		// A file that was read or written may list paths, as .gitignore does.
		if name != "originalfile" && (name != "content" || !isFileTool(o.Tool)) {
			printed = append(printed, sourcesOfLines(text)...)
		}
	})
	named, printed = distinct(named), distinct(printed)
	bases := basesOf(cwd, named)
	return r.Covering(cwd) != "" || r.coversNamed(bases, named) || r.coversPrinted(append(bases, o.Root), printed)
}

func isFileTool(tool string) bool {
	return slices.Contains([]string{"Read", "Write", "read_file", "write_file"}, tool)
}

func distinct(paths []string) []string {
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" || len(path) > maxPathBytes })
}

// basesOf returns the directories that a call may have worked in, as after cd.
func basesOf(cwd string, named []string) []string {
	bases := []string{cwd}
	for _, path := range named {
		if info, err := os.Stat(absolute(cwd, path)); err == nil && info.IsDir() && len(bases) < maxBases {
			bases = append(bases, absolute(cwd, path))
		}
	}
	return bases
}

func (r Rules) coversNamed(bases, paths []string) bool {
	for _, base := range bases {
		for _, path := range paths {
			meant := []string{absolute(base, path)}
			if strings.ContainsAny(path, "*?[") {
				matched := unixpath.Glob(meant[0])
				// A shell's * passes over hidden files.
				meant = append(meant, slices.DeleteFunc(matched, func(file string) bool {
					return unixpath.Base(file)[0] == '.' && unixpath.Base(path)[0] != '.'
				})...)
			}
			if slices.ContainsFunc(meant, func(path string) bool { return r.Covering(path) != "" }) {
				return true
			}
		}
	}
	return false
}

// coversPrinted counts only a file that is there, since any word may begin a line.
func (r Rules) coversPrinted(bases, paths []string) bool {
	for _, base := range bases {
		resolved := unixpath.Resolve(base)
		for _, path := range paths {
			if r.coveringAsSpelt(absolute(base, path))+r.coveringAsSpelt(absolute(resolved, path)) == "" {
				continue
			}
			if info, err := os.Stat(absolute(base, path)); err == nil && !info.IsDir() {
				return true
			}
		}
	}
	return false
}

// sourcesOfLines returns the paths that an output gives as the source of its lines:
// before a colon or on a line alone, as grep does, or in the heading of a diff or a listing.
func sourcesOfLines(output string) (paths []string) {
	for line := range strings.Lines(output) {
		line = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(line), " <=="), " ---")
		for _, heading := range []string{"+++ b/", "--- a/", "==> ", "--- ", "File: "} {
			line = strings.TrimPrefix(line, heading)
		}
		path, _, _ := strings.Cut(line, ":")
		paths = append(paths, path)
	}
	return paths
}

// eachString visits the strings of a JSON value, with their members' names in lower case.
func eachString(data json.RawMessage, visit func(name, text string)) {
	var walk func(name string, value any)
	walk = func(name string, value any) {
		switch value := value.(type) {
		case string:
			visit(name, value)
		case []any:
			for _, item := range value {
				walk(name, item)
			}
		case map[string]any:
			for member, item := range value {
				walk(strings.ToLower(member), item)
			}
		}
	}
	var value any
	_ = json.Unmarshal(data, &value) // It is valid or absent.
	walk("", value)
}

// commandWords returns whatever in a shell command could be a path: each word, and
// each quoted span.
func commandWords(command string) []string {
	words := strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\n'\"`;|&<>()=,", c) })
	for _, quote := range []string{`'`, `"`} {
		for i, span := range strings.Split(command, quote) {
			if i%2 == 1 {
				words = append(words, span)
			}
		}
	}
	return words
}

func absolute(cwd, path string) string {
	for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, ok := strings.CutPrefix(path, home); ok {
			return unixpath.Join(os.Getenv("HOME"), rest)
		}
	}
	if unixpath.IsAbs(path) {
		return unixpath.Clean(path)
	}
	return unixpath.Join(cwd, path)
}
