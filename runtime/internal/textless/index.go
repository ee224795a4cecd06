// Package textless knows the scope of the events that have no recall text, for the plugins that
// read them. The holder of the role scope leaves those out, since most are never searched.
//
// It may import the log, the binder, packages scope, rules and lastused, runtime/event and sdk/abi.
package textless

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/lastused"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/sdk/abi"
)

// maxSets bounds the pairs of a tenant and a plugin that are kept.
const maxSets = 64

// Covers reports whether an event of a type may be searched with no text. Those of
// the graph and of claims end each other, by rules that only the scope's holder keeps.
func Covers(eventType string) bool {
	return !slices.Contains(rules.All, eventType) && !strings.HasPrefix(eventType, abi.ReservedPrefix)
}

// Request asks for the events with no text that one plugin reads, within a scope.
type Request struct {
	Tenant  string
	Through uint64
	Plugin  *bind.Binder
	// Texts are those that plugins give. Edition changes whenever they or the plugin do.
	Texts   bind.Texts
	Edition string

	// Names has the values that each key may have, where "" is none. Nil allows all.
	Names         [rules.Keys][]string
	Types         []string
	Since, Until  time.Time
	IncludeHidden bool
}

// Index keeps in memory what was last asked about. The zero value is ready.
type Index struct {
	sets lastused.List[*set]
}

// set is one plugin's events with no text in one tenant, as far as the log has been read.
type set struct {
	tenant string

	mu      sync.Mutex
	through uint64
	all     roaring64.Bitmap
	byType  facet
	byName  [rules.Keys]facet
	// endedAt has the offset of the correction or retraction of each that has one.
	endedAt map[uint64]uint64
}

type facet map[string]*roaring64.Bitmap

func (f *facet) add(name string, offset uint64) {
	if *f == nil {
		*f = facet{}
	}
	if (*f)[name] == nil {
		(*f)[name] = roaring64.New()
	}
	(*f)[name].Add(offset)
}

// Find returns the offsets of the events. The first call for a tenant and a plugin reads all that the plugin does.
func (x *Index) Find(ctx context.Context, l log.Log, r *Request) (*roaring64.Bitmap, error) {
	found, err := x.set(r.Tenant, r.Edition).find(ctx, l, r)
	if err != nil || found.IsEmpty() || r.Since.IsZero() && r.Until.IsZero() {
		return found, err
	}
	dated := roaring64.New()
	for e, err := range l.Read(ctx, r.Tenant, log.Filter{Through: r.Through, Types: r.Plugin.Patterns(), Since: r.Since, Until: r.Until, Borrow: true}) {
		if err != nil {
			return nil, err
		}
		dated.Add(e.Offset)
	}
	found.And(dated)
	return found, nil
}

// Drop forgets what was read of a tenant. It must follow every erasure.
func (x *Index) Drop(tenant string) { x.sets.Drop(tenant) }

func (x *Index) set(tenant, edition string) *set {
	return x.sets.Use(tenant, edition, &set{tenant: tenant, endedAt: map[uint64]uint64{}}, maxSets)
}

func (s *set) find(ctx context.Context, l log.Log, r *Request) (*roaring64.Bitmap, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.catchUp(ctx, l, r); err != nil {
		return nil, err
	}
	found := s.all.Clone()
	found.RemoveRange(r.Through+1, math.MaxUint64)
	for key, names := range r.Names {
		if names != nil {
			named := roaring64.New()
			for _, name := range names {
				if offsets := s.byName[key][name]; offsets != nil {
					named.Or(offsets)
				}
			}
			found.And(named)
		}
	}
	for eventType, offsets := range s.byType {
		if len(r.Types) > 0 && !slices.ContainsFunc(r.Types, func(pattern string) bool { return abi.Match(pattern, eventType) }) {
			found.AndNot(offsets)
		}
	}
	for offset, endedAt := range s.endedAt {
		if !r.IncludeHidden && endedAt <= r.Through {
			found.Remove(offset)
		}
	}
	return found, nil
}

func (s *set) catchUp(ctx context.Context, l log.Log, r *Request) error {
	if r.Through <= s.through {
		return nil
	}
	for e, err := range l.Read(ctx, s.tenant, log.Filter{After: s.through, Through: r.Through, Types: append(r.Plugin.Patterns(), rules.Superseding...), Borrow: true}) {
		if err == nil {
			err = s.add(ctx, l, r.Texts, &e)
		}
		if err != nil {
			return err
		}
		s.through = e.Offset
	}
	s.through = r.Through
	return nil
}

func (s *set) add(ctx context.Context, l log.Log, texts bind.Texts, e *event.Event) error {
	if Covers(e.Type) && texts.Of(e.Type, e.Payload) == "" {
		s.all.Add(e.Offset)
		s.byType.add(e.Type, e.Offset)
		for key := range s.byName {
			s.byName[key].add(scope.Stated(e, rules.Key(key)), e.Offset)
		}
	}
	id, supersedes := log.Supersedes(e)
	if !supersedes || s.all.IsEmpty() {
		return nil
	}
	target, err := l.ByID(ctx, s.tenant, id)
	if errors.Is(err, log.ErrNotFound) {
		return nil
	} else if err == nil && target.EntityID == e.EntityID && s.all.Contains(target.Offset) && s.endedAt[target.Offset] == 0 {
		s.endedAt[target.Offset] = e.Offset
	}
	return err
}
