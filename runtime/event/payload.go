package event

import (
	"encoding/json"
	"fmt"
)

// The built-in event types. [Schemas] returns what each must hold.
const (
	TypeMessageRecorded  = "agent.message.recorded"
	TypeMemoryObserved   = "agent.memory.observed"
	TypeMemoryCorrected  = "agent.memory.corrected"
	TypeMemoryRetracted  = "agent.memory.retracted"
	TypeDecisionRecorded = "agent.decision.recorded"
	TypeRunStarted       = "agent.run.started"
	TypeRunCompleted     = "agent.run.completed"
	TypeRunFailed        = "agent.run.failed"
	TypeToolObserved     = "agent.tool.observed"
	TypeNodeCreated      = "prime.node.created"
	TypeNodeUpdated      = "prime.node.updated"
	TypeNodeDeleted      = "prime.node.deleted"
	TypeEdgeCreated      = "prime.edge.created"
	TypeEdgeDeleted      = "prime.edge.deleted"
)

// TextKey is the key of a correction or retraction whose target is not a fact,
// such as a note or a message.
const TextKey = "text"

// DerivedFrom is the metadata key that lists the ids of the events that this one
// was made from. Forgetting any of them forgets this one too.
const DerivedFrom = "derived_from"

// Payload is the body of an event that knows its type.
type Payload interface {
	EventType() string
}

// New returns an event about an entity. A node's entity is [NodeEntity].
func New(entityID string, payload Payload) (Event, error) {
	data, err := json.Marshal(payload)
	if err != nil {
		return Event{}, fmt.Errorf("%w %s payload: %w", ErrInvalid, payload.EventType(), err)
	}
	return Event{Type: payload.EventType(), EntityID: entityID, Payload: data}, nil
}

// NodeEntity returns the entity id of a node, by which edges name it.
func NodeEntity(nodeType, id string) string { return "node:" + nodeType + ":" + id }

// EdgeEntity returns the entity id of an edge.
func EdgeEntity(id string) string { return "edge:" + id }

// MessageRecorded is one turn of a conversation.
type MessageRecorded struct {
	Speaker string `json:"speaker"`
	Text    string `json:"text"`
}

// MemoryObserved claims that a key of the entity has a value.
type MemoryObserved struct {
	Key        string   `json:"key"`
	Value      any      `json:"value"`
	Confidence *float64 `json:"confidence,omitempty"`
}

// MemoryCorrected replaces the claim of the event that it supersedes.
type MemoryCorrected struct {
	Key        string `json:"key"`
	Value      any    `json:"value"`
	Supersedes string `json:"supersedes"`
}

// MemoryRetracted withdraws the claim of the event that it supersedes.
type MemoryRetracted struct {
	Key        string `json:"key"`
	Supersedes string `json:"supersedes"`
	Reason     string `json:"reason,omitempty"`
}

// DecisionRecorded names an action and the memories that led to it.
type DecisionRecorded struct {
	Action         string   `json:"action"`
	MemoryEventIDs []string `json:"memory_event_ids"`
	Model          string   `json:"model,omitempty"`
}

// RunStarted begins a run, which is the entity, or one of its steps.
type RunStarted struct {
	IdempotencyKey string `json:"idempotency_key,omitempty"`
	Step           string `json:"step,omitempty"`
}

// RunCompleted ends a run or a step that succeeded.
type RunCompleted RunStarted

// RunFailed ends a run or a step that failed.
type RunFailed RunStarted

// ToolObserved is one call of a tool and its result.
type ToolObserved struct {
	Tool   string `json:"tool"`
	Input  any    `json:"input"`
	Output any    `json:"output"`
	Failed bool   `json:"failed"`
}

// NodeCreated adds a node, or replaces it. Its domain is Properties["domain"].
type NodeCreated struct {
	ID         string         `json:"id"`
	NodeType   string         `json:"node_type"`
	Properties map[string]any `json:"properties"`
}

// NodeUpdated sets some properties of the node that the entity names. A nil
// value removes its property.
type NodeUpdated struct {
	Properties map[string]any `json:"properties"`
}

// NodeDeleted removes the node that the entity names, and its edges.
type NodeDeleted struct{}

// EdgeCreated links two nodes, which Source and Target name by entity id.
type EdgeCreated struct {
	ID         string         `json:"id"`
	Source     string         `json:"source"`
	Target     string         `json:"target"`
	Relation   string         `json:"relation"`
	Weight     *float64       `json:"weight,omitempty"`
	Properties map[string]any `json:"properties,omitempty"`
}

// EdgeDeleted removes the edge that the entity names.
type EdgeDeleted struct{}

// EventType returns [TypeMessageRecorded].
func (MessageRecorded) EventType() string { return TypeMessageRecorded }

// EventType returns [TypeMemoryObserved].
func (MemoryObserved) EventType() string { return TypeMemoryObserved }

// EventType returns [TypeMemoryCorrected].
func (MemoryCorrected) EventType() string { return TypeMemoryCorrected }

// EventType returns [TypeMemoryRetracted].
func (MemoryRetracted) EventType() string { return TypeMemoryRetracted }

// EventType returns [TypeDecisionRecorded].
func (DecisionRecorded) EventType() string { return TypeDecisionRecorded }

// EventType returns [TypeRunStarted].
func (RunStarted) EventType() string { return TypeRunStarted }

// EventType returns [TypeRunCompleted].
func (RunCompleted) EventType() string { return TypeRunCompleted }

// EventType returns [TypeRunFailed].
func (RunFailed) EventType() string { return TypeRunFailed }

// EventType returns [TypeToolObserved].
func (ToolObserved) EventType() string { return TypeToolObserved }

// EventType returns [TypeNodeCreated].
func (NodeCreated) EventType() string { return TypeNodeCreated }

// EventType returns [TypeNodeUpdated].
func (NodeUpdated) EventType() string { return TypeNodeUpdated }

// EventType returns [TypeNodeDeleted].
func (NodeDeleted) EventType() string { return TypeNodeDeleted }

// EventType returns [TypeEdgeCreated].
func (EdgeCreated) EventType() string { return TypeEdgeCreated }

// EventType returns [TypeEdgeDeleted].
func (EdgeDeleted) EventType() string { return TypeEdgeDeleted }

// MarshalJSON writes nil ids as an empty list, which the schema demands.
func (d DecisionRecorded) MarshalJSON() ([]byte, error) {
	type plain DecisionRecorded
	d.MemoryEventIDs = append([]string{}, d.MemoryEventIDs...)
	return json.Marshal(plain(d))
}

// MarshalJSON writes nil properties as an empty object, which the schema demands.
func (n NodeCreated) MarshalJSON() ([]byte, error) {
	type plain NodeCreated
	if n.Properties == nil {
		n.Properties = map[string]any{}
	}
	return json.Marshal(plain(n))
}
