package runtime

import (
	"encoding/json"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/redact"
)

// Redact removes <private> spans and credentials from an event's payload and
// metadata, and if there were any, sets "redacted" in its metadata. It refuses
// an event with one in its id, type or entity, by which others may name it. A
// refusal is an [*event.Error].
func Redact(e *event.Event) error { return ingest.Redact(e) }

// RedactImported is [Redact] for another system's event, whose names nobody can
// choose again. An entity that is named by a credential gets a hash for a name,
// here and in the edges that lead to it.
func RedactImported(e *event.Event) error { return ingest.RedactImported(e) }

// RedactJSON removes <private> spans and credentials from any JSON value, such as
// an answer that is about to be given to a model.
func RedactJSON(data json.RawMessage) (json.RawMessage, error) {
	cleaned, _, err := redact.JSON(data, nil)
	return cleaned, err
}
