package main

import (
	"math"

	"github.com/memrt/memrt/plugins/internal/segment"
)

// follower is the short digest of an event that only goes on with the run before it, as most
// of a conversation's do. Its id comes after it. Loading is mostly one loop over these.
type follower struct {
	// first is as in any digest.
	first byte
	// speaker is a number in the journal's speakers.
	speaker     uint8
	offsetStep  uint16
	secondsStep int32
	nanos       int32
}

func (d *digest) joinsRun() bool { return d.hasText && (d.kind == plainKind || d.kind == messageKind) }

// appendFollower appends a digest as a follower, if it can be one.
func (j *journal) appendFollower(out []byte, d *digest) (_ []byte, ok bool) {
	speaker, offsetStep, secondsStep := j.speakers.Find(d.name), d.offset-j.last.offset, d.seconds-j.last.seconds
	f := follower{byte(followerKind) | bitIf(d.foreign, foreignBit), uint8(speaker), uint16(offsetStep), int32(secondsStep), int32(d.nanos)}
	fits := offsetStep <= math.MaxUint16 && int64(f.secondsStep) == secondsStep && len(d.id) <= math.MaxInt8
	if !fits || speaker == 0 && d.name != "" || !d.joinsRun() || !j.last.joinsRun() || d.context != j.last.context {
		return out, false
	}
	return segment.AppendText(segment.AppendRow(out, &f), d.id), true
}

// follow catalogs the followers in a piece of the journal from a byte on, and returns where they end.
// It does what add and link would, but once for them all where it can.
func (c *catalog) follow(piece []byte, at uint32) uint32 {
	j, latest := &c.journal, c.entries.Len()-1
	before, pieceNumber := c.entries.At(latest), uint32(len(c.records)-1)
	from := before.offset + 1 // The run's sets lack the offsets from here on.
	for int(at) < len(piece) && kindOf(piece[at]) == followerKind {
		f := segment.Row[follower](piece[at:])
		at += uint32(segment.Size[follower]())
		if f.offsetStep > 1 {
			c.run.addRange(from, before.offset+1)
			from = before.offset + uint64(f.offsetStep)
		}
		record := c.entries.Reach(latest + 1)
		record.id, record.speaker, record.thread, record.scope = place{pieceNumber, at}, j.speakerNumbers[f.speaker], before.thread, before.scope
		record.offset, record.seconds, record.nanos = before.offset+uint64(f.offsetStep), before.seconds+int64(f.secondsStep), f.nanos
		record.before, record.earlier, record.sibling = latest, latest, latest
		latest++
		before.after, before.later = latest, latest
		if latest%periodEntries == 0 || f.secondsStep != 0 {
			c.extendPeriod(latest)
		}
		if f.first&foreignBit != 0 {
			c.foreign.Add(record.offset)
		}
		before, at = record, at+1+uint32(piece[at])
	}
	c.run.addRange(from, before.offset+1)
	t := c.threads.At(c.run.thread)
	t.last, t.newest, c.ofEntity.At(c.run.entity).newest = latest, latest, latest
	c.offset, j.last.offset, j.last.seconds, j.last.nanos = before.offset, before.offset, before.seconds, int64(before.nanos)
	c.optimize()
	return at
}
