// Package rules holds what the host, erasure and the plugins must all decide
// alike. It is pure, and imports only the standard library.
package rules

import (
	"bytes"
	"encoding/json"
	"strings"
	"unsafe"
)

// Key is one part of an event's scope.
type Key uint8

// The parts of a scope, and their number.
const (
	Project Key = iota
	Agent
	Session
	Keys
)

// String returns the key's name in an event's metadata.
func (k Key) String() string { return [Keys]string{"project", "agent", "session_id"}[k] }

// Name reads a value that metadata states for a key. Null and "" name nothing,
// and any JSON but a string stands for its own text. The name may share value's bytes.
func Name(value []byte) string {
	var unescaped string
	switch {
	case len(value) == 0, string(value) == "null":
		return ""
	case value[0] != '"':
	case bytes.IndexByte(value, '\\') < 0:
		value = value[1 : len(value)-1]
	case json.Unmarshal(value, &unescaped) == nil:
		return unescaped
	}
	return unsafe.String(unsafe.SliceData(value), len(value))
}

const (
	vectorPrefix = "vec:"
	notePrefix   = "node:note:"
)

// Link is what an event says of the earlier ones that it follows from.
type Link struct {
	Type, EntityID string
	// Supersedes is that of a correction or retraction.
	Supersedes string
	// Source and Target are the ends of an edge.
	Source, Target string
}

// Inherit returns an event's value for a key that its metadata leaves out, or
// zero. ofNode gives the value of a node's latest create or update before the
// event, deleted or not. ofEvent gives that of an earlier event of the same entity.
func Inherit[T comparable](l Link, ofNode, ofEvent func(id string) T) (value T) {
	switch l.Type {
	case "prime.node.updated", "prime.node.deleted":
		return ofNode(l.EntityID)
	case "prime.vector.stored", "prime.vector.deleted":
		return ofNode(strings.TrimPrefix(l.EntityID, vectorPrefix))
	case "agent.memory.corrected", "agent.memory.retracted":
		return ofEvent(l.Supersedes)
	case "prime.edge.created":
		if source := ofNode(l.Source); source == ofNode(l.Target) {
			return source
		}
	}
	return value
}

// IsGlobal reports whether a memory is shown beside those of every project: a
// note that is in none. Whatever else has no project may be anyone's private data.
func IsGlobal(entityID, project string) bool {
	return project == "" && strings.HasPrefix(entityID, notePrefix)
}
