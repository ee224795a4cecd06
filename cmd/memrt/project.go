package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
)

// heldProject keeps what --project was given until the data directory is known.
type heldProject struct {
	pflag.Value
	given []string
}

func (h *heldProject) Set(text string) error {
	if text == "" {
		return h.Value.Set(text)
	}
	h.given = append(h.given, text)
	return nil
}

// holdProject lets any command's --project be a directory, such as ".". What it
// returns gives the flag the name that hooks have for that repository.
func (a *app) holdProject(flags *pflag.FlagSet) (resolve func() error) {
	held := new(heldProject)
	if flag := flags.Lookup("project"); flag != nil {
		held.Value, flag.Value = flag.Value, held
	}
	return func() error {
		for _, given := range held.given {
			project, err := a.projectNamed(given)
			if err == nil {
				err = held.Value.Set(project)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func (a *app) projectNamed(given string) (string, error) {
	if literal, ok := strings.CutPrefix(given, "="); ok && literal != "" {
		return literal, nil
	}
	first, _, _ := strings.Cut(given, "/")
	if first != "." && first != ".." && !filepath.IsAbs(given) {
		return a.capturedProject(given)
	}
	dir, err := filepath.Abs(given)
	if err != nil {
		return "", err
	}
	project := hook.Project(repository.Holding(dir))
	switch _, err := os.Stat(dir); {
	case filepath.IsAbs(given) && !a.hookTarget().HasCaptured(project):
		return given, nil // Other writers may name a project by its path.
	case err != nil && !a.hookTarget().HasCaptured(project):
		return "", fmt.Errorf("--project %s is not a directory; write --project '=%[1]s' if it is a name", given)
	}
	return project, nil
}

// capturedProject completes the name of a repository that hooks have captured in.
func (a *app) capturedProject(name string) (string, error) {
	switch projects := a.hookTarget().ProjectsNamed(name); len(projects) {
	case 0:
		return name, nil
	case 1:
		a.notes.labelled(dim("note:"), fmt.Sprintf("using the repository's project %s; --project '=%s' takes the name as it is", projects[0], name))
		return projects[0], nil
	default:
		return "", fmt.Errorf("%d repositories are named %s: give one's directory as --project, or one of %s", len(projects), name, strings.Join(projects, ", "))
	}
}

// currentProject returns the project that a note written here belongs to, or "" for none.
func (a *app) currentProject(ctx context.Context) (string, error) {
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
	memory, err := a.memory(ctx)
	if err != nil {
		return "", err
	}
	// A token that is bound to other projects writes in its own.
	if token, err := memory.WhoAmI(ctx); err != nil || len(token.Projects) > 0 && !slices.Contains(token.Projects, place.Project()) {
		return "", err
	}
	a.hookTarget().NoteProject(place.Project())
	return place.Project(), nil
}

func inProject(project string) string {
	if project == "" {
		return ""
	}
	return ", in the project " + project
}
