package hook

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/places"
	"github.com/memrt/memrt/runtime/capture"
)

// NamedProject returns the project that the environment gives to every directory, or "".
func NamedProject() string { return os.Getenv("MEMRT_PROJECT") }

// Places returns what is kept of the checkouts and sessions that write to the target.
func (t Target) Places() places.Book { return places.For(t.Data, t.Server, t.Tenant) }

func (t Target) namer() repository.Namer {
	return repository.Namer{Book: t.Places(), InUse: t.HasCaptured}
}

// Project returns the project of what is done in a repository. It writes nothing.
func (t Target) Project(place repository.Repository) string {
	return cmp.Or(NamedProject(), t.namer().Project(place))
}

// KeepProject is [Target.Project] for a writer: the repository will have the same
// project after a move, and so will its clones.
func (t Target) KeepProject(place repository.Repository) string {
	if named := NamedProject(); named != "" {
		return named
	}
	project, err := t.namer().Keep(place)
	if err != nil {
		t.Report(faultPlace, Cause(err))
	}
	t.noteProject(project)
	return project
}

// placeInSession gives an observation the project that its session began in, wherever the
// agent has gone since. It reports false if the rules now exclude that project.
func (c *Call) placeInSession(rules Rules) bool {
	o := &c.Observation
	began, known := c.Places().Session(o.Session)
	switch {
	case NamedProject() != "":
		o.Project = NamedProject()
	case !known || o.Kind == capture.SessionStart && o.Text == "startup" || began.Guessed && isUnrelated(c.place, began):
		o.Project, c.beginsSession = c.Project(c.place), true
	case began.Home == c.place.Home:
		o.Project = began.Project // Another worktree has a root of its own.
	default:
		o.Project, o.Root = began.Project, began.Root
		return rules.Excluding(repository.Repository{Root: began.Root, Home: began.Home}) == ""
	}
	return true
}

// isUnrelated reports whether a place has as good a claim to a session as the one where it
// was first seen: it is not within that, and is a repository if that was one.
func isUnrelated(place repository.Repository, first places.Session) bool {
	within := place.Home == first.Home || strings.HasPrefix(place.Home, first.Home+"/") || strings.HasPrefix(place.Root, first.Root+"/")
	return !within && (place.InGit || !repository.Holding(first.Root).InGit)
}

// keepPlace records what [Call.placeInSession] has found. With each prompt it looks at the
// repository again, which the agent may have made, or given an origin, in the last turn.
func (c *Call) keepPlace() {
	o := &c.Observation
	if c.beginsSession {
		began := places.Session{Project: c.KeepProject(c.place), Root: c.place.Root, Home: c.place.Home, Guessed: o.Kind != capture.SessionStart}
		if err := c.Places().KeepSession(o.Session, began); err != nil {
			c.Report(faultPlace, Cause(err))
		}
	} else if slices.Contains([]capture.Kind{capture.Prompt, capture.ClosingMessage}, o.Kind) && c.Project(c.place) == o.Project {
		c.KeepProject(c.place)
	}
}
