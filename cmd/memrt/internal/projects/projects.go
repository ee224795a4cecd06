// Package projects finds the project that a user means, by the name that hooks give it.
//
// It imports hook, repository and runtime/owner.
package projects

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/runtime/owner"
)

// Meant is a project that a user has named.
type Meant struct {
	Project string
	// Dir is absolute if the user gave a directory that exists, and is otherwise empty.
	Dir string
	// Completed means that a repository's base name was made into its project's.
	Completed bool
}

// Named takes a name, a repository's base name or a directory. With a leading = it takes a name as it is.
func Named(target hook.Target, given string) (Meant, error) {
	if literal, ok := strings.CutPrefix(given, "="); ok && literal != "" {
		return Meant{Project: literal}, nil
	}
	first, rest, _ := strings.Cut(given, "/")
	switch {
	case IsUnexpanded(given):
		return Meant{}, fmt.Errorf("the project %s has a variable that nothing expanded; write '=%[1]s' if it is a name", given)
	case first == "~":
		// No shell comes between a host and its server.
		return ofDirectory(target, filepath.Join(os.Getenv("HOME"), rest))
	case first == "." || first == ".." || filepath.IsAbs(given):
		return ofDirectory(target, given)
	}
	switch captured := withBaseName(target, given); len(captured) {
	case 0:
		return Meant{Project: given}, nil
	case 1:
		return Meant{Project: captured[0], Completed: captured[0] != given}, nil
	default:
		return Meant{}, fmt.Errorf("%d repositories are named %s: give one's directory as --project, or one of %s", len(captured), given, strings.Join(captured, ", "))
	}
}

// withBaseName returns the projects of the repositories that have a name now, or had it at first.
func withBaseName(target hook.Target, name string) []string {
	projects := target.ProjectsNamed(name)
	for _, c := range target.Places().Checkouts() {
		if (repository.Repository{Home: c.Home}).Name() == name && target.HasCaptured(c.Project) {
			projects = append(projects, c.Project)
		}
	}
	slices.Sort(projects)
	return slices.Compact(projects)
}

func ofDirectory(target hook.Target, given string) (Meant, error) {
	dir, err := filepath.Abs(given)
	if err != nil {
		return Meant{}, err
	}
	project := target.Project(repository.Holding(dir))
	if _, err := os.Stat(dir); err == nil {
		return Meant{Project: project, Dir: dir}, nil
	}
	for _, c := range target.Places().Checkouts() {
		if c.Home == unixpath.Resolve(dir) {
			return Meant{Project: c.Project}, nil
		}
	}
	switch {
	case target.HasCaptured(project):
		return Meant{Project: project}, nil
	case filepath.IsAbs(given):
		return Meant{Project: given}, nil // Other writers may name a project by its path.
	}
	return Meant{}, fmt.Errorf("--project %s is not a directory; write --project '=%[1]s' if it is a name", given)
}

// ForNote returns the project that a note written here belongs to, or "" for none.
// It keeps a repository's project with the target, so that [Named] finds it by its base name.
func ForNote(ctx context.Context, target hook.Target, memory owner.Memory) (string, error) {
	if named := hook.NamedProject(); named != "" {
		return named, nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("cannot tell which project this is, so give --project or --global: %w", err)
	}
	place := repository.Holding(dir)
	if !place.InGit {
		return "", nil
	}
	// A token that is bound to other projects writes in its own.
	if token, err := memory.WhoAmI(ctx); err != nil || len(token.Projects) > 0 && !slices.Contains(token.Projects, target.Project(place)) {
		return "", err
	}
	return target.KeepProject(place), nil
}
