package spool

import (
	"errors"
	"os"
	"strings"

	"github.com/memrt/memrt/internal/unixpath"
)

// others returns the spools of the same server under other tokens.
func (s Spool) others() (others []Spool) {
	outbox, own := unixpath.Split(s.dir)
	server, _, forServer := strings.Cut(own, "-")
	if !forServer {
		return nil
	}
	names, _ := readNames(outbox) // Waiting tells of a spool that cannot be read.
	for _, name := range names {
		if name != own && strings.HasPrefix(name, server+"-") {
			others = append(others, Spool{dir: unixpath.Join(outbox, name)})
		}
	}
	return others
}

// Stranded counts what waits for the same server under other tokens, such as one
// that has been replaced.
func (s Spool) Stranded() (count int) {
	for _, other := range s.others() {
		waiting, _ := other.Waiting()
		count += waiting
	}
	return count
}

// Adopt moves all of that here. Only the user can know that it is meant for this
// token's tenant.
func (s Spool) Adopt() error {
	dir := unixpath.Join(s.dir, waitingDir)
	for _, other := range s.others() {
		names, err := other.list(waitingDir)
		if err = errors.Join(err, makeDir(dir)); err != nil {
			return err
		}
		for _, name := range names {
			err = errors.Join(err, os.Rename(unixpath.Join(other.dir, waitingDir, name), unixpath.Join(dir, name)))
		}
		if err = errors.Join(err, syncDir(dir), syncRemovals(unixpath.Join(other.dir, waitingDir))); err != nil {
			return err
		}
	}
	return nil
}
