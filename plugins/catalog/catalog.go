package main

import (
	"encoding/binary"
	"sort"
	"time"

	"github.com/memrt/memrt/plugins/internal/claims"
	"github.com/memrt/memrt/plugins/internal/packed"
	"github.com/memrt/memrt/plugins/internal/topology"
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

	projects, agents, sessions, entities, types, nodeTypes facet

	ids       packed.Names
	entryOfID packed.Column[entry]

	threadKeys packed.Names
	threads    packed.Column[thread]

	topology    topology.Graph
	nodes       packed.Column[nodeRecord]
	entryOfEdge packed.Column[entry]

	vectors       packed.Names
	entryOfVector packed.Column[entry]

	claims       claims.Ledger
	entryOfClaim packed.Column[entry] // by entry of the ledger

	speakers speakers
	// projectless holds the offsets that are in none of projects.
	projectless offsetSet
}

type entryRecord struct {
	offset  uint64
	seconds int64
	nanos   int32
	thread  uint32
	speaker uint32
	// project and agent are kept for a correction to inherit.
	project, agent uint32
	// before and after link the entries of a thread that are not retired. A
	// retired entry keeps the before that it last had.
	before, after   entry
	retired, ofNode bool
}

func (r *entryRecord) timestamp() time.Time { return time.Unix(r.seconds, int64(r.nanos)) }

// thread is the entries of one entity and session.
type thread struct {
	first, last     entry
	entity, session uint32
}

func newCatalog() *catalog {
	c := &catalog{speakers: speakers{byWord: map[string][]uint32{}}}
	c.entries.Append(entryRecord{})
	c.threads.Append(thread{})
	c.claims.OnEnd = c.retireClaim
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
	c.projects.add(s.project, e.Offset)
	if s.project == 0 {
		c.projectless.add(e.Offset)
	}
	c.agents.add(s.agent, e.Offset)
	c.sessions.add(s.session, e.Offset)
	c.nodeTypes.add(s.nodeType, e.Offset)
	c.all.add(e.Offset)
	c.live.add(e.Offset)

	added := c.entries.Append(entryRecord{
		offset: e.Offset, seconds: e.Timestamp.Unix(), nanos: int32(e.Timestamp.Nanosecond()), project: s.project, agent: s.agent,
	})
	c.extendPeriod(added)
	c.link(added, entity, s.session)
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
func (c *catalog) link(added entry, entity, session uint32) {
	record := c.entries.At(added)
	record.thread = c.entries.At(added - 1).thread
	t := c.threads.At(record.thread)
	if t.entity != entity || t.session != session {
		var key [8]byte
		binary.LittleEndian.PutUint64(key[:], uint64(entity)<<32|uint64(session))
		record.thread = c.threadKeys.Add(packed.View(key[:]))
		t = c.threads.Reach(record.thread)
	}
	if record.before = t.last; t.last == 0 {
		t.first, t.entity, t.session = added, entity, session
	} else {
		c.entries.At(t.last).after = added
	}
	t.last = added
}

// retire hides an entry for good.
func (c *catalog) retire(old entry) {
	record := c.entries.At(old)
	if old == 0 || record.retired {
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

// find returns the entry at an offset, or 0.
func (c *catalog) find(offset uint64) entry {
	count := int(c.entries.Len())
	i := sort.Search(count, func(i int) bool { return c.entries.At(entry(i)).offset >= offset })
	if i == count || c.entries.At(entry(i)).offset != offset {
		return 0
	}
	return entry(i)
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
		Projects: c.projects.used, Agents: c.agents.used, Sessions: c.sessions.used,
		Entities: c.entities.used, Types: c.types.used,
	}, nil
}
