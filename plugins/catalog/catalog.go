package main

import (
	"encoding/binary"
	"math"
	"sort"
	"time"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/liveness"
	"github.com/memrt/memrt/plugins/internal/offsets"
)

// entry numbers the events that have recall text, from 1. Zero is no entry.
type entry = uint32

type catalog struct {
	journal journal
	// records has the digests of all events, in pieces.
	records [][]byte
	// offset is that of the latest event, and stated the scope in its metadata.
	offset uint64
	stated scope
	run    run

	entries   packed.Column[entryRecord]
	periods   []period
	all, live offsets.Set
	// optimizeAt is the entry at which runs in the bitmaps are next looked for.
	optimizeAt entry

	scopes                     [rules.Keys]facet
	entities, types, nodeTypes facet

	ofEntity packed.Column[entityRecord] // by number in entities
	// ids has those of the entities whose events have been named by another.
	ids       packed.Names
	entryOfID packed.Column[entry]

	threadKeys packed.Names
	threads    packed.Column[thread]

	liveness *liveness.Tracker
	nodes    packed.Column[nodeRecord] // by the tracker's numbers
	// flips and authorities are the history of what is hidden, for questions about the past.
	flips       packed.Column[flip]
	authorities []authority

	speakers speakers
	// projectless holds the offsets that are in no project, and global the notes among them.
	projectless, global offsets.Set
	// foreign holds the offsets whose text is not English.
	foreign offsets.Set
}

type entryRecord struct {
	id      place
	offset  uint64
	seconds int64
	nanos   int32
	thread  uint32
	speaker uint32
	scope   scope
	// before and after link the entries of a thread that are not retired. A
	// retired entry keeps the before that it last had.
	before, after entry
	// earlier and later link all of the thread's, and sibling is the one before it of its entity.
	earlier, later, sibling entry
	retired, ofNode         bool
}

func (r *entryRecord) timestamp() time.Time { return time.Unix(r.seconds, int64(r.nanos)) }

// thread is the entries of one entity, session and project.
type thread struct {
	// first and last are not retired, and newest may be.
	first, last, newest entry
	entity              uint32
}

// entityRecord has an entity's newest entry, and the newest that is in ids.
type entityRecord struct{ newest, indexed entry }

// run is what the latest entry shares with those that follow in its context and scope.
type run struct {
	// entity is 0 if the next entry begins another run.
	entity, thread uint32
	scope          scope
	// sets are those that take its offsets.
	sets []*offsets.Set
}

func (r *run) addRange(from, to uint64) {
	for _, set := range r.sets {
		set.AddRange(from, to)
	}
}

func newCatalog() *catalog {
	c := &catalog{speakers: speakers{byWord: map[string][]uint32{}}}
	c.entries.Append(entryRecord{})
	c.threads.Append(thread{})
	c.liveness = liveness.New(c.retire, c.suspend)
	return c
}

// add catalogs an event as live, if it has text.
func (c *catalog) add(d *digest, s scope) entry {
	if !d.hasText {
		return 0
	}
	if c.run.entity == 0 || s != c.run.scope {
		c.startRun(d, s)
	}
	c.run.addRange(d.offset, d.offset+1)
	if d.foreign {
		c.foreign.Add(d.offset)
	}

	added := c.entries.Len()
	record := c.entries.Reach(added)
	record.id, record.offset, record.seconds, record.nanos, record.scope = place{uint32(len(c.records) - 1), d.idAt}, d.offset, d.seconds, int32(d.nanos), s
	c.extendPeriod(added)
	c.link(added, record)
	c.optimize()
	return added
}

// optimize looks for runs now and then, which leaves little for the query that comes before every recall.
func (c *catalog) optimize() {
	if count := c.entries.Len(); count >= c.optimizeAt {
		c.all.Bitmap().RunOptimize()
		c.live.Bitmap().RunOptimize()
		c.optimizeAt = count + 64 + count/16
	}
}

func (c *catalog) startRun(d *digest, s scope) {
	entity := c.entities.names.Add(d.entityID)
	sets := c.run.sets[:0]
	sets = append(sets, &c.all, &c.live, c.entities.use(entity), c.types.use(c.types.names.Add(d.eventType)))
	for key, value := range s {
		if value != 0 {
			sets = append(sets, c.scopes[key].use(value))
		}
	}
	if s[rules.Project] == 0 {
		sets = append(sets, &c.projectless)
	}
	if rules.IsGlobal(d.entityID, c.scopes[rules.Project].names.Name(s[rules.Project])) {
		sets = append(sets, &c.global)
	}
	var key [12]byte
	for i, number := range [...]uint32{entity, s[rules.Session], s[rules.Project]} {
		binary.LittleEndian.PutUint32(key[4*i:], number)
	}
	c.run = run{entity, c.threadKeys.Add(packed.View(key[:])), s, sets}
	c.threads.Reach(c.run.thread).entity = entity
	c.ofEntity.Reach(entity)
}

// link puts an entry at the end of the run's thread and entity.
func (c *catalog) link(added entry, record *entryRecord) {
	t, entity := c.threads.At(c.run.thread), c.ofEntity.At(c.run.entity)
	record.thread, record.before, record.earlier, record.sibling = c.run.thread, t.last, t.newest, entity.newest
	if t.last == 0 {
		t.first = added
	} else {
		c.entries.At(t.last).after = added
	}
	if t.newest != 0 {
		c.entries.At(t.newest).later = added
	}
	t.last, t.newest, entity.newest = added, added, added
}

// retire hides an entry for good.
func (c *catalog) retire(old, _ entry) {
	record := c.entries.At(old)
	if record.retired {
		return
	}
	record.retired = true
	c.setLive(old, false)
	t := c.threads.At(record.thread)
	if record.before == 0 {
		t.first = record.after
	} else {
		c.entries.At(record.before).after = record.after
	}
	if record.after == 0 {
		t.last = record.before
	} else {
		c.entries.At(record.after).before = record.before
	}
}

// suspend hides an entry for the time being, or shows it again.
func (c *catalog) suspend(edge entry, hidden bool) {
	c.setLive(edge, !hidden && !c.entries.At(edge).retired)
}

func (c *catalog) setLive(e entry, live bool) {
	set := c.live.Bitmap().CheckedRemove
	if live {
		set = c.live.Bitmap().CheckedAdd
	}
	if changed := set(c.entries.At(e).offset); changed {
		c.flips.Append(flip{c.offset, e, !live})
	}
}

// find returns the entry at an offset, or 0.
func (c *catalog) find(offset uint64) entry {
	count := int(c.entries.Len())
	// Offsets rise from 1, so only their gaps are left to search.
	last := c.entries.At(entry(count - 1)).offset
	least, most := count-1-int(min(uint64(count-1), last-min(last, offset))), int(min(uint64(count), offset))
	i := least + sort.Search(most-least, func(i int) bool { return c.entries.At(entry(least+i)).offset >= offset })
	if i == count || c.entries.At(entry(i)).offset != offset {
		return 0
	}
	return entry(i)
}

// entryOf returns the entry of an entity's event, or 0.
func (c *catalog) entryOf(entityID, eventID string) entry {
	entity := c.entities.names.Find(entityID)
	c.indexIDs(c.ofEntity.Reach(entity))
	id := c.ids.Find(eventID)
	if id == 0 {
		return 0
	}
	found := *c.entryOfID.At(id)
	if c.threads.At(c.entries.At(found).thread).entity != entity {
		return 0
	}
	return found
}

// indexIDs adds an entity's ids only once they are needed. Most never are, and would be most of the work of a load.
func (c *catalog) indexIDs(entity *entityRecord) {
	for e := entity.newest; e > entity.indexed; e = c.entries.At(e).sibling {
		known := c.entryOfID.Reach(c.ids.Add(c.textAt(c.entries.At(e).id)))
		*known = max(*known, e)
	}
	entity.indexed = entity.newest
}

type statsResult struct {
	Events   uint64 `json:"events" doc:"Events that have recall text."`
	Live     uint64 `json:"live"`
	Hidden   uint64 `json:"hidden" doc:"Replaced, deleted, superseded, retracted or overruled."`
	Projects uint32 `json:"projects"`
	Agents   uint32 `json:"agents"`
	Sessions uint32 `json:"sessions"`
	Entities uint32 `json:"entities"`
	Types    uint32 `json:"types"`
}

func (c *catalog) stats(struct{}) (statsResult, error) {
	events, live := c.all.Bitmap().GetCardinality(), c.recallable(math.MaxUint64).GetCardinality()
	return statsResult{
		Events: events, Live: live, Hidden: events - live,
		Projects: c.scopes[rules.Project].used, Agents: c.scopes[rules.Agent].used, Sessions: c.scopes[rules.Session].used,
		Entities: c.entities.used, Types: c.types.used,
	}, nil
}
