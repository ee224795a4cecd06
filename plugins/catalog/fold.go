package main

import (
	"github.com/memrt/memrt/internal/rules/liveness"
)

// fold catalogs the next event.
func (c *catalog) fold(d *digest) {
	c.offset = d.offset
	if d.moved {
		c.stated, c.run.entity = c.number(d.stated), 0
	}
	switch d.kind {
	case plainKind:
		c.add(d, c.stated)
	case messageKind:
		if added := c.add(d, c.stated); added != 0 {
			c.entries.At(added).speaker = c.speakers.add(d.name, d.offset)
			c.journal.noteSpeaker(d.name, c.entries.At(added).speaker)
		}
	case nodeCreatedKind:
		node := c.node(d.entityID)
		*node = nodeRecord{c.stated, c.nodeTypes.names.Add(d.name)}
		c.addVersion(d, node)
	case nodeUpdatedKind:
		node := c.node(d.entityID)
		node.scope = c.scope(d.read.Link)
		c.addVersion(d, node)
	case vectorKind, edgeKind, claimKind:
		c.change(d, c.scope(d.read.Link))
	case deleteKind:
		c.change(d, scope{})
	case authorityKind:
		_ = c.liveness.Claims.SetAuthority(d.authority) // Its format has been checked.
		c.authorities = append(c.authorities, authority{d.offset, d.authority})
	}
}

// change catalogs an event that can hide others, and returns its entry.
func (c *catalog) change(d *digest, s scope) entry {
	var target liveness.Target
	if d.read.Supersedes != "" {
		target.Entry = c.entryOf(d.entityID, d.read.Supersedes)
		target.OfNode = c.entries.At(target.Entry).ofNode
	}
	added := c.add(d, s)
	c.liveness.Fold(&d.read, added, target)
	return added
}

// nodeRecord is what a node's later events inherit.
type nodeRecord struct {
	scope    scope
	nodeType uint32
}

func (c *catalog) node(entityID string) *nodeRecord { return c.nodes.Reach(c.liveness.Node(entityID)) }

func (c *catalog) addVersion(d *digest, node *nodeRecord) {
	if added := c.change(d, node.scope); added != 0 {
		c.entries.At(added).ofNode = true
		if node.nodeType != 0 {
			c.nodeTypes.use(node.nodeType).Add(d.offset)
		}
	}
}
