package projects

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/unixpath"
)

// Workspace is where the agent that an MCP server serves is at work. Most hosts start the
// server there, but some start it in the home directory and tell the place by roots.
type Workspace struct {
	Target hook.Target
	// Dir is where the server was started or, if Given, what the user has said.
	Dir   string
	Given bool
}

// IsUnexpanded reports whether a host has left a variable, such as ${workspaceFolder}, as it was written.
func IsUnexpanded(given string) bool { return strings.Contains(given, "${") }

// NeedsRoots reports whether the directory may not be the agent's.
func (w Workspace) NeedsRoots() bool {
	place := repository.Holding(w.Dir)
	return hook.NamedProject() == "" && (isEveryones(place) || !w.Given && !place.InGit)
}

// isEveryones reports whether a place is one where a host starts its servers for every workspace.
func isEveryones(place repository.Repository) bool {
	return place.Home == "/" || place.Home == unixpath.Resolve(os.Getenv("HOME"))
}

// Project returns that of the directory, if it is among the client's roots, or else that of the first.
func (w Workspace) Project(roots []string, writes bool) (project, doubt string) {
	place := repository.Holding(w.Dir)
	roots = slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return !filepath.IsAbs(root) })
	switch {
	case len(roots) > 0 && (isEveryones(place) || !slices.ContainsFunc(roots, func(root string) bool { return repository.Holding(root).Home == place.Home })):
		place = repository.Holding(roots[0])
	case isEveryones(place) && hook.NamedProject() == "":
		doubt = fmt.Sprintf("memrt was not told your workspace, so it is using the project of %s, which every workspace would share. "+
			`Give your workspace's absolute path as "project", and tell the user to start it as: memrt mcp --project DIR`, place.Root)
	}
	if writes {
		return w.Target.KeepProject(place), doubt
	}
	return w.Target.Project(place), doubt
}
