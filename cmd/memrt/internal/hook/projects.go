package hook

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/memrt/memrt/internal/spool"
)

// projectFile is only a cache, which lets people leave out the hash in a project's name.
func (t Target) projectFile(project string) string {
	return filepath.Join(t.Spool().Dir(), spool.ProjectsDir, project)
}

// NoteProject keeps the name of a repository's project, so that its base name finds it.
func (t Target) NoteProject(project string) {
	if !t.HasCaptured(project) {
		_ = os.MkdirAll(t.projectFile(""), 0o700)
		_ = os.WriteFile(t.projectFile(project), nil, 0o600)
	}
}

// HasCaptured reports whether a hook has captured in a repository's project.
func (t Target) HasCaptured(project string) bool {
	_, err := os.Lstat(t.projectFile(project))
	return err == nil
}

// ProjectsNamed returns the projects of the repositories with one base name.
func (t Target) ProjectsNamed(name string) (projects []string) {
	files, _ := os.ReadDir(t.projectFile(""))
	for _, file := range files {
		if hash, ok := strings.CutPrefix(file.Name(), name+"-"); ok && !strings.Contains(hash, "-") {
			projects = append(projects, file.Name())
		}
	}
	return projects
}
