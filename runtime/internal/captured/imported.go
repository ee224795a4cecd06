package captured

import (
	"strings"

	"github.com/memrt/memrt/runtime/event"
)

// ImportedNotePrefix begins the id of a note from a Markdown file, and the ids of its versions.
const ImportedNotePrefix = "md-"

// IsImportedNote reports whether an event is one that an import of Markdown wrote.
func IsImportedNote(e *event.Event) bool {
	return strings.HasPrefix(e.ID, ImportedNotePrefix) && strings.HasPrefix(e.EntityID, "node:note:"+ImportedNotePrefix)
}
