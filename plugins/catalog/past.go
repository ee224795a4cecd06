package main

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/rules"
)

// flip says that the event at an offset hid an entry, or showed it again.
type flip struct {
	at      uint64
	entry   entry
	wasLive bool
}

// authority is one that was set at an offset.
type authority struct {
	at uint64
	rules.Authority
}

// upTo returns the offsets of a set up to one, which the caller must not change.
func (c *catalog) upTo(set *roaring64.Bitmap, asOf uint64) *roaring64.Bitmap {
	if asOf >= c.offset {
		return set
	}
	set = set.Clone()
	set.RemoveRange(asOf+1, math.MaxUint64)
	return set
}

// liveAt returns the offsets that were live at one, which the caller must not change.
func (c *catalog) liveAt(asOf uint64) *roaring64.Bitmap {
	live := c.upTo(c.live.Bitmap(), asOf)
	for i := c.flips.Len(); i > 0 && c.flips.At(i-1).at > asOf; i-- {
		undone := c.flips.At(i - 1)
		switch offset := c.entries.At(undone.entry).offset; {
		case offset > asOf:
		case undone.wasLive:
			live.Add(offset)
		default:
			live.Remove(offset)
		}
	}
	return live
}

// recallable is liveAt, less the offsets of the claims that were overruled.
func (c *catalog) recallable(asOf uint64) *roaring64.Bitmap {
	overruled := roaring64.New()
	add := func(e entry) { overruled.Add(c.entries.At(e).offset) }
	if asOf >= c.offset {
		c.liveness.EachOverruled(add)
	} else {
		c.liveness.EachOverruledAt(asOf, c.policyAt(asOf), add)
	}
	if overruled.IsEmpty() {
		return c.liveAt(asOf)
	}
	return roaring64.AndNot(c.liveAt(asOf), overruled)
}

func (c *catalog) policyAt(asOf uint64) *rules.Policy {
	policy := new(rules.Policy)
	for _, a := range c.authorities {
		if a.at <= asOf {
			_ = policy.Set(a.Authority) // It has been set once.
		}
	}
	return policy
}
