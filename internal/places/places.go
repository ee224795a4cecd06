// Package places keeps, in a data directory, which project each checkout of a
// repository and each session of an agent belongs to. Any number of processes may
// use it at once. docs/internals/storage.md describes the files.
//
// A hook links it, so it imports only the standard library.
package places

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/unixpath"
)

const (
	format = 1

	checkoutsDir, sessionsDir = "checkouts", "sessions"
	// maxFiles bounds each directory. Past it, the tenth that was written longest ago goes.
	maxFiles = 2000
)

// Checkout is a repository, with all its worktrees, as it was last seen.
type Checkout struct {
	Project string `json:"project"`
	Home    string `json:"home"`
	Identity
	// Joined means that it has its project as a clone of another checkout.
	Joined bool      `json:"joined,omitempty"`
	Seen   time.Time `json:"seen"`
}

// Identity is what a git directory shows of which repository it is.
type Identity struct {
	// Mark is a random word, which a move and a copy both keep. It is empty if none has been written.
	Mark string `json:"mark,omitempty"`
	// Stamp is of the mark's file, and only a move within a file system keeps it.
	Stamp string `json:"stamp,omitempty"`
	// Origin is a hash of where it was cloned from, or is empty.
	Origin string `json:"origin,omitempty"`
}

// Session is where an agent's session began.
type Session struct {
	Project string `json:"project"`
	Root    string `json:"root"`
	Home    string `json:"home"`
	// Guessed means that its start was missed, and this is where it was first seen.
	Guessed bool `json:"guessed,omitempty"`
}

// Book is the places of a data directory, as they are kept for one memory. A
// checkout has the same project in every memory, but each forgets only its own entry.
type Book struct{ dir, tag string }

// For returns the book of a tenant, of a server or, with none, of the directory's own store.
func For(dataDir, server, tenant string) Book {
	server = strings.TrimRight(strings.TrimPrefix(server, "http://"), "/")
	return Book{unixpath.Join(dataDir, "places"), Digest(server, cmp.Or(tenant, "default"))[:8]}
}

// Digest returns a hash of some texts that can name a file.
func Digest(texts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

func (b Book) path(dir string, key ...string) string {
	return unixpath.Join(b.dir, dir, b.tag+"-"+Digest(key...))
}

// Checkouts returns those of every memory, the last seen first.
func (b Book) Checkouts() (checkouts []Checkout) {
	for _, path := range b.files(checkoutsDir, "") {
		if c, ok := read[Checkout](path); ok {
			checkouts = append(checkouts, c)
		}
	}
	slices.SortFunc(checkouts, func(a, b Checkout) int { return b.Seen.Compare(a.Seen) })
	return checkouts
}

// KeepCheckout writes a checkout in the place of its earlier entries.
func (b Book) KeepCheckout(c Checkout, earlier []Checkout) error {
	const refreshEvery = 24 * time.Hour
	path := b.path(checkoutsDir, c.Mark, c.Home)
	kept, _ := read[Checkout](path)
	c.Seen = kept.Seen
	if c == kept && time.Since(kept.Seen) < refreshEvery && len(earlier) > 0 && earlier[0].Home == c.Home {
		return nil
	}
	c.Seen = time.Now().UTC()
	if err := b.write(checkoutsDir, path, c); err != nil {
		return err
	}
	var replaced []string
	for _, e := range earlier {
		if old := b.path(checkoutsDir, e.Mark, e.Home); old != path {
			replaced = append(replaced, old)
		}
	}
	return remove(replaced)
}

// Session returns where a session began, if that is known.
func (b Book) Session(id string) (Session, bool) { return read[Session](b.path(sessionsDir, id)) }

// KeepSession writes where a session began.
func (b Book) KeepSession(id string, s Session) error {
	return b.write(sessionsDir, b.path(sessionsDir, id), s)
}

// Projects returns those that the memory has an entry of, each as often as it has.
func (b Book) Projects() (projects []string) {
	for _, path := range b.entries() {
		if project := projectIn(path); project != "" {
			projects = append(projects, project)
		}
	}
	return projects
}

// Forget removes the memory's entries of some projects, and any file that
// cannot be read, since nothing shows that it is of another.
func (b Book) Forget(projects []string) error {
	if len(projects) == 0 {
		return nil
	}
	return remove(slices.DeleteFunc(b.entries(), func(path string) bool {
		project := projectIn(path)
		return project != "" && !slices.Contains(projects, project)
	}))
}

func (b Book) entries() []string {
	return append(b.files(checkoutsDir, b.tag), b.files(sessionsDir, b.tag)...)
}

func (b Book) files(dir, prefix string) (paths []string) {
	entries, _ := os.ReadDir(unixpath.Join(b.dir, dir)) // Nothing could be written there either.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, unixpath.Join(b.dir, dir, entry.Name()))
		}
	}
	return paths
}

type file[T any] struct {
	Format int `json:"format"`
	Place  T   `json:"place"`
}

func read[T any](path string) (place T, ok bool) {
	var f file[T]
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &f) != nil || f.Format != format {
		return place, false
	}
	return f.Place, true
}

func projectIn(path string) string {
	place, _ := read[struct{ Project string }](path)
	return place.Project
}

// write makes a file appear whole or not at all.
func (b Book) write(dir, path string, place any) error {
	if err := errors.Join(os.MkdirAll(unixpath.Dir(path), 0o700), b.makeRoom(dir)); err != nil {
		return err
	}
	partial, err := os.CreateTemp(unixpath.Dir(path), unixpath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(json.NewEncoder(partial).Encode(file[any]{format, place}), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

func (b Book) makeRoom(dir string) error {
	paths := b.files(dir, "")
	if len(paths) < maxFiles {
		return nil
	}
	written := map[string]time.Time{}
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			written[path] = info.ModTime()
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return written[b].Compare(written[a]) })
	return remove(paths[maxFiles-maxFiles/10:])
}

// remove returns once the files' absence is durable.
func remove(paths []string) (failed error) {
	dirs := map[string]bool{}
	for _, path := range paths {
		if err := os.Remove(path); err == nil {
			dirs[unixpath.Dir(path)] = true
		} else if !errors.Is(err, fs.ErrNotExist) {
			failed = errors.Join(failed, err)
		}
	}
	for name := range dirs {
		dir, err := os.Open(name)
		if err == nil {
			err = errors.Join(dir.Sync(), dir.Close())
		}
		failed = errors.Join(failed, err)
	}
	return failed
}
