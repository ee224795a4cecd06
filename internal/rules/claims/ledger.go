// Package claims decides which values of a fact stand, which have ended and which
// are overruled. The facts plugin shows that, and package liveness applies it to recall.
// docs/reference/claims.md gives the rules.
//
// It may import packages rules, packed and samejson.
package claims

import (
	"encoding/binary"
	"iter"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/samejson"
)

// Each of these numbers a row from 1, so that 0 can mean "none".
type (
	// Fact is one key of one entity.
	Fact = uint32
	// Claim is one value of a fact, from its first support until its last has ended.
	Claim = uint32
	// Entry is one observation, correction or retraction.
	Entry = uint32
	// Backing is the support of a claim that has one standing, source and project, and so ends together.
	Backing = uint32
)

// Ledger holds every claim. Its zero value is empty.
type Ledger struct {
	// OnEnd, unless nil, is told of each entry whose value ends.
	OnEnd func(Entry)

	entityIDs packed.Names
	factKeys  packed.Names // by entity and key
	facts     packed.Column[factRecord]

	claimKeys packed.Names         // by fact and meaning
	claimOf   packed.Column[Claim] // the latest, by number in claimKeys
	claims    packed.Column[claimRecord]

	backingKeys packed.Names           // by claim and voice
	backingOf   packed.Column[Backing] // the latest, by number in backingKeys
	backings    packed.Column[backingRecord]

	eventIDs packed.Names
	entryOf  packed.Column[Entry] // by number in eventIDs
	entries  packed.Column[entryRecord]

	// A supersedes may name an event that comes later, or one that was erased.
	awaitedKeys packed.Names         // by fact and event id
	awaitedBy   packed.Column[Entry] // the first to name it

	values samejson.Numbering
	names  packed.Names // standings, sources and projects
	policy rules.Policy
	// contested holds the facts whose support is of several ranks, so that some may be overruled.
	contested map[Fact]struct{}
	// everContested lists those that it has held.
	everContested []Fact
}

type factRecord struct {
	entity        uint32
	newest        Claim   // of those that stand
	latestBacking Backing // whether or not it stands
	// backings counts those that stand, by rank.
	backings [rules.Ranks]uint32
	// ofText marks the corrections of a memory that is no fact.
	ofText, contested, everContested bool
}

type claimRecord struct {
	first        Backing // of those that stand
	older, newer Claim   // of those that stand
}

// voice holds numbers in names.
type voice struct{ standing, source, project uint32 }

type backingRecord struct {
	confidence float64 // the highest
	voice
	claim                  Claim
	next                   Backing // of the claim's that stand
	previous               Backing // of the fact's, whether or not they stand
	first, latest, endedBy Entry
	support                uint32
	rank                   rules.Rank
}

type entryRecord struct {
	offset         uint64
	fact           Fact
	backing        Backing // none for a retraction
	earlier        Entry   // of the same backing
	id, supersedes uint32  // in eventIDs
	project        uint32  // in names
}

const numberBytes = 4

// key packs numbers into room.
func key(room []byte, numbers ...uint32) []byte {
	for _, n := range numbers {
		room = binary.LittleEndian.AppendUint32(room, n)
	}
	return room
}

func pairKey(a, b uint32) string { return packed.View(key(make([]byte, 0, 2*numberBytes), a, b)) }

func factKey(entity uint32, name string) string {
	return packed.View(append(key(make([]byte, 0, numberBytes+len(name)), entity), name...))
}

// appendRow adds a row after the unused row 0.
func appendRow[T any](rows *packed.Column[T], row T) uint32 {
	rows.Reach(0)
	return rows.Append(row)
}

// FindEntity returns an entity's number, or 0.
func (l *Ledger) FindEntity(entityID string) uint32 { return l.entityIDs.Find(entityID) }

// FindFact returns a fact, or 0.
func (l *Ledger) FindFact(entityID, key string) Fact {
	return l.factKeys.Find(factKey(l.entityIDs.Find(entityID), key))
}

// FindEntry returns the entry of an event, or 0.
func (l *Ledger) FindEntry(eventID string) Entry {
	if id := l.eventIDs.Find(eventID); id != 0 {
		return *l.entryOf.At(id)
	}
	return 0
}

// Entity returns the number of a fact's entity.
func (l *Ledger) Entity(f Fact) uint32 { return l.facts.At(f).entity }

// Key returns a fact's key.
func (l *Ledger) Key(f Fact) string { return l.factKeys.Name(f)[numberBytes:] }

// FactOf returns an entry's fact, and 0 for 0.
func (l *Ledger) FactOf(e Entry) Fact {
	if e == 0 {
		return 0
	}
	return l.entries.At(e).fact
}

// OfText reports whether a fact is the corrections of a memory that is no fact.
func (l *Ledger) OfText(f Fact) bool { return l.facts.At(f).ofText }

// EventID returns an entry's event id.
func (l *Ledger) EventID(e Entry) string { return l.eventIDs.Name(l.entries.At(e).id) }

// Supersedes returns the id that an entry names, or "".
func (l *Ledger) Supersedes(e Entry) string { return l.eventIDs.Name(l.entries.At(e).supersedes) }

// EndedBy returns what ended an entry's value, or 0.
func (l *Ledger) EndedBy(e Entry) Entry { return l.backings.Reach(l.BackingOf(e)).endedBy }

// Project returns an entry's project, or "".
func (l *Ledger) Project(e Entry) string { return l.names.Name(l.entries.At(e).project) }

// BackingOf returns the backing of an observation or correction, and 0 for a retraction.
func (l *Ledger) BackingOf(e Entry) Backing { return l.entries.At(e).backing }

// claimsOf yields the claims of a fact that stand, newest first.
func (l *Ledger) claimsOf(f Fact) iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		for c := l.facts.At(f).newest; c != 0 && yield(c); {
			c = l.claims.At(c).older
		}
	}
}

func (l *Ledger) backingsOf(c Claim) iter.Seq[*backingRecord] {
	return func(yield func(*backingRecord) bool) {
		for b := l.claims.At(c).first; b != 0 && yield(l.backings.At(b)); {
			b = l.backings.At(b).next
		}
	}
}

// backingsOfFact yields those that stand, a claim's together and the newest claim's first.
func (l *Ledger) backingsOfFact(f Fact) iter.Seq[*backingRecord] {
	return func(yield func(*backingRecord) bool) {
		for c := range l.claimsOf(f) {
			for b := range l.backingsOf(c) {
				if !yield(b) {
					return
				}
			}
		}
	}
}
