package repository

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestProjectsOfRealRepositories(t *testing.T) {
	m := newMachine(t)
	top := m.top
	m.run(`
		git init -q a/api; git init -q b/api; mkdir -p a/api/src/deep plain
		git -C a/api commit -q --allow-empty -m first
		git -C a/api worktree add -q ../../feature
		git clone -q --bare a/api bare.git; git -C bare.git worktree add -q ../one; git -C bare.git worktree add -q ../two
		git init -q a/api/nested; ln -s a/api link`)
	seen := map[string]bool{}
	for _, group := range []struct {
		name string
		// roots gives the root of each directory.
		roots map[string]string
	}{
		{"api", map[string]string{"a/api": "a/api", "a/api/src/deep": "a/api", "a/api/deleted": "a/api", "feature": "feature", "link/src": "link"}},
		{"api", map[string]string{"b/api": "b/api"}},
		{"bare", map[string]string{"one": "one", "two": "two"}},
		{"nested", map[string]string{"a/api/nested": "a/api/nested"}},
		{"plain", map[string]string{"plain": "plain"}},
	} {
		before := len(seen)
		for dir, root := range group.roots {
			found := Holding(filepath.Join(top, dir))
			seen[m.namer.Project(found)] = true
			if found.Root != filepath.Join(top, root) || !strings.HasPrefix(m.namer.Project(found), group.name+"-") {
				t.Errorf("%s is in %+v, as %s", dir, found, m.namer.Project(found))
			}
		}
		if len(seen) != before+1 {
			t.Errorf("%v must have one new project, but all are now %v", group.roots, seen)
		}
	}
}
