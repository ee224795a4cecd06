package repository

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestProjectsOfRealRepositories(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	top := t.TempDir()
	script := exec.CommandContext(t.Context(), "/bin/sh", "-ec", `
		git init -q a/api; git init -q b/api; mkdir -p a/api/src/deep plain
		git -C a/api -c user.name=n -c user.email=n@example.com commit -q --allow-empty -m first
		git -C a/api worktree add -q ../../feature
		git clone -q --bare a/api bare.git; git -C bare.git worktree add -q ../one; git -C bare.git worktree add -q ../two
		git init -q a/api/nested; ln -s a/api link`)
	script.Dir, script.Env = top, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + top}
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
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
			seen[found.Project()] = true
			if found.Root != filepath.Join(top, root) || !strings.HasPrefix(found.Project(), group.name+"-") {
				t.Errorf("%s is in %+v, as %s", dir, found, found.Project())
			}
		}
		if len(seen) != before+1 {
			t.Errorf("%v must have one new project, but all are now %v", group.roots, seen)
		}
	}
}
