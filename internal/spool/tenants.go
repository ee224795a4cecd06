package spool

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/memrt/memrt/internal/unixpath"
)

// defaultTenant is what an entry means by none.
const defaultTenant = "default"

// Of returns the part of a spool that may be a tenant's, which is found without
// reading the rest. A receiver must still look at each entry's tenant.
func (s Spool) Of(tenant string) Spool { return Spool{s.dir, tagOf(tenant)} }

func tagOf(tenant string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(cmp.Or(tenant, defaultTenant))))
}

// tagIn returns the tag in an entry's name, or "" for one that has none and may be any tenant's.
func tagIn(name string) string {
	_, rest, _ := strings.Cut(name, "-")
	_, rest, _ = strings.Cut(rest, "-")
	if tag, _, tagged := strings.Cut(rest, "-"); tagged {
		return tag
	}
	return ""
}

func (s Spool) hides(name string) bool { return s.tag != "" && cmp.Or(tagIn(name), s.tag) != s.tag }

// Tenants returns those that have observations waiting, the longest first. It
// rejects the unreadable files that it meets, since they are nobody's to drain.
func (s Spool) Tenants() (tenants []string, _ error) {
	names, err := s.ordered(waitingDir)
	seen := map[string]bool{}
	for _, name := range names {
		if seen[tagIn(name)] {
			continue
		}
		entry, err := read(unixpath.Join(s.dir, waitingDir, name))
		switch tag := tagOf(entry.Tenant); {
		case err != nil:
		case entry.Unreadable:
			err = s.reject(entry, entry.Reason)
		case !seen[tag]:
			seen[tag] = true
			tenants = append(tenants, cmp.Or(entry.Tenant, defaultTenant))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return tenants, err
}
