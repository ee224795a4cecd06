package hosts

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Imports returns a command for each thing that the user could import: the hosts'
// transcripts, and the instructions in a repository's root. flags name the memory.
func Imports(root string, flags []string) (commands []string) {
	add := func(path, format string) {
		commands = append(commands, "memrt import "+path+" "+Quote(slices.Concat([]string{"--format", format}, flags)...))
	}
	for _, name := range Names {
		if host, err := Find(name); err == nil && host.history != "" && hasTranscript(host.history) {
			add(fromHome(host.history), name)
		}
	}
	for _, name := range []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md"} {
		if info, err := os.Stat(filepath.Join(root, name)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if !isWorkingDirectory(root) {
			name = filepath.Join(root, name)
		}
		add(fromHome(name), "markdown")
	}
	return commands
}

func isWorkingDirectory(dir string) bool {
	here, _ := os.Stat(".")
	there, _ := os.Stat(dir)
	return os.SameFile(here, there)
}

// fromHome spells a path for a shell, with ~ where it can.
func fromHome(path string) string {
	if rest, ok := strings.CutPrefix(path, filepath.Clean(os.Getenv("HOME"))+"/"); ok {
		return "~/" + Quote(rest)
	}
	return Quote(path)
}

func hasTranscript(dir string) (found bool) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error { // What cannot be read has none.
		found = strings.HasSuffix(path, ".jsonl") || strings.HasSuffix(path, ".jsonl.zst")
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
