package main

import (
	"encoding/json"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/sdk"
)

// digestOf begins the digest of an event.
func digestOf(k kind, e *sdk.Event, text string, m *metadata) digest {
	return digest{
		kind: k, hasText: text != "", foreign: text != "" && language.Of(text) != language.English,
		offset: e.Offset, seconds: e.Timestamp.Unix(), nanos: int64(e.Timestamp.Nanosecond()), id: e.ID,
		context: context{e.Type, e.EntityID, m.names()},
	}
}

type anyEvent struct {
	Text     string   `memrt:"text"`
	Metadata metadata `memrt:"metadata" json:",omitzero"`
}

func (c *catalog) record(e sdk.Event, fields anyEvent) error {
	c.take(new(digestOf(plainKind, &e, fields.Text, &fields.Metadata)))
	return nil
}

type message struct {
	change
	Speaker string `json:"speaker"`
}

func (c *catalog) recordMessage(e sdk.Event, fields message) error {
	d := digestOf(messageKind, &e, fields.Text, &fields.Metadata)
	d.name = fields.Speaker
	c.take(&d)
	return nil
}

// change is an event that hides others, whether or not it has text of its own.
type change struct {
	Text     string   `memrt:"text" json:",omitempty" rare:"Most edges have none."`
	Metadata metadata `memrt:"metadata" json:",omitzero"`
}

type nodeCreated struct {
	change
	NodeType string `json:"node_type"`
}

func (c *catalog) createNode(e sdk.Event, fields nodeCreated) error {
	d := digestOf(nodeCreatedKind, &e, fields.Text, &fields.Metadata)
	d.name = fields.NodeType
	c.take(&d)
	return nil
}

func (c *catalog) updateNode(e sdk.Event, fields change) error {
	c.take(new(digestOf(nodeUpdatedKind, &e, fields.Text, &fields.Metadata)))
	return nil
}

func (c *catalog) storeVector(e sdk.Event, fields change) error {
	c.take(new(digestOf(vectorKind, &e, fields.Text, &fields.Metadata)))
	return nil
}

type edgeCreated struct {
	change
	Source string `json:"source"`
	Target string `json:"target"`
}

func (c *catalog) createEdge(e sdk.Event, fields edgeCreated) error {
	d := digestOf(edgeKind, &e, fields.Text, &fields.Metadata)
	d.read.Source, d.read.Target = fields.Source, fields.Target
	c.take(&d)
	return nil
}

// delete takes that of a node, an edge or a vector.
func (c *catalog) delete(e sdk.Event, _ struct{}) error {
	c.take(new(digestOf(deleteKind, &e, "", &metadata{})))
	return nil
}

type claim struct {
	change
	Key   string      `json:"key"`
	Stamp rules.Stamp `memrt:"stamp"`
}

func (c *catalog) addClaim(e sdk.Event, fields *claim, read *rules.Event) error {
	read.Key, read.Stamp, read.Project = fields.Key, fields.Stamp, fields.Metadata.Project
	d := digestOf(claimKind, &e, fields.Text, &fields.Metadata)
	d.read = *read
	c.take(&d)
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

func (c *catalog) setAuthority(e sdk.Event, a rules.Authority) error {
	if err := new(rules.Policy).Set(a); err != nil {
		return err
	}
	d := digestOf(authorityKind, &e, "", &metadata{})
	d.authority = a
	c.take(&d)
	return nil
}
