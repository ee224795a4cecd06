package graph

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// embeddedText is the property that holds the text which a node is also to be found by.
const embeddedText = "embedded_text"

// GraphChange is exactly one change to the graph. Unlike an append, it is refused
// if it names a node that the graph does not have. A node is named by its entity
// id, or by a bare id that only it has.
type GraphChange struct {
	Tenant string `json:"-"`
	// ID names the event, and a new node or edge. With it, a retry stores nothing twice.
	ID      string         `json:"id,omitempty"`
	AddNode *NewNode       `json:"add_node,omitempty"`
	AddEdge *NewEdge       `json:"add_edge,omitempty"`
	Embed   *NodeEmbedding `json:"embed,omitempty"`
	// DeleteNode hides a node, its edges and its vector. Their history stays.
	DeleteNode string `json:"delete_node,omitempty"`
}

// NewNode is a node to add.
type NewNode struct {
	NodeType string `json:"node_type"`
	// Properties is an object.
	Properties json.RawMessage `json:"properties"`
	Project    string          `json:"project,omitempty"`
}

// NewEdge is an edge to add. It takes its source's project, or else its target's.
type NewEdge struct {
	Source     string          `json:"source"`
	Target     string          `json:"target"`
	Relation   string          `json:"relation"`
	Weight     *float64        `json:"weight,omitempty"`
	Properties json.RawMessage `json:"properties,omitempty"`
}

// NodeEmbedding gives a node a vector of the caller's, in place of any before. Text
// alone becomes its property "embedded_text", and is embedded as all text is.
type NodeEmbedding struct {
	Node   string    `json:"node"`
	Text   string    `json:"text,omitempty"`
	Vector []float32 `json:"vector,omitempty"`
	// Model names the vector's space.
	Model string `json:"model,omitempty"`
	// Details is any JSON, and is kept under that key in the event's metadata.
	Details json.RawMessage `json:"details,omitempty"`
}

// GraphChanged names the event that made a change.
type GraphChanged struct {
	ID       string `json:"id"`
	EntityID string `json:"entity_id"`
	Offset   uint64 `json:"offset"`
}

// ChangeGraph adds a node or an edge, embeds a node, or deletes one.
func (s *Service) ChangeGraph(ctx context.Context, change GraphChange) (GraphChanged, error) {
	d := graphDraft{Service: s, tenant: change.Tenant, id: cmp.Or(change.ID, event.NewID())}
	var steps []func() error
	if change.AddNode != nil {
		steps = append(steps, func() error { return d.addNode(ctx, change.AddNode) })
	}
	if change.AddEdge != nil {
		steps = append(steps, func() error { return d.addEdge(ctx, change.AddEdge) })
	}
	if change.Embed != nil {
		steps = append(steps, func() error { return d.embedNode(ctx, change.Embed) })
	}
	if change.DeleteNode != "" {
		steps = append(steps, func() error { return d.deleteNode(ctx, change.DeleteNode) })
	}
	if len(steps) != 1 {
		return GraphChanged{}, fault.Invalid("give exactly one of add_node, add_edge, embed and delete_node")
	}
	if err := steps[0](); err != nil {
		return GraphChanged{}, err
	}
	payload, payloadErr := json.Marshal(d.payload)
	metadata, metadataErr := json.Marshal(d.metadata)
	if err := cmp.Or(payloadErr, metadataErr); err != nil {
		return GraphChanged{}, fault.Invalid("the change is not JSON: %w", err)
	}
	e := event.Event{ID: d.id, Type: d.eventType, EntityID: d.entityID, Payload: payload, Metadata: metadata}
	if err := ingest.RedactContent(&e); err != nil {
		return GraphChanged{}, err
	}
	appended, err := s.Ingest.Append(ctx, change.Tenant, e)
	if err != nil {
		return GraphChanged{}, err
	}
	return GraphChanged{ID: d.id, EntityID: d.entityID, Offset: appended.LastOffset}, nil
}

// graphDraft is the event of a change. Properties stay raw, to keep their order and digits.
type graphDraft struct {
	*Service
	tenant, id, eventType, entityID string
	payload                         any
	metadata                        struct {
		Project   string          `json:"project,omitempty"`
		Embedding []float32       `json:"embedding,omitempty"`
		Model     string          `json:"model,omitempty"`
		Details   json.RawMessage `json:"details,omitempty"`
	}
}

func (d *graphDraft) addNode(ctx context.Context, n *NewNode) error {
	if strings.TrimSpace(n.NodeType) == "" || strings.Contains(n.NodeType, ":") {
		return fault.Invalid("the node's type is %.80q: give a word without a colon, such as person or concept", n.NodeType)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(n.Properties), []byte("{")) {
		return fault.Invalid(`the node's properties must be an object, such as {"name": "Ada"}`)
	}
	d.eventType, d.entityID = event.TypeNodeCreated, event.NodeEntity(n.NodeType, d.id)
	d.payload = map[string]any{"id": d.id, "node_type": n.NodeType, "properties": n.Properties}
	d.metadata.Project = access.ProjectOf(ctx, n.Project)
	return fault.CheckText(n.NodeType, n.Project)
}

func (d *graphDraft) addEdge(ctx context.Context, e *NewEdge) error {
	if strings.TrimSpace(e.Relation) == "" {
		return fault.Invalid("the relation is empty: name it, such as depends_on")
	}
	source, sourceErr := d.existing(ctx, e.Source)
	target, targetErr := d.existing(ctx, e.Target)
	edge := *e
	edge.Source, edge.Target = source.EntityID, target.EntityID
	d.eventType, d.entityID, d.metadata.Project = event.TypeEdgeCreated, event.EdgeEntity(d.id), cmp.Or(source.Project, target.Project)
	d.payload = struct {
		ID string `json:"id"`
		NewEdge
	}{d.id, edge}
	return cmp.Or(sourceErr, targetErr, fault.CheckText(e.Relation))
}

func (d *graphDraft) embedNode(ctx context.Context, e *NodeEmbedding) error {
	if strings.TrimSpace(e.Text) == "" && e.Vector == nil {
		return fault.Invalid("there is nothing to embed: give text or a vector")
	}
	node, err := d.existing(ctx, e.Node)
	d.metadata.Project, d.metadata.Details = node.Project, e.Details
	if e.Vector == nil {
		d.eventType, d.entityID = event.TypeNodeUpdated, node.EntityID
		d.payload = event.NodeUpdated{Properties: map[string]any{embeddedText: e.Text}}
	} else {
		d.eventType, d.entityID, d.payload = event.TypeVectorStored, event.VectorEntity(node.EntityID), event.VectorStored{Text: e.Text}
		d.metadata.Embedding, d.metadata.Model = e.Vector, e.Model
	}
	return cmp.Or(err, fault.CheckText(e.Text, e.Model))
}

func (d *graphDraft) deleteNode(ctx context.Context, id string) error {
	d.eventType, d.payload = event.TypeNodeDeleted, event.NodeDeleted{}
	// A retry is built from what it stored, because its node is gone.
	stored, err := d.Reads.Event(ctx, d.tenant, d.id)
	if err == nil && (stored.EntityID == id || strings.HasSuffix(stored.EntityID, ":"+id)) {
		d.entityID, d.metadata.Project = stored.EntityID, scope.Stated(&stored, rules.Project)
		return nil
	}
	node, err := d.existing(ctx, id)
	d.entityID, d.metadata.Project = node.EntityID, node.Project
	return err
}

func (d *graphDraft) existing(ctx context.Context, id string) (Node, error) {
	at, err := d.Reads.Point(ctx, d.tenant, timeline.AsOf{}, 0)
	if err != nil {
		return Node{}, err
	}
	node, answer, err := d.node(ctx, at, id)
	if errors.Is(err, errNoNode) {
		var entityID string
		if entityID, err = d.entityOf(ctx, id); err == nil {
			node, answer, err = d.node(ctx, at, entityID)
		}
	}
	switch {
	case errors.Is(err, errNoNode):
		return node, fault.NotFound("the graph has no node %.200q: give the entity id, node:TYPE:ID, of one that was added and not deleted", id)
	case err == nil && answer.Status == health.Unavailable:
		return node, fault.Unavailable("cannot check the node %.200q, so nothing was stored: %s", id, answer.Reason)
	}
	return node, err
}

// entityOf returns the entity of the event that an id, or the start of one, names.
func (d *graphDraft) entityOf(ctx context.Context, given string) (string, error) {
	id, err := d.Reads.ResolveID(ctx, d.tenant, given, reads.ToEnd)
	if err != nil {
		return "", err
	}
	e, err := d.Reads.Event(ctx, d.tenant, id)
	if errors.Is(err, fault.ErrNotFound) {
		return "", errNoNode
	}
	return e.EntityID, err
}
