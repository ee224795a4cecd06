package users

import (
	"encoding/json"

	"github.com/memrt/memrt/runtime/event"
)

// MarkKey is where the metadata of a user's memory has memrt's own notes on it.
const MarkKey = "memrt"

// OwnKeys are the keys of a memory's metadata that an application cannot set, and is not shown.
var OwnKeys = []string{MarkKey, "origin", "session_id", "redacted", event.DerivedFrom}

// Metadata returns the application's part of an event's metadata.
func Metadata(e *event.Event) (metadata map[string]json.RawMessage) {
	_ = json.Unmarshal(e.Metadata, &metadata) // It is an object, or absent.
	for _, key := range OwnKeys {
		delete(metadata, key)
	}
	return metadata
}
