package main

import (
	"encoding/json"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/liveness"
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

// fold catalogs an event that can hide others, and returns its entry.
func (c *catalog) fold(e sdk.Event, text string, s scope, read *rules.Event) entry {
	read.ID, read.Type, read.EntityID, read.Offset = e.ID, e.Type, e.EntityID, e.Offset
	var target liveness.Target
	if read.Supersedes != "" {
		target.Entry = c.entryOf(e.EntityID, read.Supersedes)
		target.OfNode = c.entries.At(target.Entry).ofNode
	}
	added := c.add(e, text, s)
	c.liveness.Fold(read, added, target)
	return added
}

// nodeRecord is what a node's later events inherit.
type nodeRecord struct {
	scope    scope
	nodeType uint32
}

func (c *catalog) node(entityID string) *nodeRecord { return c.nodes.Reach(c.liveness.Node(entityID)) }

type nodeCreated struct {
	change
	NodeType string `json:"node_type"`
}

func (c *catalog) createNode(e sdk.Event, fields nodeCreated) error {
	node := c.node(e.EntityID)
	*node = nodeRecord{c.stated(fields.Metadata), c.nodeTypes.names.Add(fields.NodeType)}
	c.addVersion(e, fields.Text, node)
	return nil
}

func (c *catalog) updateNode(e sdk.Event, fields change) error {
	node := c.node(e.EntityID)
	node.scope = c.scope(e, fields.Metadata, rules.Link{})
	c.addVersion(e, fields.Text, node)
	return nil
}

func (c *catalog) addVersion(e sdk.Event, text string, node *nodeRecord) {
	if added := c.fold(e, text, node.scope, &rules.Event{}); added != 0 {
		c.entries.At(added).ofNode = true
		c.nodeTypes.add(node.nodeType, e.Offset)
	}
}

func (c *catalog) storeVector(e sdk.Event, fields change) error {
	c.fold(e, fields.Text, c.scope(e, fields.Metadata, rules.Link{}), &rules.Event{})
	return nil
}

type edgeCreated struct {
	change
	Source string `json:"source"`
	Target string `json:"target"`
}

func (c *catalog) createEdge(e sdk.Event, fields edgeCreated) error {
	link := rules.Link{Source: fields.Source, Target: fields.Target}
	c.fold(e, fields.Text, c.scope(e, fields.Metadata, link), &rules.Event{Link: link})
	return nil
}

// delete takes that of a node, an edge or a vector.
func (c *catalog) delete(e sdk.Event, _ struct{}) error {
	c.fold(e, "", scope{}, &rules.Event{})
	return nil
}

type claim struct {
	change
	Key   string      `json:"key"`
	Stamp rules.Stamp `memrt:"stamp"`
}

func (c *catalog) addClaim(e sdk.Event, fields *claim, read *rules.Event) error {
	read.Key, read.Stamp, read.Project = fields.Key, fields.Stamp, fields.Metadata.Project
	c.fold(e, fields.Text, c.scope(e, fields.Metadata, read.Link), read)
	return nil
}

type observation struct {
	claim
	Value json.RawMessage `json:"value"`
}

func (c *catalog) observe(e sdk.Event, o observation) error {
	return c.addClaim(e, &o.claim, &rules.Event{Value: o.Value})
}

type correction struct {
	observation
	Supersedes string `json:"supersedes"`
}

func (c *catalog) correct(e sdk.Event, fields correction) error {
	return c.addClaim(e, &fields.claim, &rules.Event{Link: rules.Link{Supersedes: fields.Supersedes}, Value: fields.Value})
}

type retraction struct {
	claim
	Supersedes string   `json:"supersedes"`
	Also       []uint64 `json:"also_offsets,omitempty" rare:"Only an erasure's stand-in has it."`
}

func (c *catalog) retract(e sdk.Event, fields retraction) error {
	return c.addClaim(e, &fields.claim, &rules.Event{Link: rules.Link{Supersedes: fields.Supersedes}, Also: fields.Also})
}

func (c *catalog) setAuthority(_ sdk.Event, a rules.Authority) error {
	return c.liveness.Claims.SetAuthority(a)
}
