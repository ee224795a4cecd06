package claims

import (
	"cmp"
	"sort"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
)

// Unstated is the confidence of an event that states none.
const Unstated = -1

// Fold takes an observation, which supports a value, a retraction, which ends the
// claim of the event that it names, or a correction, which does both.
func (l *Ledger) Fold(e *rules.Event) (added Entry) {
	if e.Type == rules.Observed {
		added = l.add(e, l.addFact(e.EntityID, e.Key))
	} else {
		// The old claim ends first, or a correction to the same value would end with it.
		added = l.supersede(e)
	}
	if e.Type != rules.Retracted {
		l.support(added, e)
	}
	return added
}

// supersede ends the claim of the event that e names, if that is of the same fact.
func (l *Ledger) supersede(e *rules.Event) Entry {
	targetID := l.addEventID(e.Supersedes)
	target := *l.entryOf.At(targetID)
	added := l.add(e, l.factFor(e, target))
	record := l.entries.At(added)
	record.supersedes = targetID
	switch {
	case target == 0:
		if first := l.awaitedBy.Reach(l.awaitedKeys.Add(pairKey(record.fact, targetID))); *first == 0 {
			*first = added
		}
	case l.FactOf(target) == record.fact:
		l.end(l.entries.At(target), added, e)
	}
	return added
}

// factFor finds the fact of a correction or retraction. Those of a memory that is
// no fact have one to themselves, or two corrected messages would be a dispute.
func (l *Ledger) factFor(e *rules.Event, target Entry) Fact {
	f := l.FactOf(target)
	switch known := f != 0 && l.Entity(f) == l.entityIDs.Find(e.EntityID); {
	case known && (e.IsStandIn() || e.Key == rules.TextKey && l.OfText(f)):
		return f
	case f == 0 && e.Key == rules.TextKey:
		f = l.addFact(e.EntityID, rules.TextKey+"#"+e.Supersedes)
		l.facts.At(f).ofText = true
		return f
	default:
		return l.addFact(e.EntityID, e.Key)
	}
}

func (l *Ledger) addFact(entityID, key string) Fact {
	entity := l.entityIDs.Add(entityID)
	f := l.factKeys.Add(factKey(entity, key))
	l.facts.Reach(f).entity = entity
	return f
}

func (l *Ledger) addEventID(id string) uint32 {
	number := l.eventIDs.Add(id)
	l.entryOf.Reach(number)
	return number
}

func (l *Ledger) add(e *rules.Event, f Fact) Entry {
	project := l.project(e)
	id := l.addEventID(e.ID)
	*l.entryOf.At(id) = appendRow(&l.entries, entryRecord{offset: e.Offset, fact: f, id: id, project: project})
	return *l.entryOf.At(id)
}

func (l *Ledger) project(e *rules.Event) uint32 {
	if name := rules.Name(e.Project); name != "" {
		return l.names.Add(name)
	} else if e.IsStandIn() {
		return 0
	}
	return rules.Inherit(e.Link, nil, func(id string) uint32 {
		if target := l.FindEntry(id); target != 0 && l.Entity(l.FactOf(target)) == l.entityIDs.Find(e.EntityID) {
			return l.entries.At(target).project
		}
		return 0
	})
}

// support adds an entry to the standing claim of its value, or starts one.
func (l *Ledger) support(added Entry, e *rules.Event) {
	record := l.entries.At(added)
	if awaited := l.awaitedKeys.Find(pairKey(record.fact, record.id)); awaited != 0 {
		// It ends alone. Out of order, others with its value may be the newer
		// word: think of a, b, a arriving backwards.
		record.backing = appendRow(&l.backings, backingRecord{latest: added})
		l.endBacking(l.backings.At(record.backing), *l.awaitedBy.At(awaited))
		return
	}
	record.backing = l.standingBacking(record.fact, l.standingClaim(record.fact, l.values.Of(e.Value)), l.voice(e, added))
	b := l.backings.At(record.backing)
	record.earlier, b.first, b.latest = b.latest, cmp.Or(b.first, added), added
	if e.Confidence != nil {
		b.confidence = max(b.confidence, *e.Confidence)
	}
	b.support++
}

func (l *Ledger) voice(e *rules.Event, of Entry) voice {
	return voice{l.names.Add(e.Stamp.Standing), l.names.Add(e.Stamp.Source), l.entries.At(of).project}
}

func (l *Ledger) stands(c Claim) bool { return c != 0 && l.claims.At(c).first != 0 }

func (l *Ledger) standingClaim(f Fact, meaning uint32) Claim {
	known := l.claimOf.Reach(l.claimKeys.Add(pairKey(f, meaning)))
	if l.stands(*known) {
		return *known
	}
	record := l.facts.At(f)
	*known = appendRow(&l.claims, claimRecord{older: record.newest})
	if record.newest != 0 {
		l.claims.At(record.newest).newer = *known
	}
	record.newest = *known
	return *known
}

func (l *Ledger) standingBacking(f Fact, c Claim, v voice) Backing {
	var room [4 * numberBytes]byte
	known := l.backingOf.Reach(l.backingKeys.Add(packed.View(key(room[:0], c, v.standing, v.source, v.project))))
	if *known == 0 || l.backings.At(*known).endedBy != 0 {
		fact, claim, rank := l.facts.At(f), l.claims.At(c), l.rank(f, v)
		*known = appendRow(&l.backings, backingRecord{
			confidence: Unstated, voice: v, claim: c, next: claim.first, previous: fact.latestBacking, rank: rank,
		})
		claim.first, fact.latestBacking = *known, *known
		l.count(f, rank, +1)
	}
	return *known
}

// end ends a target's claim, but for the support that outranks the writer, or lies
// in neither its project nor the target's. Otherwise any writer could repeat an
// authority's value and then retract its own event. A stand-in has lost the stamp
// and project of the event that was erased, and names what that had ended.
//
// It is for good: nothing that happens to by brings the claim back.
func (l *Ledger) end(target *entryRecord, by Entry, e *rules.Event) {
	if target.backing == 0 || !l.stands(l.backings.At(target.backing).claim) {
		return
	}
	named, writer := l.backings.At(target.backing), l.voice(e, by)
	reach := l.rank(target.fact, writer)
	ends := func(b *backingRecord) bool {
		return b.rank <= reach && (writer.project == 0 || b.project == writer.project || b.project == named.project)
	}
	if e.IsStandIn() {
		listed := l.backingsAt(e.Also)
		ends = func(b *backingRecord) bool { return b == named || listed[b] }
	}
	claim := l.claims.At(named.claim)
	for link := &claim.first; *link != 0; {
		if b := l.backings.At(*link); ends(b) {
			*link = b.next
			l.endBacking(b, by)
			l.count(target.fact, b.rank, -1)
		} else {
			link = &b.next
		}
	}
	if claim.first == 0 {
		l.unlink(target.fact, claim)
	}
}

func (l *Ledger) backingsAt(offsets []uint64) map[*backingRecord]bool {
	found := map[*backingRecord]bool{}
	for _, offset := range offsets {
		i, ok := sort.Find(int(l.entries.Len()), func(i int) int { return cmp.Compare(offset, l.entries.At(Entry(i)).offset) })
		if ok {
			found[l.backings.At(l.entries.At(Entry(i)).backing)] = true
		}
	}
	return found
}

func (l *Ledger) endBacking(b *backingRecord, by Entry) {
	b.endedBy = by
	for e := b.latest; e != 0 && l.OnEnd != nil; e = l.entries.At(e).earlier {
		l.OnEnd(e)
	}
}

func (l *Ledger) unlink(f Fact, c *claimRecord) {
	record := l.facts.At(f)
	if c.older != 0 {
		l.claims.At(c.older).newer = c.newer
	}
	if c.newer != 0 {
		l.claims.At(c.newer).older = c.older
	} else {
		record.newest = c.older
	}
}
