package repository

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/places"
	"github.com/memrt/memrt/internal/unixpath"
)

// machine has real repositories, and a book of them.
type machine struct {
	t     *testing.T
	top   string
	namer Namer
	inUse map[string]bool
}

func newMachine(t *testing.T) *machine {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	m := &machine{t: t, top: unixpath.Resolve(t.TempDir()), inUse: map[string]bool{}}
	m.namer = Namer{Book: places.For(t.TempDir(), "", ""), InUse: func(project string) bool { return m.inUse[project] }}
	m.run(`git config --global user.name n; git config --global user.email n@example.com; git config --global protocol.file.allow always`)
	return m
}

// run has a shell function, new DIR [ORIGIN], which makes a repository with a commit.
func (m *machine) run(script string) {
	m.t.Helper()
	const prelude = `new() { git init -q $1; git -C $1 commit -q --allow-empty -m first; [ -z "$2" ] || git -C $1 remote add origin "$2"; }; `
	cmd := exec.CommandContext(m.t.Context(), "/bin/sh", "-ec", prelude+script)
	cmd.Dir, cmd.Env = m.top, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.top}
	if output, err := cmd.CombinedOutput(); err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// use works in a directory, as a hook does.
func (m *machine) use(dir string) string {
	m.t.Helper()
	r := Holding(filepath.Join(m.top, dir))
	read := m.namer.Project(r)
	project, err := m.namer.Keep(r)
	if err != nil || project != read {
		m.t.Fatalf("%s is %s to a reader, and %s to a writer: %v", dir, read, project, err)
	}
	m.inUse[project] = true
	return project
}

// pathName is the name that a directory's path alone gives.
func (m *machine) pathName(dir string) string {
	sum := sha256.Sum256([]byte(filepath.Join(m.top, dir)))
	return fmt.Sprintf("%s-%x", filepath.Base(dir), sum[:4])
}

// Each step is a command, or DIR=P: work in DIR, which must be the project that P stands for, and no other's.
func TestAProjectFollowsItsRepository(t *testing.T) {
	const shop, fork = "git@example.com:team/shop.git", "git@example.com:ana/shop.git"
	for name, steps := range map[string][]string{
		"renamed twice":          {"new a", "a=1", "mv a b", "b=1", "mkdir x; mv b x/c", "x/c=1"},
		"renamed with a new URL": {"new a " + shop, "a=1", "mv a b; git -C b remote set-url origin " + fork, "b=1"},
		"moved to another disk":  {"new a", "a=1", "cp -a a b; rm -rf a", "b=1", "mv b c", "c=1"},
		"another at the old path": {
			"new a", "a=1", "mv a b; new a", "a=2", "b=1", "a=2", "mv a c; mkdir a", "a=3", "c=2",
		},
		"two that swap names":      {"new a; new b", "a=1", "b=2", "mv a x; mv b a; mv x b", "a=2", "b=1"},
		"a worktree":               {"new a; git -C a worktree add -q ../w", "w=1", "mv w v", "v=1", "mv a b", "b=1"},
		"worktrees of a bare one":  {"new s; git clone -q --bare s a/.bare; echo 'gitdir: ./.bare' > a/.git; git -C a worktree add -q w", "a/w=1", "a=1"},
		"a submodule":              {"new s; new a; git -C a submodule -q add ../s sub", "a=1", "a/sub=2", "mv a b", "b/sub=2"},
		"cloned again":             {"new a " + shop, "a=1", "rm -rf a; new a " + shop, "a=1", "rm -rf a; new b " + shop, "b=1", "git -C b remote set-url origin " + fork, "b=1"},
		"cloned from this machine": {"new a; git clone -q a b; new c; git clone -q file://$PWD/c d", "a=1", "b=1", "d=2", "c=2"},
		"clones of a bare one":     {"new s; git clone -q --bare s s.git; git clone -q s.git a; git clone -q ./s.git/ b", "a=1", "b=1"},
		"pushed, then cloned":      {"new a", "a=1", "git -C a remote add origin " + shop + "; new b " + shop, "b=1", "a=1"},
		"a clone of a renamed one": {"new a", "a=1", "mv a b; git clone -q b c", "c=1"},
		"a fork":                   {"new a " + shop + "; new b " + fork, "a=1", "b=2"},
		"a clone that forks":       {"new a " + shop + "; new b " + shop, "a=1", "b=1", "git -C b remote set-url origin " + fork, "b=2", "a=1"},
		"a kit cloned twice":       {"new a " + shop, "a=1", "git -C a remote set-url origin " + fork + "; new b " + shop, "b=2", "a=1"},
		"copies of a kit": {
			"new kit", "kit=1", "cp -a kit a", "a=2", "rm -rf a; cp -a kit b", "b=3", "mv b c", "c=3", "kit=1",
		},
		"copies with an origin": {
			"new a " + shop, "a=1", "cp -a a b; cp -a a c; cp -a a d; git -C c remote remove origin; git -C d remote set-url origin " + fork,
			"b=1", "c=2", "d=3",
		},
		"a copy seen before its renamed original": {"new a", "a=1", "cp -a a copy; mv a b", "copy=1", "b=1"},
		"no room for a mark": {
			"new a " + shop + "; mkdir a/.git/memrt-mark", "a=1", "a=1", "mv a b", "b=1", "new c; mkdir c/.git/memrt-mark", "c=2", "rmdir c/.git/memrt-mark", "c=2",
		},
		"files that point at another's": {
			"new a " + shop + "; git -C a worktree add -q ../w", "a=1",
			"mkdir b; echo 'gitdir: ../a/.git' > b/.git", "b=2",
			"mkdir c; ln -s ../a/.git c/.git", "c=3",
			"mkdir -p d/x; echo 'gitdir: x' > d/.git; echo ../../a/.git > d/x/commondir", "d=4",
			"mkdir e; cp w/.git e/.git", "e=5",
			"new f; cp a/.git/memrt-mark a/.git/config f/; cp a/.git/memrt-mark f/.git/", "f=6",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, projects, labels := newMachine(t), map[string]string{}, map[string]string{}
			for _, step := range steps {
				dir, label, isUse := strings.Cut(step, "=")
				if !isUse {
					m.run(step)
					continue
				}
				project := m.use(dir)
				if projects[label] == "" && labels[project] == "" {
					projects[label], labels[project] = project, label
				}
				if projects[label] != project {
					t.Fatalf("%s: got %s, among %v", step, project, projects)
				}
			}
		})
	}
}

func TestClonesJoinHoweverTheirOriginIsSpelt(t *testing.T) {
	m := newMachine(t)
	seen := map[string]bool{}
	for i, spellings := range [][]string{
		{
			"git@example.com:team/shop.git", "https://example.com/team/shop", "https://ana:p#ss;w@rd@Example.com/Team/shop.git/",
			"ssh://git@example.com:2222/team/shop.git", "ssh://git@ssh.example.com:443/team/shop", "example.com:/team/shop", "https://example.com/team/shop.git?token=x",
		},
		{"https://example.org/team/shop"},
		{"https://example.com/team/shop2"},
		{"git@ssh.dev.azure.com:v3/team/web/shop", "https://team@dev.azure.com/team/web/_git/shop"},
	} {
		for j, url := range spellings {
			dir := fmt.Sprintf("r%d-%d", i, j)
			m.run("new " + dir + " '" + url + "'; git -C " + dir + " remote add upstream git@example.com:kit/shop")
			seen[m.use(dir)] = true
			if len(seen) != i+1 {
				t.Fatalf("%s makes the projects %v", url, seen)
			}
		}
	}
}

func TestNamesFromBeforeTheBookStand(t *testing.T) {
	m := newMachine(t)
	m.run("new a git@example.com:shop; new b git@example.com:shop; new c; git clone -q c d; new e")
	for _, dir := range []string{"a", "b", "c"} {
		m.inUse[m.pathName(dir)] = true
	}
	for _, use := range [][2]string{{"a", "a"}, {"b", "b"}, {"d", "c"}, {"c", "c"}, {"e", "e"}} {
		if got := m.use(use[0]); got != m.pathName(use[1]) {
			t.Errorf("%s is %s, want %s", use[0], got, m.pathName(use[1]))
		}
	}
	m.run(`mv b moved; [ -z "$(git -C moved status --porcelain --ignored)" ]`)
	if got := m.use("moved"); got != m.pathName("b") {
		t.Errorf("b has become %s", got)
	}
}
