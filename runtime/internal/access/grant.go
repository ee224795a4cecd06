package access

import (
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// Right is a kind of call that a token may make.
type Right string

// RightAdmin includes the three before it, and with AllTenants RightMetrics too. None of those includes another.
// RightMetrics reads the daemon's metrics. A token that has it has no other right, and no tenant.
const (
	RightRead    Right = "read"
	RightWrite   Right = "write"
	RightApprove Right = "approve"
	RightAdmin   Right = "admin"
	RightMetrics Right = "metrics"
)

// maxGrantNames bounds the projects of a token, and its sources.
const maxGrantNames = 64

// Grant is what a token may do.
type Grant struct {
	// AllTenants makes an admin of the whole store.
	AllTenants bool `json:"all_tenants,omitempty"`
	// Projects, unless empty, are the only ones that it reads and writes.
	Projects []string `json:"projects,omitempty"`
	Rights   []Right  `json:"rights"`
	// Origins and Sources are as in [Caller].
	Origins []event.Standing `json:"origins,omitempty"`
	Sources []string         `json:"sources,omitempty"`
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Has reports whether the grant includes a right.
func (g *Grant) Has(right Right) bool {
	return slices.Contains(g.Rights, right) || slices.Contains(g.Rights, RightAdmin) && (right != RightMetrics || g.AllTenants)
}

// isForMetrics reports whether the grant names that right, as opposed to including it.
func (g *Grant) isForMetrics() bool { return slices.Contains(g.Rights, RightMetrics) }

func (g *Grant) check(now time.Time) error {
	switch {
	case len(g.Rights) == 0:
		return fault.Invalid("the token has no rights: give one or more of read, write, approve and admin, or else metrics")
	case g.isForMetrics() && (len(sortedSet(g.Rights)) > 1 || len(g.Projects)+len(g.Origins)+len(g.Sources) > 0):
		return fault.Invalid("a token for metrics reads no memory and writes none: give it no other right, project, origin or source")
	case g.AllTenants && !g.isForMetrics() && (!g.Has(RightAdmin) || len(g.Projects) > 0):
		return fault.Invalid("a token for all tenants is an admin of the whole store: give it the right admin, and no projects")
	case max(len(g.Projects), len(g.Sources)) > maxGrantNames:
		return fault.TooLarge("a token may name at most %d projects, and as many sources", maxGrantNames)
	case !g.ExpiresAt.IsZero() && !g.ExpiresAt.After(now):
		return fault.Invalid("the token would expire at %s, which is past", g.ExpiresAt.Format(time.RFC3339))
	}
	if right, found := outside(g.Rights, []Right{RightRead, RightWrite, RightApprove, RightAdmin, RightMetrics}); found {
		return fault.Invalid("there is no right %.40q: they are read, write, approve, admin and metrics", right)
	}
	if origin, found := outside(g.Origins, owner.Origins); found {
		return fault.Invalid("the origin %.40q cannot be granted: give user or tool, since any writer may speak as an agent", origin)
	}
	for _, name := range slices.Concat(g.Projects, g.Sources) {
		if err := checkLabel("a project or source", name); err != nil {
			return err
		}
	}
	return nil
}

func checkLabel(what, name string) error {
	if name == "" {
		return fault.Invalid("%s is empty", what)
	}
	if err := event.CheckName(what, name); err != nil {
		return fault.Invalid("%s", err.Error())
	}
	return nil
}

// compacted returns a copy with each list sorted and free of repeats. It leaves AllTenants
// out of a token for metrics, since every release takes that for an admin of the whole store.
func (g *Grant) compacted() Grant {
	return Grant{
		AllTenants: g.AllTenants && !g.isForMetrics(), ExpiresAt: g.ExpiresAt.UTC(),
		Projects: sortedSet(g.Projects), Rights: sortedSet(g.Rights), Origins: sortedSet(g.Origins), Sources: sortedSet(g.Sources),
	}
}

func sortedSet[T ~string](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }

// outside returns an item that is not among the allowed.
func outside[T comparable](items, allowed []T) (item T, found bool) {
	if i := slices.IndexFunc(items, func(item T) bool { return !slices.Contains(allowed, item) }); i >= 0 {
		return items[i], true
	}
	return item, false
}

// oversees reports whether t is an admin of all that another token can reach.
func (t *Token) oversees(other *Token) bool {
	if !t.Has(RightAdmin) || t.AllTenants {
		return t.Has(RightAdmin)
	}
	_, beyond := outside(other.Projects, t.Projects)
	return !other.AllTenants && other.Tenant == t.Tenant && (len(t.Projects) == 0 || len(other.Projects) > 0 && !beyond)
}

// mayMake refuses a token that is stronger than its maker. An admin of the
// whole store answers for what every tenant believes, so it may grant any claim.
func (t *Token) mayMake(other *Token) error {
	const refusal = "a token cannot make one that is stronger than itself: "
	if !t.oversees(other) {
		return fault.Forbidden(refusal + "keep it to the same tenant and projects")
	}
	if !t.ExpiresAt.IsZero() && other.ExpiresAt.After(t.ExpiresAt) {
		return fault.Forbidden(refusal+"have it expire by %s", t.ExpiresAt.Format(time.RFC3339))
	}
	if t.AllTenants {
		return nil
	}
	if origin, found := outside(other.Origins, t.Origins); found {
		return fault.Forbidden(refusal+"this one may not claim the origin %q", origin)
	}
	if source, found := outside(other.Sources, t.Sources); found && !slices.Contains(t.Sources, "*") {
		return fault.Forbidden(refusal+"this one may not claim the source %q", source)
	}
	return nil
}
