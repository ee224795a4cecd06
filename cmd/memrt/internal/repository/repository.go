// Package repository names the project that a directory belongs to. It reads
// git's files and never runs git.
//
// A hook links it, so it imports only the standard library.
package repository

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"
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
}

// Holding returns the repository that holds an absolute path.
func Holding(dir string) Repository {
	dir = filepath.Clean(dir)
	resolved := Resolve(dir)
	for root := resolved; ; root = filepath.Dir(root) {
		if home, ok := homeOf(root); ok {
			// A host names files by the same links as its directory.
			if spelt, ok := strings.CutSuffix(dir, strings.TrimPrefix(resolved, root)); ok && Resolve(spelt) == root {
				root = spelt
			}
			return Repository{Root: root, Home: home, InGit: true}
		}
		if root == filepath.Dir(root) {
			return Repository{Root: dir, Home: resolved}
		}
	}
}

// homeOf reports whether a directory is the top of a working tree.
func homeOf(root string) (string, bool) {
	git := filepath.Join(root, ".git")
	info, err := os.Stat(git)
	if err != nil {
		return "", false
	}
	if !info.IsDir() {
		git = follow(git, "gitdir:")
	}
	common := follow(filepath.Join(git, "commondir"), "")
	switch {
	case git == "" || common == "":
		return root, true // A main worktree or a submodule.
	case strings.HasPrefix(filepath.Base(common), "."):
		return filepath.Dir(common), true // Such as .git or .bare.
	}
	return common, true
}

// follow returns the path that a file names after a prefix, or "".
func follow(path, prefix string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxPointerBytes))
	target, ok := strings.CutPrefix(string(text), prefix)
	target = strings.TrimSpace(target)
	if !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	return Resolve(target)
}

// Resolve follows the symbolic links in as much of an absolute path as exists.
func Resolve(path string) string {
	existing, missing := "/", strings.TrimPrefix(filepath.Clean(path), "/")
	for missing != "" {
		first, rest, _ := strings.Cut(missing, "/")
		if _, err := os.Stat(filepath.Join(existing, first)); err != nil {
			break
		}
		existing, missing = filepath.Join(existing, first), rest
	}
	if resolved, err := filepath.EvalSymlinks(existing); err == nil {
		existing = resolved
	}
	return filepath.Join(existing, missing)
}

// Name is the repository's base name, which others may have too.
func (r Repository) Name() string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || c == '/' {
			return '_'
		}
		return c
	}, strings.TrimSuffix(filepath.Base(r.Home), ".git"))
}

// Project is the repository's name, and a hash of its place that sets it apart.
func (r Repository) Project() string {
	sum := sha256.Sum256([]byte(r.Home))
	return fmt.Sprintf("%.50s-%x", r.Name(), sum[:4])
}
