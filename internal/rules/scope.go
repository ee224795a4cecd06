package rules

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/memrt/memrt/internal/packed"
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
	switch {
	case len(value) == 0, string(value) == "null":
		return ""
	case value[0] != '"':
		return packed.View(value)
	}
	return Text(value)
}

// Text returns a valid JSON string's text, which may share its bytes, and "" for any other value.
func Text(value []byte) string {
	if len(value) == 0 || value[0] != '"' {
		return ""
	} else if bytes.IndexByte(value, '\\') < 0 {
		return packed.View(value[1 : len(value)-1])
	}
	var text string
	_ = json.Unmarshal(value, &text) // It is a valid string.
	return text
}

// Inherit returns an event's value for a key that its metadata leaves out, or
// zero. ofNode gives the value of a node's latest create or update before the
// event, deleted or not. ofEvent gives that of an earlier event of the same entity.
func Inherit[T comparable](l Link, ofNode, ofEvent func(id string) T) (value T) {
	switch l.Type {
	case NodeUpdated, NodeDeleted:
		return ofNode(l.EntityID)
	case VectorStored, VectorDeleted:
		return ofNode(NodeOfVector(l.EntityID))
	case Corrected, Retracted:
		return ofEvent(l.Supersedes)
	case EdgeCreated:
		if source := ofNode(l.Source); source == ofNode(l.Target) {
			return source
		}
	}
	return value
}

// IsGlobal reports whether a memory is shown beside those of every project: a
// note that is in none. Whatever else has no project may be anyone's private data.
func IsGlobal(entityID, project string) bool {
	return project == "" && strings.HasPrefix(entityID, "node:note:")
}
