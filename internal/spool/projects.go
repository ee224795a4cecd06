package spool

import (
	"errors"
	"slices"

	"github.com/memrt/memrt/internal/unixpath"
)

// ProjectsDir is where, in a spool's directory, hooks keep an empty file named
// for each project that they have captured in.
const ProjectsDir = "projects"

// Projects returns the names in [ProjectsDir].
func (s Spool) Projects() []string {
	names, _ := readNames(unixpath.Join(s.dir, ProjectsDir)) // Hooks could not have written there either.
	return names
}

// RemoveProjects durably removes some of those names.
func (s Spool) RemoveProjects(projects []string) (err error) {
	dir := unixpath.Join(s.dir, ProjectsDir)
	names, unreadable := readNames(dir)
	if unreadable != nil {
		return nil //nolint:nilerr // As in Projects.
	}
	for _, name := range names {
		if slices.Contains(projects, name) {
			err = errors.Join(err, removeFile(unixpath.Join(dir, name)))
		}
	}
	return errors.Join(err, syncRemovals(dir))
}
