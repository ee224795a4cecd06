package repository

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/memrt/memrt/internal/places"
	"github.com/memrt/memrt/internal/unixpath"
)

// Namer says which project a repository is. A project is named for the path that
// it was first seen at, and the book follows it through moves and into clones.
type Namer struct {
	Book places.Book
	// InUse reports whether a project has memories, though the book may lack it.
	InUse func(project string) bool
}

// Project returns a repository's project, and writes nothing.
func (n Namer) Project(r Repository) string {
	c, _ := n.checkout(r)
	return c.Project
}

// Keep is [Namer.Project], and sees that the repository will be known again.
// The project is right even with an error.
func (n Namer) Keep(r Repository) (project string, _ error) {
	if r.git == "" {
		return n.Project(r), nil
	}
	r.mark()
	c, earlier := n.checkout(r)
	// What seems to have moved from another disk may be a copy, and its original only renamed.
	earlier = slices.DeleteFunc(earlier, func(e places.Checkout) bool { return e.Stamp != c.Stamp && e.Home != c.Home })
	return c.Project, n.Book.KeepCheckout(c, earlier)
}

// checkout returns the entry that a repository should have, and those that it has had.
func (n Namer) checkout(r Repository) (here places.Checkout, earlier []places.Checkout) {
	// In this order, the mark of an entry that another process has just written is seen too.
	known := n.Book.Checkouts()
	here = places.Checkout{Home: r.Home, Identity: r.identity()}
	earlier, others := entriesOf(here, known)
	if len(earlier) > 0 && !hasLeft(here, earlier[0], others) {
		here.Project, here.Joined = earlier[0].Project, earlier[0].Joined
		return here, earlier
	}
	own := r.unusedName(known)
	if n.InUse(own) {
		here.Project = own
		return here, earlier
	}
	here.Project = n.ofClone(r, here, others)
	here.Joined = here.Project != ""
	if !here.Joined {
		here.Project = own
	}
	return here, earlier
}

// entriesOf parts a checkout's own entries from the others.
func entriesOf(here places.Checkout, known []places.Checkout) (own, others []places.Checkout) {
	isOwn := func(c places.Checkout) bool {
		if c.Mark == "" {
			return c.Home == here.Home
		}
		return c.Mark == here.Mark && (c.Stamp == here.Stamp || c.Home == here.Home)
	}
	// A move to another disk is a copy whose original is gone.
	marked := func(c places.Checkout) bool { return here.Mark != "" && c.Mark == here.Mark }
	if !slices.ContainsFunc(known, isOwn) && !slices.ContainsFunc(known, func(c places.Checkout) bool { return marked(c) && isThere(c) }) {
		isOwn = func(c places.Checkout) bool { return marked(c) && c.Origin == here.Origin }
	}
	for _, c := range known {
		if isOwn(c) {
			own = append(own, c)
		} else {
			others = append(others, c)
		}
	}
	return own, others
}

// hasLeft reports whether a clone has become a fork. The checkout that began a project, or
// the last that is left of it, keeps it whatever its origin: the repository has moved host.
func hasLeft(here, was places.Checkout, others []places.Checkout) bool {
	return was.Joined && was.Origin != here.Origin &&
		slices.ContainsFunc(others, func(c places.Checkout) bool { return c.Project == was.Project && isThere(c) })
}

// ofClone returns the project of a checkout that has the same origin, or of which
// one is the other's origin, or "". The first of a project has the say before its clones.
func (n Namer) ofClone(r Repository, here places.Checkout, others []places.Checkout) (project string) {
	if r.git == "" {
		return ""
	}
	source := Repository{Home: r.origin()}
	// A source on this machine may have been renamed since it was last used.
	var moved places.Identity
	if unixpath.IsAbs(source.Home) {
		moved = at(source.Home).identity()
	}
	for _, c := range others {
		// A project's origin is the one that its first checkout has by now.
		now := at(c.Home).identity()
		if c.Joined || c.Mark == "" || now.Mark != c.Mark {
			now = c.Identity
		}
		sameOrigin := here.Origin != "" && here.Origin == now.Origin
		isSource := c.Mark != "" && c.Mark == moved.Mark && c.Stamp == moved.Stamp
		if !sameOrigin && !isSource && here.Origin != places.Digest(c.Home) && now.Origin != places.Digest(here.Home) {
			continue
		}
		if !c.Joined {
			return c.Project
		}
		project = c.Project
	}
	// The book lacks a repository that was last used before there was one.
	if project == "" && unixpath.IsAbs(source.Home) && n.InUse(source.unusedName(others)) {
		return source.unusedName(others)
	}
	return project
}

// at returns the repository, if any, whose home is a path.
func at(home string) Repository {
	if r, ok := toppedBy(home); ok {
		return r
	}
	return Repository{Home: home, git: home} // A bare one, or nothing.
}

func isThere(c places.Checkout) bool {
	now := at(c.Home).identity()
	return now.Mark == c.Mark && (c.Mark != "" || now.Origin == c.Origin)
}

// unusedName is the repository's base name, and a hash of its path that sets it apart.
// If another checkout has that, as after a move away from here, the hash is of more.
func (r Repository) unusedName(known []places.Checkout) string {
	for hashed := r.Home; ; hashed += "\x00" {
		sum := sha256.Sum256([]byte(hashed))
		name := fmt.Sprintf("%.50s-%x", r.Name(), sum[:4])
		if !slices.ContainsFunc(known, func(c places.Checkout) bool { return c.Project == name }) {
			return name
		}
	}
}
