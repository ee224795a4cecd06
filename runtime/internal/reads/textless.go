package reads

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/textless"
)

// AllowFor widens what [Service.Allow] gave for a filter by the events with no recall text that a plugin reads.
// The holder of a role gets none, since the role says what it searches.
func (s *Service) AllowFor(ctx context.Context, plugin *projection.Plugin, allowed Allowed, within Filter) (Allowed, error) {
	at := allowed.Point
	assigned := s.Setup.For(at.Tenant)
	if assigned.HasRole(plugin.Name()) || within.NodeType != "" || within.Foreign {
		return allowed, nil
	}
	request := textless.Request{
		Tenant: at.Tenant, Through: at.Offset, Plugin: plugin.Binder, Texts: assigned.Texts, Edition: plugin.Hash + projection.TextsDigest(assigned.Texts),
		Names: within.names(access.CallerOf(ctx)), Types: within.Types, Since: within.Since, Until: within.Until, IncludeHidden: within.IncludeHidden,
	}
	more, err := s.Textless.Find(ctx, s.Log, &request)
	if err == nil && len(within.Metadata) > 0 {
		err = s.keepFitting(ctx, &Allowed{Point: at, Offsets: more}, &within)
	}
	if err != nil || more.IsEmpty() {
		return allowed, err
	}
	allowed.Offsets = roaring64.Or(allowed.Offsets, more)
	allowed.Bitmap, err = allowed.Offsets.ToBytes()
	return allowed, err
}

// names returns the values of each key that the filter and the caller allow, or nil for all.
func (f *Filter) names(caller access.Caller) (names [rules.Keys][]string) {
	for key, name := range [...]string{rules.Project: f.Project, rules.Agent: f.Agent, rules.Session: f.SessionID} {
		if name != "" {
			names[key] = []string{name}
		}
	}
	if f.NoProject {
		names[rules.Project] = []string{""}
	} else if f.OrNoProject && f.Project != "" {
		names[rules.Project] = []string{f.Project, ""}
	}
	if len(caller.Projects) > 0 {
		own := []string{}
		for _, project := range caller.Projects {
			if project != "" && !f.NoProject && (f.Project == "" || f.Project == project) {
				own = append(own, project)
			}
		}
		names[rules.Project] = own
	}
	return names
}
