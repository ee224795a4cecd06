package main

import (
	"strings"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/topology"
	"github.com/memrt/memrt/sdk"
)

type anyEvent struct {
	Text     string   `memrt:"text"`
	Metadata metadata `memrt:"metadata" json:",omitzero"`
}

func (c *catalog) record(e sdk.Event, fields anyEvent) error {
	c.add(e, fields.Text, c.stated(fields.Metadata))
	return nil
}

type message struct {
	change
	Speaker string `json:"speaker"`
}

func (c *catalog) recordMessage(e sdk.Event, fields message) error {
	if added := c.add(e, fields.Text, c.stated(fields.Metadata)); added != 0 {
		c.entries.At(added).speaker = c.speakers.add(fields.Speaker)
	}
	return nil
}

// change is an event that hides others, whether or not it has text of its own.
type change struct {
	Text     string   `memrt:"text" json:",omitempty" rare:"Most edges have none."`
	Metadata metadata `memrt:"metadata" json:",omitzero"`
}

type nodeRecord struct {
	latest   entry
	scope    scope
	nodeType uint32
	// since is the lowest entry that can be of the node as it was last created.
	since entry
	// silenced means that it has been corrected or retracted since then.
	silenced bool
}

type nodeCreated struct {
	change
	NodeType string `json:"node_type"`
}

func (c *catalog) createNode(e sdk.Event, fields nodeCreated) error {
	returns := c.topology.WasDeleted(e.EntityID)
	n := c.topology.CreateNode(e.EntityID)
	record := c.nodes.Reach(n)
	record.since, record.silenced = c.entries.Len(), false
	record.scope, record.nodeType = c.stated(fields.Metadata), c.nodeTypes.names.Add(fields.NodeType)
	c.replaceNode(record, e, fields.Text)
	if returns {
		c.eachEdgeAt(n, c.showIfEndsRemain)
	}
	return nil
}

func (c *catalog) updateNode(e sdk.Event, fields change) error {
	record := c.nodes.Reach(c.topology.Mention(e.EntityID))
	record.scope = c.scope(e, fields.Metadata, rules.Link{})
	if c.topology.FindNode(e.EntityID) != 0 {
		c.replaceNode(record, e, fields.Text)
	}
	return nil
}

func (c *catalog) replaceNode(record *nodeRecord, e sdk.Event, text string) {
	c.retire(record.latest)
	record.latest = c.add(e, text, record.scope)
	if record.latest != 0 {
		c.entries.At(record.latest).ofNode = true
		c.nodeTypes.add(record.nodeType, e.Offset)
	}
	if record.silenced {
		c.retire(record.latest)
	}
}

func (c *catalog) deleteNode(e sdk.Event, _ struct{}) error {
	if n := c.topology.FindNode(e.EntityID); n != 0 {
		c.retire(c.nodes.At(n).latest)
		c.eachEdgeAt(n, c.retireEdge)
		c.topology.DeleteNode(n)
		c.retireVector(vectorPrefix + e.EntityID)
	}
	return nil
}

// vectorPrefix and a node's entity id name the vector that a caller brought for it.
const vectorPrefix = "vec:"

// storeVector catalogs the text that came with a vector, which lasts as long as
// the vector and its node do.
func (c *catalog) storeVector(e sdk.Event, fields change) error {
	c.retireVector(e.EntityID)
	added := c.add(e, fields.Text, c.scope(e, fields.Metadata, rules.Link{}))
	if added != 0 {
		*c.entryOfVector.Reach(c.vectors.Add(e.EntityID)) = added
	}
	if c.topology.WasDeleted(strings.TrimPrefix(e.EntityID, vectorPrefix)) {
		c.retire(added)
	}
	return nil
}

func (c *catalog) deleteVector(e sdk.Event, _ struct{}) error {
	c.retireVector(e.EntityID)
	return nil
}

func (c *catalog) retireVector(entityID string) {
	if known := c.vectors.Find(entityID); known != 0 {
		c.retire(*c.entryOfVector.At(known))
	}
}

type edgeCreated struct {
	change
	Source string `json:"source"`
	Target string `json:"target"`
}

func (c *catalog) createEdge(e sdk.Event, fields edgeCreated) error {
	edge := c.topology.CreateEdge(e.EntityID, fields.Source, fields.Target)
	c.retireEdge(edge)
	*c.entryOfEdge.At(edge) = c.add(e, fields.Text, c.scope(e, fields.Metadata, rules.Link{Source: fields.Source, Target: fields.Target}))
	c.showIfEndsRemain(edge)
	return nil
}

func (c *catalog) deleteEdge(e sdk.Event, _ struct{}) error {
	c.retireEdge(c.topology.DeleteEdge(e.EntityID))
	return nil
}

func (c *catalog) retireEdge(edge topology.Edge) { c.retire(*c.entryOfEdge.Reach(edge)) }

// showIfEndsRemain hides an edge that was made to a deleted node, for as long
// as the node stays deleted.
func (c *catalog) showIfEndsRemain(edge topology.Edge) {
	own := *c.entryOfEdge.At(edge)
	record := c.entries.At(own)
	switch {
	case own == 0 || record.retired:
	case c.endDeleted(edge, topology.Source) || c.endDeleted(edge, topology.Target):
		c.live.bitmap().Remove(record.offset)
	default:
		c.live.bitmap().Add(record.offset)
	}
}

func (c *catalog) endDeleted(edge topology.Edge, side topology.Side) bool {
	return c.topology.WasDeleted(c.topology.NodeEntity(c.topology.End(edge, side)))
}

func (c *catalog) eachEdgeAt(n topology.Node, visit func(topology.Edge)) {
	for side := range topology.Side(2) {
		for edge := range c.topology.EdgesAt(n, side) {
			visit(edge)
		}
	}
}
