// Package unixpath stands in for path/filepath in the packages that "memrt hook" imports.
// Go initialises path/filepath late, after libraries that would add a quarter to every hook's time.
// memrt runs on Unix alone, where package path does most of the same work.
//
// It imports only the standard library, and nothing that needs path/filepath.
package unixpath

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
)

// maxLinks is how many symbolic links one path may lead through, as on Linux.
const maxLinks = 40

// These are package path's, whose name nearly every caller has for a variable.
var (
	Base  = path.Base
	Clean = path.Clean
	Dir   = path.Dir
	IsAbs = path.IsAbs
	Join  = path.Join
	Match = path.Match
	Split = path.Split
)

// Abs joins a relative path to the working directory.
func Abs(name string) (string, error) {
	if IsAbs(name) {
		return Clean(name), nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return Join(dir, name), nil
}

// Glob returns the files that match an absolute pattern. A bad pattern matches none.
func Glob(pattern string) []string {
	matched, _ := fs.Glob(os.DirFS("/"), Clean(pattern)[1:])
	for i, name := range matched {
		matched[i] = "/" + name
	}
	return matched
}

// Resolve follows the symbolic links in as much of an absolute path as exists.
func Resolve(name string) string {
	existing, missing := "/", Clean(name)[1:]
	for links := 0; missing != ""; {
		first, rest, _ := strings.Cut(missing, "/")
		next := Join(existing, first)
		if _, err := os.Stat(next); err != nil {
			break
		}
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			existing, missing = next, rest
			continue
		}
		if IsAbs(target) {
			existing = "/"
		}
		missing, links = target+"/"+rest, links+1
	}
	return Join(existing, missing)
}

// Home returns the user's home directory.
func Home() string { return cmp.Or(os.Getenv("HOME"), "/") }

// ConfigHome returns where the user's programs keep their settings.
func ConfigHome() string { return xdgHome("XDG_CONFIG_HOME", ".config") }

// DataHome returns where they keep their data.
func DataHome() string { return xdgHome("XDG_DATA_HOME", ".local/share") }

func xdgHome(variable, underHome string) string {
	dir := os.Getenv(variable)
	for _, home := range []string{"~", "$HOME"} {
		if rest, found := strings.CutPrefix(dir, home); found {
			dir = Join(Home(), rest)
		}
	}
	switch {
	case IsAbs(dir):
		return dir
	case runtime.GOOS == "darwin":
		return Join(Home(), "Library", "Application Support")
	}
	return Join(Home(), underHome)
}
