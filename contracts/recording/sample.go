package recording

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// Bounds on a sample, which fits one batch. Half is left for what its events refer to.
const (
	maxSampleEvents = 4000
	maxSampleBytes  = event.MaxBatchBytes - 1<<20
	// Past this many shapes of a type, only an event with something new is kept.
	maxShapes = 100
	// maxHistory bounds the earlier events of its entity that an event brings.
	maxHistory = 3
	// maxReferences bounds the strings of one event that are looked up.
	maxReferences = 64
)

// sample keeps the first few events of each shape, so it changes little as a log grows.
type sample struct {
	perShape int
	kept     map[uint64]event.Event
	bytes    int
	types    map[string]*coverage
	words    vocabularies
	// crowded counts events with something new, and unfollowed references, that had no room.
	offered, crowded, unfollowed int
}

// coverage is what the kept events of one type have.
type coverage struct {
	shapes map[[sha256.Size]byte]int
	// forms has each path with the type and the form of a value there.
	forms map[string]bool
}

func newSample(perShape int) *sample {
	const defaultPerShape = 3
	return &sample{perShape: cmp.Or(perShape, defaultPerShape), kept: map[uint64]event.Event{}, types: map[string]*coverage{}, words: vocabularies{}}
}

// offer keeps an event if it adds to the sample. Its shape is its set of paths,
// each with its JSON type.
func (s *sample) offer(e event.Event) {
	s.offered++
	c := s.types[e.Type]
	if c == nil {
		c = &coverage{map[[sha256.Size]byte]int{}, map[string]bool{}}
	}
	features, forms := map[string]bool{}, map[string]bool{}
	jsontree.WalkEvent(&e, func(t jsontree.Token) {
		if feature := t.Path + " " + t.Type; t.Type != jsontree.TypeName {
			features[feature] = true
			if form := feature + " " + formOf(t); !c.forms[form] {
				forms[form] = true
			}
		}
		s.words.add(&e, t)
	})
	novel := len(forms) > 0
	shape := sha256.Sum256([]byte(strings.Join(slices.Sorted(maps.Keys(features)), "\n")))
	seen := c.shapes[shape]
	if wanted := novel || seen < s.perShape && (seen > 0 || len(c.shapes) < maxShapes); !wanted {
		return
	}
	if s.isFull() || !s.keep(e) {
		if novel {
			s.crowded++
		}
		return
	}
	s.types[e.Type] = c
	c.shapes[shape]++
	maps.Copy(c.forms, forms)
}

// isFull reports whether only referents may be added. One event may be as large as half the sample, and then still has to fit.
func (s *sample) isFull() bool { return len(s.kept) >= maxSampleEvents/2 || s.bytes > maxSampleBytes/2 }

func (s *sample) keep(e event.Event) bool {
	if len(s.kept) >= maxSampleEvents || s.bytes+e.Size() > maxSampleBytes {
		return false
	}
	s.kept[e.Offset] = e
	s.bytes += e.Size()
	return true
}

// complete adds the values of enums, what the kept events refer to, and what those refer to in turn.
func (s *sample) complete(ctx context.Context, source Source, tenant string) error {
	if err := s.coverWords(ctx, source, tenant); err != nil {
		return err
	}
	l := &lookup{source: source, tenant: tenant, histories: map[string][]event.Event{}, followed: map[string]bool{}}
	for queue := s.events(); len(queue) > 0; queue = queue[1:] {
		referents, err := l.referents(ctx, &queue[0])
		if err != nil {
			return fmt.Errorf("look up what an event refers to: %w", err)
		}
		for _, e := range referents {
			if _, has := s.kept[e.Offset]; !has && s.keep(e) {
				queue = append(queue, e)
			} else if !has {
				s.unfollowed++
			}
		}
	}
	return nil
}

func (s *sample) events() []event.Event {
	return slices.SortedFunc(maps.Values(s.kept), func(a, b event.Event) int { return cmp.Compare(a.Offset, b.Offset) })
}

func (s *sample) notes() (notes []string) {
	if s.crowded > 0 || s.unfollowed > 0 {
		notes = append(notes, fmt.Sprintf("The sample is full: it lacks %d events with fields of their own, and %d that its events refer to. Record fewer types at a time, with --type.",
			s.crowded, s.unfollowed))
	}
	for _, name := range slices.Sorted(maps.Keys(s.types)) {
		if len(s.types[name].shapes) >= maxShapes {
			notes = append(notes, fmt.Sprintf("%s has %d shapes or more, so the sample covers its fields but not every mix of them.", name, maxShapes))
		}
	}
	return notes
}

// lookup finds events by id and by entity, and asks for each only once.
type lookup struct {
	source    Source
	tenant    string
	histories map[string][]event.Event
	followed  map[string]bool
}

// referents returns the first events of e's entity, and the event or the first
// of the entity that each string in its payload names.
func (l *lookup) referents(ctx context.Context, e *event.Event) (found []event.Event, err error) {
	history, err := l.history(ctx, e.EntityID)
	if err != nil {
		return nil, err
	}
	for _, earlier := range history {
		if earlier.Offset < e.Offset {
			found = append(found, earlier)
		}
	}
	for _, name := range l.unfollowedNames(e) {
		named, err := l.source.Event(ctx, l.tenant, name)
		if err == nil {
			found = append(found, named)
		} else if !errors.Is(err, runtime.ErrNotFound) {
			return nil, err
		}
		if history, err = l.history(ctx, name); err != nil {
			return nil, err
		}
		found = append(found, history[:min(len(history), 1)]...)
	}
	return found, nil
}

func (l *lookup) unfollowedNames(e *event.Event) (names []string) {
	jsontree.Walk("payload", e.Payload, func(t jsontree.Token) {
		fits := t.Type == "string" && t.Text != "" && len(t.Text) <= event.MaxNameBytes
		if fits && !l.followed[t.Text] && len(names) < maxReferences {
			l.followed[t.Text], names = true, append(names, t.Text)
		}
	})
	return names
}

func (l *lookup) history(ctx context.Context, entityID string) ([]event.Event, error) {
	if history, known := l.histories[entityID]; known {
		return history, nil
	}
	page, err := l.source.Events(ctx, runtime.EventsRequest{Tenant: l.tenant, EntityID: entityID, Limit: maxHistory})
	// A large history is read again rather than held.
	const maxHeldBytes = 16 << 10
	if !slices.ContainsFunc(page.Events, func(e event.Event) bool { return e.Size() > maxHeldBytes }) {
		l.histories[entityID] = page.Events
	}
	return page.Events, err
}
