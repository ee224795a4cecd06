// Package repository names the project that a directory belongs to. It reads
// git's files and never runs git.
//
// A hook links it, so it imports only package places and the standard library.
package repository

import (
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/memrt/memrt/internal/unixpath"
)

// maxPointerBytes bounds a file of git's that holds a path.
const maxPointerBytes = 8 << 10

// Repository is a git repository, or a directory that is in none.
type Repository struct {
	// Root is the top of the working tree, spelt as the directory was.
	Root string
	// Home is what all worktrees share: the main one, or a bare repository. It
	// has no symbolic links.
	Home string
	// InGit is false for a directory that no git repository holds.
	InGit bool

	// git is the git directory that all worktrees share, or "" if none is known to be its own.
	git string
}

// Holding returns the repository that holds an absolute path.
func Holding(dir string) Repository {
	dir = unixpath.Clean(dir)
	resolved := unixpath.Resolve(dir)
	for root := resolved; ; root = unixpath.Dir(root) {
		if r, ok := toppedBy(root); ok {
			// A host names files by the same links as its directory.
			if spelt, ok := strings.CutSuffix(dir, strings.TrimPrefix(resolved, root)); ok && unixpath.Resolve(spelt) == root {
				r.Root = spelt
			}
			return r
		}
		if root == unixpath.Dir(root) {
			return Repository{Root: dir, Home: resolved}
		}
	}
}

// toppedBy reports whether a directory is the top of a working tree. Files that came in an
// archive could point at any git directory, so one elsewhere counts only if it points back.
func toppedBy(root string) (Repository, bool) {
	r, dotGit := Repository{Root: root, Home: root, InGit: true}, unixpath.Join(root, ".git")
	if _, err := os.Stat(dotGit); err != nil {
		return r, false
	}
	if info, err := os.Lstat(dotGit); err == nil && info.IsDir() {
		r.git = dotGit
		return r, true
	}
	git := follow(dotGit, "gitdir:")
	if git == "" {
		return r, true
	}
	if common := commonDir(git, dotGit); common != "" {
		r.git, r.Home = common, common
		if strings.HasPrefix(unixpath.Base(common), ".") {
			r.Home = unixpath.Dir(common) // Such as .git or .bare.
		}
	} else if tree := (Repository{git: git}).setting("core", "worktree"); unixpath.Dir(git) == root || tree != "" && from(git, tree) == root {
		r.git = git // Such as .bare, or that of a submodule.
	}
	return r, true
}

// commonDir returns the git directory that a linked worktree shares, or "" if it is not one.
func commonDir(git, dotGit string) string {
	common := follow(unixpath.Join(git, "commondir"), "")
	if common == "" || unixpath.Dir(git) != unixpath.Join(common, "worktrees") {
		return ""
	}
	// Git still works in a worktree that was moved without its knowledge.
	back := follow(unixpath.Join(git, "gitdir"), "")
	if _, err := os.Lstat(back); err == nil && back != dotGit {
		return ""
	}
	return common
}

// follow returns the path that a file names after a prefix, or "".
func follow(path, prefix string) string {
	target, ok := strings.CutPrefix(readFile(path, maxPointerBytes), prefix)
	target = strings.TrimSpace(target)
	if !ok || target == "" {
		return ""
	}
	return from(unixpath.Dir(path), target)
}

// from resolves a path that may be relative to a directory.
func from(dir, path string) string {
	if !unixpath.IsAbs(path) {
		path = unixpath.Join(dir, path)
	}
	return unixpath.Resolve(path)
}

// readFile returns the start of a regular file, or "".
func readFile(path string, maxBytes int64) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxBytes))
	return string(text)
}

// Name is the repository's base name, which others may have too.
func (r Repository) Name() string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || c == '/' {
			return '_'
		}
		return c
	}, strings.TrimSuffix(unixpath.Base(r.Home), ".git"))
}
