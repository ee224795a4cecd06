package projection

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/sdk/abi"
)

// maxLookalikes bounds the pairs of one projection, since each answer looks at them all.
const maxLookalikes = 32

// renames holds the pairs of types whose names are alike. A fold never meets a type that it does
// not declare, so they come from the log's index. Nearly every projection has none.
type renames struct {
	mu sync.Mutex
	// through is how far the log has been looked at.
	through uint64
	pairs   []lookalike
}

// lookalike is a type that a declaration takes, and another which it does not.
type lookalike struct {
	read     *bind.Read
	old, new string
	likeness drift.Likeness
}

// declaredNames follow the manifest's reads.
func (p *Plugin) declaredNames() []drift.TypeName {
	p.parseNames.Do(func() {
		for _, read := range p.Reads {
			p.names = append(p.names, drift.ParseType(read.EventType))
		}
	})
	return p.names
}

// lookalikes returns the pairs in the log up to an offset, and perhaps some later ones.
func (w watch) lookalikes(ctx context.Context, through uint64) ([]lookalike, error) {
	r := w.renames
	r.mu.Lock()
	defer r.mu.Unlock()
	if through <= r.through {
		return r.pairs, nil
	}
	types, err := w.log.TypesAfter(ctx, w.tenant, r.through)
	if err != nil {
		return nil, err
	}
	stored := sync.OnceValues(func() ([]string, error) { return w.log.TypesAfter(ctx, w.tenant, 0) })
	for _, name := range types {
		taken := w.plugin.Match(name)
		if strings.HasPrefix(name, abi.ReservedPrefix) || taken != nil && (!taken.Wildcard || taken.EventType == "*") {
			continue
		}
		parsed := drift.ParseType(name)
		for i, declared := range w.plugin.declaredNames() {
			switch read := w.plugin.Reads[i]; {
			case !read.Wildcard:
				r.add(lookalike{read, read.EventType, name, declared.Becomes(parsed)})
			case read != taken && parsed.Mentions(declared):
				all, err := stored()
				if err != nil {
					return nil, err
				}
				for _, old := range all {
					if w.plugin.Match(old) == read {
						r.add(lookalike{read, old, name, drift.ParseType(old).Becomes(parsed)})
					}
				}
			}
		}
	}
	r.through = through
	return r.pairs, nil
}

// add keeps the first pairs by name, so that they do not depend on when the log was looked at.
func (r *renames) add(pair lookalike) {
	if pair.likeness == drift.Unlike {
		return
	}
	i, known := slices.BinarySearchFunc(r.pairs, pair, func(a, b lookalike) int { return slices.Compare([]string{a.old, a.new}, []string{b.old, b.new}) })
	if !known {
		r.pairs = slices.Insert(slices.Clip(r.pairs), i, pair)
		r.pairs = r.pairs[:min(len(r.pairs), maxLookalikes)]
	}
}

// renamed finds the declared types that have stopped, or never came, while one like them comes.
func (w watch) renamed(ctx context.Context, through uint64) (found []Drift, _ error) {
	pairs, err := w.lookalikes(ctx, through)
	if err != nil || through == 0 {
		return nil, err
	}
	for _, pair := range pairs {
		h := typeHistory{watch: w, through: through}
		d := Drift{EventType: pair.read.EventType}
		switch last := h.edge(ctx, pair.old, true); {
		case last == 0 && pair.read.Rare == "" && !pair.read.Wildcard && pair.likeness == drift.Respelt && h.edge(ctx, pair.new, false) != 0:
			d.Message = fmt.Sprintf("%s has never arrived, but %s has", pair.old, pair.new)
		case last != 0 && h.gaveWay(ctx, pair, last):
			d.Message, d.Loses = fmt.Sprintf("reads %s, which stopped at offset %d as %s began", pair.old, last, pair.new), true
		}
		if h.err != nil {
			return nil, h.err
		} else if d.Message != "" {
			d.Key = digest(fmt.Sprintf("renamed %q %q", pair.old, pair.new))
			found = append(found, d)
		}
	}
	return found, nil
}

// typeHistory reads the log by type, up to an offset. It keeps its first error, and finds nothing after it.
type typeHistory struct {
	watch
	through uint64
	err     error
}

// each visits up to so many events, and returns how many there were.
func (h *typeHistory) each(ctx context.Context, filter log.Filter, most int, visit func(eventType string, offset uint64)) (count int) {
	if h.err != nil {
		return 0
	}
	filter.Borrow = true
	for e, err := range h.log.Read(ctx, h.tenant, filter) {
		if err != nil {
			h.err = err
			break
		}
		visit(e.Type, e.Offset)
		count++
		if count == most {
			break
		}
	}
	return count
}

// edge returns the offset of the first or the last event of a type, or 0.
func (h *typeHistory) edge(ctx context.Context, eventType string, last bool) (found uint64) {
	h.each(ctx, log.Filter{Types: []string{eventType}, Through: h.through, Reverse: last}, 1, func(_ string, offset uint64) { found = offset })
	return found
}

// gaveWay reports whether the new type of a pair has taken the place of the old, which last came at an offset.
// For a while both may come, as writers are upgraded in turn. The old one has then stopped once its
// silence is too long to be chance.
func (h *typeHistory) gaveWay(ctx context.Context, pair lookalike, last uint64) bool {
	const leastIfUnsure, overlapEvents, chance = 5, 256, 1e-3
	comesSince := func(events int) bool {
		return h.each(ctx, log.Filter{Types: []string{pair.new}, After: last, Through: h.through}, events, func(string, uint64) {}) == events
	}
	began := h.edge(ctx, pair.new, false)
	switch {
	case began < h.edge(ctx, pair.old, false):
		return false
	case began > last && pair.likeness == drift.Respelt:
		return true
	case !comesSince(leastIfUnsure):
		return false
	case began > last:
		return true
	}
	olds := 0
	both := h.each(ctx, log.Filter{Types: []string{pair.old, pair.new}, After: began - 1, Through: last, Reverse: true}, overlapEvents, func(eventType string, _ uint64) {
		if eventType == pair.old {
			olds++
		}
	})
	return olds > 0 && comesSince(int(math.Ceil(math.Log(chance)/math.Log(1-float64(olds)/float64(both+1)))))
}
