// Package rules holds what the host, erasure and the plugins must all decide
// alike: scope and authority here, and claims and liveness in the packages below.
// None of them does any I/O.
//
// They may import one another, packages packed and samejson, and sdk/abi.
package rules

import (
	"encoding/json"
	"slices"
	"strings"
)

// The event types that the rules speak of.
const (
	Observed      = "agent.memory.observed"
	Corrected     = "agent.memory.corrected"
	Retracted     = "agent.memory.retracted"
	NodeCreated   = "prime.node.created"
	NodeUpdated   = "prime.node.updated"
	NodeDeleted   = "prime.node.deleted"
	EdgeCreated   = "prime.edge.created"
	EdgeDeleted   = "prime.edge.deleted"
	VectorStored  = "prime.vector.stored"
	VectorDeleted = "prime.vector.deleted"
)

// Those types, by what they do.
var (
	Superseding = []string{Corrected, Retracted}
	Deleting    = []string{NodeDeleted, EdgeDeleted, VectorDeleted}
	// Versions replace one another within an entity.
	Versions = []string{NodeCreated, NodeUpdated, EdgeCreated, VectorStored}
	// All are those that can end or overrule another event.
	All = slices.Concat([]string{Observed}, Superseding, Deleting, Versions)
)

// TextKey is the key of a correction or retraction of a memory that is no fact.
const TextKey = "text"

// Link is what an event says of the earlier ones that it follows from.
type Link struct {
	Type, EntityID string
	// Supersedes is that of a correction or retraction.
	Supersedes string
	// Source and Target are the ends of an edge.
	Source, Target string
}

// HangsOn reports whether the event is an edge or a vector that goes with one of some nodes.
func (l Link) HangsOn(nodes map[string]bool) bool {
	return l.Type == VectorStored && nodes[NodeOfVector(l.EntityID)] || l.Type == EdgeCreated && (nodes[l.Source] || nodes[l.Target])
}

// Event is what the rules read of an event. Only claims need more than its link.
type Event struct {
	Link
	ID, Key string
	Offset  uint64
	Stamp   Stamp
	// Project is metadata.project.
	Project, Value json.RawMessage
	Confidence     *float64
	// Also is the also_offsets of a stand-in.
	Also []uint64
}

// Stamp is the part of an event's stamp that the rules read.
type Stamp struct {
	Standing string `json:"standing"`
	Source   string `json:"source,omitempty"`
	Route    string `json:"route,omitempty"`
}

// IsStandIn reports whether an erasure put this bare retraction or delete in the place of another event.
func (e *Event) IsStandIn() bool { return e.Stamp.Route == "erasure" }

// NodeOfVector returns the entity id of the node that a vector was brought for.
func NodeOfVector(entityID string) string { return strings.TrimPrefix(entityID, "vec:") }
