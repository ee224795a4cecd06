package foreign

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/memrt/memrt/runtime/event"
)

const (
	observationType     = "observation"
	observationRelation = "has_observation"
	// missingType is that of a node which stands in for an entity that only a relation names.
	missingType = "unknown"
	// maxPartBytes bounds a name or a type inside an entity id. A longer one is hashed.
	maxPartBytes = 256
)

// memoryGraph turns entities, observations and relations into nodes and edges.
type memoryGraph struct {
	records []Record
	// named holds the first node of each name, which is the one that the server finds.
	named   map[string]memoryNode
	missing []string
	// line and time are those of the next event.
	line int
	time time.Time
	// times holds that of each id, so that what the file has twice keeps its first date.
	times map[string]time.Time
	// undated holds the dates that cannot be read.
	undated []string
	err     error
}

type memoryNode struct{ entityID, eventID string }

// The order of these is that of the recall text.
type memoryProperties struct {
	Name   string `json:"name,omitzero"`
	About  string `json:"about,omitzero"`
	Text   string `json:"text,omitzero"`
	Domain string `json:"domain,omitzero"`
}

func convertMCPMemory(text []byte) (Converted, error) {
	g := memoryGraph{named: map[string]memoryNode{}, times: map[string]time.Time{}}
	var relations []memoryLine
	err := eachMemoryLine(text, func(l memoryLine) {
		if l.Type == "relation" {
			relations = append(relations, l)
		} else {
			g.addEntity(l)
		}
	})
	for _, l := range relations {
		g.line, g.time = l.line, g.timeOf(l.memoryDates)
		g.addEdge(g.end(*l.From), *l.RelationType, g.end(*l.To), map[string]string{"from": *l.From, "to": *l.To})
	}
	converted := Converted{Records: g.records}
	if len(g.missing) > 0 {
		const shown = 5
		converted.Warnings = []string{fmt.Sprintf("entities that a relation names and the file lacks: %d, such as %s. Each is kept as a node of the type %q",
			len(g.missing), strings.Join(g.missing[:min(len(g.missing), shown)], ", "), missingType)}
	}
	if len(g.undated) > 0 {
		converted.Warnings = append(converted.Warnings, fmt.Sprintf(
			"dates that cannot be read: %d, such as %s. Those memories are dated as if they had none", len(g.undated), g.undated[0]))
	}
	return converted, errors.Join(err, g.err)
}

// timeOf is zero if the file has no date.
func (g *memoryGraph) timeOf(dates memoryDates) time.Time {
	t, err := dates.time()
	if err != nil {
		g.undated = append(g.undated, fmt.Sprintf("%v on line %d", err, g.line))
	}
	return t
}

// addEntity makes each observation a node of its own, so that it is recalled and
// forgotten alone, and a file that has grown adds only what is new.
func (g *memoryGraph) addEntity(l memoryLine) {
	g.line = l.line
	created := g.timeOf(l.memoryDates)
	g.time = created
	entity := g.addNode(*l.EntityType, *l.Name, memoryProperties{Name: *l.Name, Domain: *l.EntityType})
	if _, known := g.named[*l.Name]; !known {
		g.named[*l.Name] = entity
	}
	for _, observation := range l.observations {
		text := observation.text
		g.time = cmp.Or(g.timeOf(observation.memoryDates), created)
		properties := memoryProperties{About: *l.Name, Text: text, Domain: *l.EntityType}
		g.addEdge(entity, observationRelation, g.addNode(observationType, digest(entity.entityID, text), properties, entity.eventID), nil)
	}
}

// end returns the node that a relation names, and makes one if there is none.
func (g *memoryGraph) end(name string) memoryNode {
	if _, known := g.named[name]; !known {
		g.named[name] = g.addNode(missingType, name, memoryProperties{Name: name})
		g.missing = append(g.missing, fmt.Sprintf("%.80q on line %d", name, g.line))
	}
	return g.named[name]
}

func (g *memoryGraph) addNode(nodeType, id string, properties memoryProperties, derivedFrom ...string) memoryNode {
	// A colon in the type would let two nodes share an entity id.
	typePart := strings.NewReplacer("%", "%25", ":", "%3A").Replace(nodeType)
	payload := map[string]any{"id": bounded(id), "node_type": nodeType, "properties": properties}
	return g.add(event.TypeNodeCreated, event.NodeEntity(bounded(typePart), bounded(id)), payload, derivedFrom)
}

func (g *memoryGraph) addEdge(from memoryNode, relation string, to memoryNode, properties map[string]string) {
	id := digest(from.entityID, relation, to.entityID)
	payload := map[string]any{"id": id, "source": from.entityID, "target": to.entityID, "relation": relation}
	if properties != nil {
		payload["properties"] = properties
	}
	g.add(event.TypeEdgeCreated, event.EdgeEntity(id), payload, []string{from.eventID, to.eventID})
}

func (g *memoryGraph) add(eventType, entityID string, payload map[string]any, derivedFrom []string) memoryNode {
	metadata := map[string]any{"source": MCPMemory}
	if derivedFrom != nil {
		metadata[event.DerivedFrom] = derivedFrom
	}
	e := event.Event{Type: eventType, EntityID: entityID, Payload: g.marshal(payload), Metadata: g.marshal(metadata)}
	e.ID = "mcp-memory-" + digest(entityID, string(e.Payload))
	if _, known := g.times[e.ID]; !known {
		g.times[e.ID] = g.time
	}
	e.Timestamp = g.times[e.ID]
	g.records = append(g.records, Record{Event: e, Line: g.line})
	return memoryNode{entityID, e.ID}
}

func (g *memoryGraph) marshal(value any) []byte {
	data, err := json.Marshal(value, json.Deterministic(true))
	g.err = cmp.Or(g.err, err)
	return data
}

func bounded(part string) string {
	if len(part) > maxPartBytes {
		return digest(part)
	}
	return part
}
