package imports

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/echo"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/redact"
)

// An event of an imported note has the key of its wording as its id, with a number if that is
// taken. A key is notePrefix and a digest, so the record of an erasure tells which wordings were
// forgotten. The note's own id is that of its first event.
const (
	notePrefix = captured.ImportedNotePrefix
	source     = "markdown"
	noteFormat = 1
)

// plan gathers the events that bring a project's imported notes up to date.
type plan struct {
	*Service
	tenant, project string
	// files holds the imported notes, as they will be after the events.
	files map[home][]*note
	// taken holds the ids of the events.
	taken map[string]bool
	// known, once an export has needed it, holds the keys of what the project has.
	known map[string]bool
	// pinned, once a deletion has needed it, holds the entities of pinned memories.
	pinned map[string]bool
	events []event.Event
	result MarkdownImported
}

// home is a file in a project.
type home struct{ project, name string }

// note is an imported note, as its last import left it.
type note struct {
	noteMetadata
	id, key string
	at      time.Time
	live    bool
	// withdrawn and corrected mean that it was deleted or changed since, and not by an import.
	withdrawn, corrected bool
}

type noteMetadata struct {
	Format  int    `json:"format"`
	Project string `json:"project,omitempty"`
	Source  string `json:"source"`
	File    string `json:"file,omitempty"`
	// Traits are those of a section.
	Traits traits `json:"traits,omitzero"`
	// Kind and OriginalID are those of an exported memory, in the store that it came from.
	Kind       string `json:"kind,omitempty"`
	OriginalID string `json:"original_id,omitempty"`
}

func (h home) metadata() noteMetadata {
	return noteMetadata{Format: noteFormat, Project: h.project, Source: source, File: h.name}
}

func entityOf(id string) string { return event.NodeEntity(graph.NoteType, id) }

// readStored reads the notes of every project that the caller may write in.
func (p *plan) readStored(ctx context.Context) error {
	p.files = map[home][]*note{}
	byID, caller := map[string]*note{}, access.CallerOf(ctx)
	types := []string{event.TypeNodeCreated, event.TypeNodeUpdated, event.TypeNodeDeleted}
	for e, err := range access.View(ctx, p.Log, p.tenant).Read(ctx, log.Filter{Types: types}) {
		if err != nil {
			return err
		}
		id, live := strings.TrimPrefix(e.EntityID, entityOf("")), e.Type != event.TypeNodeDeleted
		var metadata noteMetadata
		if captured.IsImportedNote(&e) {
			_ = json.Unmarshal(e.Metadata, &metadata) // Anyone may write such an event, with other metadata.
		}
		n := byID[id]
		switch {
		case metadata.Source != source && n != nil:
			n.live, n.withdrawn = n.live && live, n.withdrawn || !live
			n.corrected = n.corrected || bind.Member(bind.Member(e.Payload, "properties"), "text") != nil
			continue
		case metadata.Source != source || !caller.Has(metadata.Project):
			continue
		case metadata.Format > noteFormat:
			return log.UnknownFormat(&e)
		case n == nil:
			n = new(note)
			file := home{metadata.Project, metadata.File}
			byID[id], p.files[file] = n, append(p.files[file], n)
		}
		key, _, _ := strings.Cut(e.ID, ":")
		*n = note{noteMetadata: metadata, id: id, key: key, at: e.Timestamp, live: live}
	}
	return nil
}

// nextID returns the first free id under a key, and whether an event under it was forgotten.
func (p *plan) nextID(ctx context.Context, key string) (id string, forgotten bool, _ error) {
	id = key
	for number := 2; ; number++ {
		switch _, err := p.Log.ByID(ctx, p.tenant, id); {
		case errors.Is(err, log.ErrForgotten):
			forgotten = true
		case errors.Is(err, fault.ErrNotFound) && !p.taken[id]:
			return id, forgotten, nil
		case err != nil && !errors.Is(err, fault.ErrNotFound):
			return "", false, err
		}
		id = fmt.Sprintf("%s:%d", key, number)
	}
}

// store plans a text as a note's next version, or as a new note if it has no id yet.
func (p *plan) store(ctx context.Context, n *note, text string) error {
	id, _, err := p.nextID(ctx, n.key)
	if err != nil {
		return err
	}
	if n.id == "" {
		file := home{n.Project, n.File}
		n.id, p.files[file] = id, append(p.files[file], n)
	}
	properties := map[string]any{"text": text}
	var payload event.Payload = event.NodeCreated{ID: n.id, NodeType: graph.NoteType, Properties: properties}
	if n.live {
		payload = event.NodeUpdated{Properties: properties}
	}
	n.live = true
	p.result.Added++
	return p.write(id, n, payload, n.at)
}

// remove plans a note's deletion.
func (p *plan) remove(ctx context.Context, n *note) error {
	id, _, err := p.nextID(ctx, n.key)
	if err != nil {
		return err
	}
	if p.pinned == nil {
		memories, err := p.Curation.Pinned(ctx, p.tenant, "")
		if err != nil {
			return err
		}
		p.pinned = map[string]bool{}
		for _, e := range memories {
			p.pinned[e.EntityID] = true
		}
	}
	if p.pinned[entityOf(n.id)] {
		p.warnf("%s: the section of the pinned note %s has gone or moved, and its pin with it: `memrt pin` sets another", n.File, n.id)
	}
	n.live = false
	p.result.Removed++
	return p.write(id, n, event.NodeDeleted{}, time.Time{})
}

func (p *plan) write(id string, n *note, payload event.Payload, at time.Time) error {
	e, err := ingest.NewEvent(id, entityOf(n.id), payload, n.noteMetadata)
	e.Timestamp = at
	p.events, p.taken[id] = append(p.events, e), true
	return err
}

func (p *plan) warnf(format string, args ...any) {
	p.result.Warnings = append(p.result.Warnings, fmt.Sprintf(format, args...))
}

func cleaned(text string) string { return echo.Strip(redact.Text(text)) }

func saysSomething(text string) bool {
	said := capture.Observation{Kind: capture.Prompt, Text: text}
	return !said.IsEmpty()
}
