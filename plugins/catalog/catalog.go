package main

import (
	"encoding/binary"
	"sort"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/liveness"
	"github.com/memrt/memrt/sdk"
)

// entry numbers the events that have recall text, from 1. Zero is no entry.
type entry = uint32

type catalog struct {
	entries   packed.Column[entryRecord]
	periods   []period
	all, live offsetSet
	// optimizeAt is the entry at which runs in the bitmaps are next looked for.
	optimizeAt entry

	scopes                     [rules.Keys]facet
	entities, types, nodeTypes facet

	ids       packed.Names
	entryOfID packed.Column[entry]

	threadKeys packed.Names
	threads    packed.Column[thread]

	liveness *liveness.Tracker
	nodes    packed.Column[nodeRecord] // by the tracker's numbers

	speakers speakers
	// projectless holds the offsets that are in no project, and global the notes among them.
	projectless, global offsetSet
	// foreign holds the offsets whose text is not English.
	foreign offsetSet
}

type entryRecord struct {
	offset  uint64
	seconds int64
	nanos   int32
	thread  uint32
	speaker uint32
	scope   scope
	// before and after link the entries of a thread that are not retired. A
	// retired entry keeps the before that it last had.
	before, after   entry
	retired, ofNode bool
}

func (r *entryRecord) timestamp() time.Time { return time.Unix(r.seconds, int64(r.nanos)) }

// thread is the entries of one entity, session and project.
type thread struct {
	first, last entry
	entity      uint32
}

func newCatalog() *catalog {
	c := &catalog{speakers: speakers{byWord: map[string][]uint32{}}}
	c.entries.Append(entryRecord{})
	c.threads.Append(thread{})
	c.liveness = liveness.New(c.retire, c.suspend)
	return c
}

// add catalogs an event as live, if it has text.
func (c *catalog) add(e sdk.Event, text string, s scope) entry {
	if text == "" {
		return 0
	}
	entity := c.entities.names.Add(e.EntityID)
	c.entities.add(entity, e.Offset)
	c.types.add(c.types.names.Add(e.Type), e.Offset)
	for key, value := range s {
		c.scopes[key].add(value, e.Offset)
	}
	if s[rules.Project] == 0 {
		c.projectless.add(e.Offset)
	}
	if rules.IsGlobal(e.EntityID, c.scopes[rules.Project].names.Name(s[rules.Project])) {
		c.global.add(e.Offset)
	}
	if language.Of(text) != language.English {
		c.foreign.add(e.Offset)
	}
	c.all.add(e.Offset)
	c.live.add(e.Offset)

	added := c.entries.Append(entryRecord{
		offset: e.Offset, seconds: e.Timestamp.Unix(), nanos: int32(e.Timestamp.Nanosecond()), scope: s,
	})
	c.extendPeriod(added)
	c.link(added, entity)
	*c.entryOfID.Reach(c.ids.Add(e.ID)) = added
	if added >= c.optimizeAt {
		// Done here, it leaves little for the query that comes before every recall.
		c.all.bitmap().RunOptimize()
		c.live.bitmap().RunOptimize()
		c.optimizeAt = added + 64 + added/16
	}
	return added
}

// link puts an entry at the end of its thread.
func (c *catalog) link(added entry, entity uint32) {
	record, previous := c.entries.At(added), c.entries.At(added-1)
	record.thread = previous.thread
	t := c.threads.At(record.thread)
	if t.entity != entity || previous.scope != record.scope {
		var key [12]byte
		for i, number := range [...]uint32{entity, record.scope[rules.Session], record.scope[rules.Project]} {
			binary.LittleEndian.PutUint32(key[4*i:], number)
		}
		record.thread = c.threadKeys.Add(packed.View(key[:]))
		t = c.threads.Reach(record.thread)
	}
	record.before = t.last
	if t.last == 0 {
		t.first, t.entity = added, entity
	} else {
		c.entries.At(t.last).after = added
	}
	t.last = added
}

// retire hides an entry for good.
func (c *catalog) retire(old, _ entry) {
	record := c.entries.At(old)
	if record.retired {
		return
	}
	record.retired = true
	c.live.bitmap().Remove(record.offset)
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
	if record := c.entries.At(edge); hidden {
		c.live.bitmap().Remove(record.offset)
	} else if !record.retired {
		c.live.bitmap().Add(record.offset)
	}
}

// recallable returns the live offsets, less those of overruled claims. The caller
// must not change them.
func (c *catalog) recallable() *roaring64.Bitmap {
	overruled := roaring64.New()
	c.liveness.EachOverruled(func(e entry) { overruled.Add(c.entries.At(e).offset) })
	if overruled.IsEmpty() {
		return c.live.bitmap()
	}
	return roaring64.AndNot(c.live.bitmap(), overruled)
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
	id := c.ids.Find(eventID)
	if id == 0 {
		return 0
	}
	found := *c.entryOfID.At(id)
	if c.threads.At(c.entries.At(found).thread).entity != c.entities.names.Find(entityID) {
		return 0
	}
	return found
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
	events, live := c.all.bitmap().GetCardinality(), c.recallable().GetCardinality()
	return statsResult{
		Events: events, Live: live, Hidden: events - live,
		Projects: c.scopes[rules.Project].used, Agents: c.scopes[rules.Agent].used, Sessions: c.scopes[rules.Session].used,
		Entities: c.entities.used, Types: c.types.used,
	}, nil
}
