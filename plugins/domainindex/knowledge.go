package main

import (
	"encoding/json"
	"strings"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/sdk"
)

type knowledge struct {
	topology topology.Graph
	domains  packed.Names
	labels   packed.Names // node names and relations, ready to print

	nodes     packed.Column[nodeRecord]
	relations packed.Column[uint32] // by edge
}

type nodeRecord struct {
	offset uint64 // of its latest event
	domain uint32
	// hasText means that the catalog knows the node, and so can allow it.
	hasText, hasProject bool
	// names holds a label for each of the properties that can name a node, in
	// order of preference, and then for its id.
	names [namingProperties + 1]uint32
}

const namingProperties = 5

// properties are read raw, because each may hold any JSON.
type properties struct {
	Domain  json.RawMessage `json:"domain,omitempty"`
	Name    json.RawMessage `json:"name,omitempty" rare:"one of several ways to name a node"`
	Title   json.RawMessage `json:"title,omitempty" rare:"one of several ways to name a node"`
	Label   json.RawMessage `json:"label,omitempty" rare:"one of several ways to name a node"`
	Text    json.RawMessage `json:"text,omitempty" rare:"one of several ways to name a node"`
	Content json.RawMessage `json:"content,omitempty" rare:"one of several ways to name a node"`
}

// scope is what decides whether a node with no text is counted.
type scope struct {
	Text     string `memrt:"text" json:",omitempty" rare:"Most edges have none."`
	Metadata struct {
		Project json.RawMessage `json:"project,omitempty" rare:"Many writers give no scope."`
	} `memrt:"metadata" json:",omitzero"`
}

func (s *scope) mark(record *nodeRecord) {
	record.hasText, record.hasProject = s.Text != "", record.hasProject || len(s.Metadata.Project) > 0
}

type nodeCreated struct {
	scope
	ID         string     `json:"id"`
	Properties properties `json:"properties"`
}

func (k *knowledge) createNode(e sdk.Event, created nodeCreated) error {
	record := k.nodes.Reach(k.topology.CreateNode(e.EntityID))
	*record = nodeRecord{offset: e.Offset}
	record.names[namingProperties] = k.label(created.ID)
	created.mark(record)
	k.merge(record, &created.Properties)
	return nil
}

type nodeUpdated struct {
	scope
	Properties properties `json:"properties"`
}

func (k *knowledge) updateNode(e sdk.Event, updated nodeUpdated) error {
	if n := k.topology.FindNode(e.EntityID); n != 0 {
		k.nodes.At(n).offset = e.Offset
		updated.mark(k.nodes.At(n))
		k.merge(k.nodes.At(n), &updated.Properties)
	}
	return nil
}

func (k *knowledge) merge(record *nodeRecord, p *properties) {
	if len(p.Domain) > 0 {
		record.domain = 0
		if domain := rules.Text(p.Domain); strings.TrimSpace(domain) != "" {
			record.domain = k.domains.Add(domain)
		}
	}
	for i, value := range [namingProperties]json.RawMessage{p.Name, p.Title, p.Label, p.Text, p.Content} {
		if len(value) > 0 {
			record.names[i] = k.label(rules.Text(value))
		}
	}
}

// label returns the number of text as it will be printed, or 0 if it is blank.
func (k *knowledge) label(text string) uint32 {
	if shown := printable(text); shown != "" {
		return k.labels.Add(shown)
	}
	return 0
}

func (k *knowledge) deleteNode(e sdk.Event, _ struct{}) error {
	k.topology.DeleteNode(e.EntityID)
	return nil
}

type edgeCreated struct {
	Source   string `json:"source"`
	Target   string `json:"target"`
	Relation string `json:"relation"`
}

func (k *knowledge) createEdge(e sdk.Event, created edgeCreated) error {
	*k.relations.Reach(k.topology.CreateEdge(e.EntityID, created.Source, created.Target)) = k.label(created.Relation)
	return nil
}

func (k *knowledge) deleteEdge(e sdk.Event, _ struct{}) error {
	k.topology.DeleteEdge(e.EntityID)
	return nil
}
