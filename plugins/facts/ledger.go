package main

import (
	"cmp"
	"iter"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/claims"
)

type (
	fact  = claims.Fact
	entry = claims.Entry
)

// ledger is some threads of one entity, judged for one query. Which claims stand
// is for package claims to say, and its numbers index these lists.
type ledger struct {
	claims.Ledger
	store    *store
	entityID string
	facts    []factRecord
	entries  []entryRecord
}

type factRecord struct {
	firstOffset uint64
	latest      entry
	events      uint32
}

type entryRecord struct {
	*record
	earlier entry // of the same fact
}

// judgeKey returns the ledger that has the whole history of one fact, and that fact or 0.
func (s *store) judgeKey(entityID, key string) (*ledger, fact) {
	records, _ := s.readFrom(nil, entityID, threadFor(key), new(thread))
	l := s.judge(entityID, records)
	return l, l.FindFact(entityID, key)
}

// judge folds threads, and the tenant's authorities, in the order of the log.
func (s *store) judge(entityID string, records []*record) *ledger {
	slices.SortFunc(records, func(a, b *record) int { return cmp.Compare(a.Offset, b.Offset) })
	var authorities []authority
	if slices.ContainsFunc(records, func(r *record) bool { return r.Stamp.Source != "" }) {
		for _, a := range s.authorities.All() {
			authorities = append(authorities, a)
		}
	}
	l := &ledger{store: s, entityID: entityID, facts: make([]factRecord, 1), entries: make([]entryRecord, 1, len(records)+1)}
	for _, r := range records {
		for ; len(authorities) > 0 && authorities[0].Offset < r.Offset; authorities = authorities[1:] {
			_ = l.SetAuthority(authorities[0].Authority) // Its handler has checked it.
		}
		l.addStranger(r)
		l.add(entityID, r)
	}
	for _, a := range authorities {
		_ = l.SetAuthority(a.Authority)
	}
	return l
}

// addStranger stands in for the event that a correction of a text names, if that is of a fact
// which this ledger lacks. It is all that the rules ask of other threads.
func (l *ledger) addStranger(r *record) {
	if r.Kind == observed || r.Key != rules.TextKey || l.FindEntry(r.Supersedes) != 0 {
		return
	}
	if target, known := l.store.find(r.Supersedes); known && target.Offset < r.Offset {
		l.add("not "+l.entityID, &record{ID: r.Supersedes, Kind: retracted, Offset: r.Offset - 1})
	}
}

var eventTypes = [...]string{observed: rules.Observed, corrected: rules.Corrected, retracted: rules.Retracted}

func (r *record) event(entityID string) rules.Event {
	return rules.Event{
		Link: rules.Link{Type: eventTypes[r.Kind], EntityID: entityID, Supersedes: cmp.Or(r.Ends, r.Supersedes)},
		ID:   r.ID, Key: r.Key, Offset: r.Offset, Stamp: r.Stamp, Project: r.Project, Value: r.Value, Confidence: r.Confidence, Also: r.Also,
	}
}

// add puts a record at the end of its fact's history.
func (l *ledger) add(entityID string, r *record) {
	event := r.event(entityID)
	added := l.Fold(&event)
	if r.Repeats.Count > 0 {
		l.AddRepeats(added, r.Repeats.Count, r.Repeats.Confidence)
	}
	f := l.FactOf(added)
	if int(f) == len(l.facts) {
		l.facts = append(l.facts, factRecord{firstOffset: r.Offset})
	}
	history := &l.facts[f]
	l.entries = append(l.entries, entryRecord{r, history.latest})
	history.latest = added
	history.events++
}

// factsAfter yields an entity's facts whose first events follow an offset, in that order, each with
// the ledger that has it. It judges so many at a time to begin with, or fewer if they are large.
func (s *store) factsAfter(entityID string, offset uint64, atOnce int) iter.Seq2[*ledger, fact] {
	return func(yield func(*ledger, fact) bool) {
		for {
			starts, records := s.readAfter(entityID, offset, atOnce)
			if len(starts) == 0 {
				return
			}
			l := s.judge(entityID, records)
			for _, start := range starts {
				if f := l.begunBy(start); f != 0 && !yield(l, f) {
					return
				}
			}
			offset, atOnce = starts[len(starts)-1].Offset, min(2*atOnce, limitRange.Max)
		}
	}
}

// begunBy returns the fact whose first event is at start. It is 0 if there is none, or if all of that fact has ended.
func (l *ledger) begunBy(start filing) fact {
	if start.Thread != sharedThread {
		return l.FindFact(l.entityID, start.Thread)
	}
	i, found := slices.BinarySearchFunc(l.facts, start.Offset, func(f factRecord, offset uint64) int { return cmp.Compare(f.firstOffset, offset) })
	if !found || l.Entity(fact(i)) != l.FindEntity(l.entityID) {
		return 0
	}
	return fact(i)
}

// readAfter returns the next events with which a fact may begin, and the records of their threads.
func (s *store) readAfter(entityID string, offset uint64, most int) (starts []filing, records []*record) {
	if len(entityID) > maxNameBytes {
		return nil, nil
	}
	entity, hasShared, allBytes := keyPart(entityID), false, 0
	for _, start := range s.starts.Range(entity+keyNumber(offset+1), entity+afterNumbers) {
		if start.Thread != sharedThread || !hasShared {
			if len(starts) >= most || allBytes >= maxAnswerBytes {
				break
			}
			var bytes int
			records, bytes = s.readCurrent(records, entityID, start.Thread)
			allBytes, hasShared = allBytes+bytes, hasShared || start.Thread == sharedThread
		}
		starts = append(starts, start)
	}
	return starts, records
}

func stated(confidence float64) *float64 {
	if confidence == claims.Unstated {
		return nil
	}
	return &confidence
}
