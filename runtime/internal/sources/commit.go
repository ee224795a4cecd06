package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/source"
)

// maxSourceLetters stops a source, whose records are safe in its topic meanwhile.
const maxSourceLetters = 10_000

var errSourceFull = fmt.Errorf("it has stopped at the limit of %d dead letters: retry or dismiss them", maxSourceLetters)

func (f *sourceFollower) isFull() (full bool) {
	f.ledger.look(func(state *source.Ledger) { full = len(state.Letters) >= maxSourceLetters })
	return full
}

// commit stores a batch, and moves its partitions on. It reports whether the next batch may follow.
func (s *Service) commit(ctx context.Context, b *batch) bool {
	began, byTurn := time.Now(), map[*turn][]*stretch{}
	for _, part := range b.stretches {
		byTurn[part.turn] = append(byTurn[part.turn], part)
	}
	for t := range byTurn {
		if t.isFull() {
			t.fail(errSourceFull, began)
			return false
		}
	}
	if err := s.admitItems(ctx, b.items); err != nil {
		failure, _ := errors.AsType[*tenantError](err)
		for t := range byTurn {
			if failure == nil || t.mapping.Feeds(failure.tenant) {
				t.fail(err, began)
			}
		}
		return false
	}
	addLateLetters(b.items)
	for _, it := range b.items {
		it.from.runs.Add(it.place(), it.refusal)
	}
	whole := true
	for t, stretches := range byTurn {
		passed, err := t.pass(ctx, stretches, t.newFamilies(b.items))
		t.fail(err, began)
		whole = whole && passed
	}
	return whole
}

func (it *item) place() source.Place {
	return source.Place{TopicID: it.from.topic.ID, Partition: it.from.partition, Offset: it.offset}
}

// eventType is that of a refused record too, where it is known.
func (it *item) eventType() string {
	switch {
	case it.Mapped != nil:
		return it.Type
	case it.refusal != nil:
		return it.refusal.Type
	}
	return ""
}

// pass writes dead letters together with the positions that pass them, so that a crash
// neither loses nor repeats one. If another daemon was first, it reports false, and the
// partition goes on from wherever that one got to.
func (t *turn) pass(ctx context.Context, stretches []*stretch, families []source.Family) (whole bool, _ error) {
	entry := source.Entry{Families: families}
	for _, s := range stretches {
		if letters := slices.Concat(s.gaps, s.runs.Letters); len(letters) > 0 {
			entry.Moves = append(entry.Moves, source.Move{Partition: s.partition, From: t.next[s.partition], Next: s.next, Letters: letters})
		}
	}
	if len(entry.Moves)+len(families) > 0 {
		if err := t.write(ctx, entry); err != nil {
			return false, err
		}
	}
	whole = true
	for _, s := range stretches {
		next := s.next
		if len(s.gaps)+len(s.runs.Letters) > 0 {
			next = max(t.next[s.partition], t.ledger.next(s.partition))
		}
		t.logGaps(s.gaps)
		t.moved, whole = t.moved || next != t.next[s.partition], whole && next == s.next
		t.next[s.partition] = next
	}
	return whole, nil
}

// newFamilies returns those of a source's records that its ledger has yet to list.
func (f *sourceFollower) newFamilies(items []item) (families []source.Family) {
	f.ledger.look(func(state *source.Ledger) {
		last := ""
		for _, it := range items {
			if !state.ListsFamilies || it.from.sourceTopic != f.sourceTopic || it.eventType() == last || it.eventType() == "" {
				continue
			}
			last = it.eventType()
			if family := source.FamilyOf(last); !state.Families[family] && !slices.Contains(families, family) {
				families = append(families, family)
			}
		}
	})
	return families
}
