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
	"github.com/memrt/memrt/runtime/owner"
)

// Named takes a name, a repository's base name or a directory. With a leading = it takes
// a name as it is. completed means that it has made a base name into a project's.
func Named(target hook.Target, given string) (project string, completed bool, err error) {
	if literal, ok := strings.CutPrefix(given, "="); ok && literal != "" {
		return literal, false, nil
	}
	if first, _, _ := strings.Cut(given, "/"); first == "." || first == ".." || filepath.IsAbs(given) {
		project, err = ofDirectory(target, given)
		return project, false, err
	}
	switch captured := target.ProjectsNamed(given); len(captured) {
	case 0:
		return given, false, nil
	case 1:
		return captured[0], true, nil
	default:
		return "", false, fmt.Errorf("%d repositories are named %s: give one's directory as --project, or one of %s", len(captured), given, strings.Join(captured, ", "))
	}
}

func ofDirectory(target hook.Target, given string) (string, error) {
	dir, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	project := hook.Project(repository.Holding(dir))
	switch _, err := os.Stat(dir); {
	case target.HasCaptured(project):
	case filepath.IsAbs(given):
		return given, nil // Other writers may name a project by its path.
	case err != nil:
		return "", fmt.Errorf("--project %s is not a directory; write --project '=%[1]s' if it is a name", given)
	}
	return project, nil
}

// ForNote returns the project that a note written here belongs to, or "" for none.
// It keeps a repository's project with the target, so that [Named] finds it by its base name.
func ForNote(ctx context.Context, target hook.Target, memory owner.Memory) (string, error) {
	if named := os.Getenv("MEMRT_PROJECT"); named != "" {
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
	if token, err := memory.WhoAmI(ctx); err != nil || len(token.Projects) > 0 && !slices.Contains(token.Projects, place.Project()) {
		return "", err
	}
	target.NoteProject(place.Project())
	return place.Project(), nil
}
