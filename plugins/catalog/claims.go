package main

import (
	"encoding/json"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/claims"
	"github.com/memrt/memrt/sdk"
)

type claim struct {
	change
	Key   string       `json:"key"`
	Stamp claims.Stamp `memrt:"stamp"`
}

func (f *claim) event(e sdk.Event) claims.Event {
	return claims.EventOf(e, f.Key, f.Stamp, f.Metadata.Project)
}

type observation struct {
	claim
	Value json.RawMessage `json:"value"`
}

func (c *catalog) observe(e sdk.Event, o observation) error {
	added := c.add(e, o.Text, c.stated(o.Metadata))
	c.track(c.claims.Observe(o.event(e), o.Value, claims.Unstated), added)
	return nil
}

type correction struct {
	observation
	Supersedes string `json:"supersedes"`
}

func (c *catalog) correct(e sdk.Event, fields correction) error {
	c.supersede(e, fields.Supersedes)
	added := c.add(e, fields.Text, c.scope(e, fields.Metadata, rules.Link{Supersedes: fields.Supersedes}))
	c.track(c.claims.Correct(fields.event(e), fields.Supersedes, fields.Value), added)
	return nil
}

type retraction struct {
	claim
	Supersedes string   `json:"supersedes"`
	Also       []uint64 `json:"also_offsets,omitempty" rare:"Only an erasure's stand-in has it."`
}

// retract catalogs the reason as hidden: it tends to repeat what it withdraws.
func (c *catalog) retract(e sdk.Event, fields retraction) error {
	c.supersede(e, fields.Supersedes)
	c.retire(c.add(e, fields.Text, c.scope(e, fields.Metadata, rules.Link{Supersedes: fields.Supersedes})))
	claimed := fields.event(e)
	claimed.Also = fields.Also
	c.claims.Retract(claimed, fields.Supersedes)
	return nil
}

// track makes an entry last as long as its value does.
func (c *catalog) track(claimed claims.Entry, added entry) {
	if *c.entryOfClaim.Reach(claimed) = added; c.claims.EndedBy(claimed) != 0 {
		c.retire(added)
	}
}

func (c *catalog) retireClaim(ended claims.Entry) { c.retire(*c.entryOfClaim.Reach(ended)) }

// supersede hides a target that is no fact. That of another entity is left alone.
func (c *catalog) supersede(e sdk.Event, targetID string) {
	if target := c.entryOf(e.EntityID, targetID); target != 0 && c.claims.FindEntry(targetID) == 0 {
		c.retire(target)
		c.silenceNode(e.EntityID, target)
	}
}

// silenceNode hides a node until it is created again, if target is one of its
// events. Its text is that of all its properties, so an update would repeat it.
func (c *catalog) silenceNode(entityID string, target entry) {
	n := c.topology.FindNode(entityID)
	if n == 0 || !c.entries.At(target).ofNode || target < c.nodes.At(n).since {
		return
	}
	c.nodes.At(n).silenced = true
	c.retire(c.nodes.At(n).latest)
	c.retireVector(vectorPrefix + entityID)
}

// recallable returns the live offsets, less those of overruled claims. The caller
// must not change them.
func (c *catalog) recallable() *roaring64.Bitmap {
	overruled := roaring64.New()
	for claimed := range c.claims.Overruled() {
		overruled.Add(c.entries.At(*c.entryOfClaim.At(claimed)).offset)
	}
	if overruled.IsEmpty() {
		return c.live.bitmap()
	}
	return roaring64.AndNot(c.live.bitmap(), overruled)
}
