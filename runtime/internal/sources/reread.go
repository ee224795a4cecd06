package sources

import (
	"context"
	"errors"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/source"
)

// RereadRequest names the sources to read again.
type RereadRequest struct {
	Source string
	// With names more sources, whose records are then merged by time with the first's.
	With []string
}

// RereadBegun tells of a reread that has begun.
type RereadBegun struct {
	Sources []string `json:"sources"`
	// Records counts the offsets to be read, of which some may be markers or compacted away.
	Records uint64 `json:"records"`
}

// RereadSource has a source read its topic again, under its present mapping, and returns at
// once. Where a record now gives another event, that takes the place of the old one, and the
// entity's later events from the source are stored again after it. What was forgotten stays out.
func (s *Service) RereadSource(ctx context.Context, request RereadRequest) (RereadBegun, error) {
	var begun RereadBegun
	var entries []event.Event
	var followers []*sourceFollower
	for _, name := range append([]string{request.Source}, request.With...) {
		if slices.Contains(begun.Sources, name) {
			continue
		}
		f, err := s.sourceNamed(name)
		if err != nil {
			return RereadBegun{}, err
		}
		entry, err := f.planReread(ctx)
		if err != nil {
			return RereadBegun{}, err
		}
		e, err := entry.Event(name)
		if err != nil {
			return RereadBegun{}, err
		}
		begun.Sources, begun.Records = append(begun.Sources, name), begun.Records+lagBehind(entry.Reread.From, entry.Reread.Until)
		entries, followers = append(entries, e), append(followers, f)
	}
	_, err := s.Log.Append(ctx, log.SystemTenant, entries)
	for _, f := range followers {
		err = errors.Join(err, f.ledger.refresh(ctx))
	}
	for _, m := range s.mergers {
		m.nudge()
	}
	return begun, err
}

func (f *sourceFollower) planReread(ctx context.Context) (entry source.Entry, _ error) {
	if err := f.ledger.refresh(ctx); err != nil {
		return entry, err
	}
	present := f.presentReading()
	if present.reread.Unfinished {
		return entry, fault.Conflict("the source %s is being read again already: wait for that with `memrt sync`", f.name)
	}
	topic, partitions, err := f.identify(ctx)
	if err == nil && topic.ID != present.topic.ID {
		err = errors.New("it has yet to begin on this topic: try again after `memrt sync`")
	}
	reread := &source.Reread{Number: present.reread.Number + 1, From: make([]int64, partitions)}
	if err == nil {
		reread.Until, err = f.ends(ctx, partitions)
	}
	if err == nil {
		err = eachPartition(partitions, func(p int) (err error) {
			reread.From[p], err = f.client.Start(ctx, p)
			return err
		})
	}
	if err != nil {
		return entry, fault.Unavailable("the source %s cannot be read again just now: %w", f.name, err)
	}
	seen := f.view.Load().next
	f.ledger.look(func(state *source.Ledger) {
		for p, start := range reread.From {
			position := state.Next[p]
			if p < len(seen) {
				position = max(position, seen[p])
			}
			// What the broker has deleted is lost only if it was never read.
			reread.From[p] = min(position, max(start, state.FirstOf(p)))
		}
	})
	return source.Entry{Topic: topic.Name, TopicID: topic.ID, Rereads: present.reread.Number, Reread: reread}, nil
}

// meetAgain reports whether a record that may have an event already is to be stored, and gives it its id.
func (r *resolver) meetAgain(ctx context.Context, it *item) (bool, error) {
	id, number := it.ID, it.from.reread.Number
	it.MarkReread(it.from.topic, number)
	stored, _, err := r.lastVersion(ctx, r.tenant, id, number)
	switch {
	case r.replaced[id]:
		it.ID = source.RereadID(id, number) // Its producer sent it twice.
		return true, nil
	case errors.Is(err, log.ErrForgotten):
		return false, nil
	case errors.Is(err, log.ErrNotFound):
		forgotten, err := r.wasForgotten(ctx, it)
		if !forgotten && err == nil {
			forgotten, err = r.forgottenElsewhere(ctx, it)
		}
		return !forgotten, err
	case err != nil:
		return false, err
	case !it.CameAs(&stored):
		it.ID = stored.ID // The log judges whether it repeats that one.
		return true, nil
	case source.PlaceOf(&stored).Reread == number:
		return false, nil
	}
	if stays, err := r.stays(ctx, it, &stored); stays || err != nil {
		return false, err
	}
	if ended, err := r.endedByAnother(ctx, &stored); ended || err != nil {
		return false, err
	}
	it.ID, r.replaced[id] = source.RereadID(id, number), true
	return true, nil
}

// lastVersion returns the newest event that a record has had, up to some reread, and which reread's id
// it has. A replaced event is erased only once it has a successor, so if this is forgotten, a user forgot it.
func (s *Service) lastVersion(ctx context.Context, tenant, id string, number int) (e event.Event, _ int, err error) {
	for ; ; number-- {
		e, err = s.Log.ByID(ctx, tenant, source.RereadID(id, number))
		if number == 0 || errors.Is(err, log.ErrForgotten) || !errors.Is(err, log.ErrNotFound) {
			return e, number, err
		}
	}
}

// stays reports whether a record's stored event is what it gives now, and is in its place. It is not if
// it came late, or once a reread has stored an older record of the entity, which would otherwise have the last word.
func (r *resolver) stays(ctx context.Context, it *item, stored *event.Event) (bool, error) {
	if it.Type != stored.Type || it.EntityID != stored.EntityID || source.PlaceOf(stored).OvertakenMs != 0 {
		return false, nil
	}
	for newest, err := range r.newestFirst(ctx, it.EntityID) {
		if err != nil {
			return false, err
		}
		if newest.Offset != 0 && (newest.Offset <= stored.Offset || newest.RecordedAt.Before(it.from.reread.At)) {
			break
		}
		if source.PlaceOf(&newest).Reread > 0 {
			return false, nil
		}
	}
	admitted, err := r.admitRun(ctx, r.tenant, []*item{it})
	if isRefusal(err) {
		return false, nil
	}
	return err == nil && source.Resends(admitted[0], *stored, it.Timed), err
}
