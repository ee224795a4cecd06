package plugintest

import (
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/memrt/memrt/runtime/event"
)

// Properties are those of a node or an edge.
type Properties = map[string]any

// Event returns what the real writer makes of a payload.
func Event(entityID string, payload event.Payload) event.Event {
	e, err := event.New(entityID, payload)
	if err != nil {
		panic(err)
	}
	return e
}

// Entity returns the entity id of the node that Node creates.
func Entity(id string) string { return event.NodeEntity("concept", id) }

// Node creates a concept.
func Node(id string, properties Properties) event.Event {
	return Event(Entity(id), event.NodeCreated{ID: id, NodeType: "concept", Properties: properties})
}

// Edge links two concepts.
func Edge(source, relation, target string) event.Event {
	id := source + "-" + target
	return Event(event.EdgeEntity(id), event.EdgeCreated{ID: id, Source: Entity(source), Target: Entity(target), Relation: relation})
}

// Pick returns one of the choices.
func Pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Model is the graph, kept in the most obvious way.
type Model struct {
	Nodes map[string]event.NodeCreated
	Edges map[string]event.EdgeCreated
}

// NewModel returns an empty graph.
func NewModel() *Model {
	return &Model{Nodes: map[string]event.NodeCreated{}, Edges: map[string]event.EdgeCreated{}}
}

// Has reports whether a node exists.
func (m *Model) Has(entityID string) bool {
	_, ok := m.Nodes[entityID]
	return ok
}

// InEffect returns the edges of which both ends exist.
func (m *Model) InEffect() map[string]event.EdgeCreated {
	edges := maps.Clone(m.Edges)
	maps.DeleteFunc(edges, func(_ string, e event.EdgeCreated) bool { return !m.Has(e.Source) || !m.Has(e.Target) })
	return edges
}

// Fold applies one event.
func (m *Model) Fold(entityID string, payload event.Payload) {
	switch p := payload.(type) {
	case event.NodeCreated:
		m.Nodes[entityID] = event.NodeCreated{ID: p.ID, NodeType: p.NodeType, Properties: Properties{}}
		m.Fold(entityID, event.NodeUpdated{Properties: p.Properties})
	case event.NodeUpdated:
		if node, ok := m.Nodes[entityID]; ok {
			maps.Copy(node.Properties, p.Properties)
			maps.DeleteFunc(node.Properties, func(_ string, value any) bool { return value == nil })
		}
	case event.NodeDeleted:
		if m.Has(entityID) {
			delete(m.Nodes, entityID)
			maps.DeleteFunc(m.Edges, func(_ string, e event.EdgeCreated) bool { return e.Source == entityID || e.Target == entityID })
		}
	case event.EdgeCreated:
		m.Edges[entityID] = p
	case event.EdgeDeleted:
		delete(m.Edges, entityID)
	}
}

// Change returns a random event of a small graph, in which ids often collide,
// events come out of order, and properties hold every kind of JSON.
func Change(r *rand.Rand) (entityID string, payload event.Payload) {
	node := func() (entityID, nodeType, id string) {
		n := r.IntN(12)
		nodeType, id = []string{"concept", "file"}[n%2], fmt.Sprint("n", n)
		return event.NodeEntity(nodeType, id), nodeType, id
	}
	properties := Properties{}
	for range r.IntN(4) {
		properties[Pick(r, "domain", "domain", "name", "note")] = Pick[any](r, "red", "green", "blue", "red", nil, 7.0, []any{true})
	}
	entityID, nodeType, id := node()
	edgeID := fmt.Sprint(r.IntN(30))
	switch roll := r.IntN(20); {
	case roll < 4:
		return entityID, event.NodeCreated{ID: id, NodeType: nodeType, Properties: properties}
	case roll < 9:
		return entityID, event.NodeUpdated{Properties: properties}
	case roll < 10:
		return entityID, event.NodeDeleted{}
	case roll < 11:
		return event.EdgeEntity(edgeID), event.EdgeDeleted{}
	}
	target, _, _ := node()
	return event.EdgeEntity(edgeID), event.EdgeCreated{
		ID: edgeID, Source: entityID, Target: target, Relation: Pick(r, "uses", "owns"),
		Weight: Pick(r, nil, new(float64(r.IntN(9)))), Properties: properties,
	}
}
