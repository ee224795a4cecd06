package imports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// ImportMarkdownRequest holds Markdown files of one project, or of none.
type ImportMarkdownRequest struct {
	Tenant    string     `json:"-"`
	Project   string     `json:"project,omitempty"`
	Documents []Document `json:"documents"`
	// DryRun only counts.
	DryRun bool `json:"dry_run,omitempty"`
}

// Document is the whole of a Markdown file.
type Document struct {
	// Name tells it from the project's other files. With no name it replaces nothing.
	Name string `json:"name,omitempty"`
	Text string `json:"text"`
	// Modified dates its sections. It defaults to now.
	Modified time.Time `json:"modified,omitzero"`
}

// MarkdownImported counts notes.
type MarkdownImported struct {
	Added int `json:"added"`
	// Duplicates are stored already, or were forgotten or retracted.
	Duplicates int `json:"duplicates"`
	// Removed are those that their file no longer has.
	Removed    int    `json:"removed"`
	LastOffset uint64 `json:"last_offset"`
}

// ImportMarkdown stores each section of a file as a note, with secrets and memrt's own output
// removed, and never with the user's standing. The notes of sections that the file had before,
// and has no more, are deleted. A project's memory that memrt exported is read one memory at a
// time. If a file is malformed none is stored. After any other failure, send them all again.
func (s *Service) ImportMarkdown(ctx context.Context, request ImportMarkdownRequest) (MarkdownImported, error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return MarkdownImported{}, err
	}
	p := &plan{Service: s, tenant: tenant, project: access.ProjectOf(ctx, request.Project)}
	if caller := access.CallerOf(ctx); !caller.Has(p.project) {
		return MarkdownImported{}, fault.Forbidden("project must be one of %q, the projects that this caller is bound to", caller.Projects)
	}
	if err := p.readStored(ctx); err != nil {
		return MarkdownImported{}, err
	}
	for _, document := range request.Documents {
		if err := p.add(ctx, document); err != nil {
			return MarkdownImported{}, err
		}
	}
	if request.DryRun {
		return p.result, nil
	}
	for rest := p.events; len(rest) > 0; {
		taken, sizeBytes := 0, 0
		for ; taken < min(len(rest), event.MaxBatchEvents) && sizeBytes < event.MaxBatchBytes/2; taken++ {
			sizeBytes += rest[taken].Size()
		}
		appended, err := s.Ingest.Append(ctx, tenant, rest[:taken]...)
		if err != nil {
			return MarkdownImported{}, err
		}
		p.result.LastOffset, rest = appended.LastOffset, rest[taken:]
	}
	return p.result, nil
}

// plan gathers the events that bring a project's imported notes up to date.
type plan struct {
	*Service
	tenant, project string
	// stored holds the project's imported notes by id, as they will be after the events.
	stored map[string]storedNote
	// texts, once an export has needed it, holds those of the project's other memories.
	texts  map[string]bool
	events []event.Event
	result MarkdownImported
}

type storedNote struct {
	file string
	live bool
	// withdrawn means that it was deleted, and not by an import.
	withdrawn bool
	// planned counts its events in the plan.
	planned uint64
}

type noteMetadata struct {
	Project string `json:"project,omitempty"`
	Source  string `json:"source"`
	File    string `json:"file,omitempty"`
	// Kind is what an exported memory was in the store that it came from.
	Kind string `json:"kind,omitempty"`
}

const source = "markdown"

func entityOf(id string) string { return event.NodeEntity(graph.NoteType, id) }

func (p *plan) readStored(ctx context.Context) error {
	p.stored = map[string]storedNote{}
	for e, err := range access.View(ctx, p.Log, p.tenant).Read(ctx, log.Filter{Types: []string{event.TypeNodeCreated, event.TypeNodeDeleted}}) {
		if err != nil {
			return err
		}
		id := strings.TrimPrefix(e.EntityID, entityOf(""))
		switch _, known := p.stored[id]; {
		case e.Type == event.TypeNodeDeleted && known:
			p.stored[id] = storedNote{withdrawn: !strings.HasPrefix(e.ID, id)}
		case e.Type == event.TypeNodeCreated && strings.HasPrefix(id, notePrefix) && scope.Stated(&e, rules.Project) == p.project:
			p.stored[id] = storedNote{file: bind.StringMember(e.Metadata, "file"), live: true}
		}
	}
	return nil
}

// add plans a document. Its new notes come first, so that a failure between two batches loses nothing.
func (p *plan) add(ctx context.Context, document Document) error {
	file := redact.Text(document.Name)
	notes, err := notesOf(p.project, document)
	if err != nil {
		return fault.Invalid("%s: %v", cmp.Or(file, "the document"), err)
	}
	// What is stored last is shown first, so notes of one date keep their file's order.
	slices.Reverse(notes)
	slices.SortStableFunc(notes, func(a, b note) int { return a.Time.Compare(b.Time) })
	present := map[string]bool{}
	for _, n := range notes {
		present[n.id] = true
		wanted, err := p.wants(ctx, n)
		if err != nil {
			return err
		} else if !wanted {
			p.result.Duplicates++
			continue
		}
		created := event.NodeCreated{ID: n.id, NodeType: graph.NoteType, Properties: map[string]any{"text": n.Text}}
		if err := p.write(ctx, n.id, created, n.Time, noteMetadata{p.project, source, file, n.Kind}); err != nil {
			return err
		}
		p.result.Added++
	}
	gone := maps.Clone(p.stored)
	maps.DeleteFunc(gone, func(id string, n storedNote) bool { return !n.live || file == "" || n.file != file || present[id] })
	for _, id := range slices.Sorted(maps.Keys(gone)) {
		if err := p.write(ctx, id, event.NodeDeleted{}, time.Time{}, noteMetadata{Project: p.project, Source: source, File: file}); err != nil {
			return err
		}
		p.result.Removed++
	}
	return nil
}

// wants reports whether a note is neither in the store, nor was taken out of it on purpose.
func (p *plan) wants(ctx context.Context, n note) (bool, error) {
	if stored := p.stored[n.id]; stored.live || stored.withdrawn {
		return false, nil
	}
	if forgotten, err := p.Log.HasErased(ctx, p.tenant, entityOf(n.id)); err != nil || forgotten {
		return false, err
	}
	if n.ID == "" {
		return true, nil
	}
	// The export may be this store's own. Another store can have the same id, but not at the same time.
	switch original, err := access.View(ctx, p.Log, p.tenant).ByID(ctx, n.ID); {
	case errors.Is(err, log.ErrForgotten):
		return false, nil
	case errors.Is(err, fault.ErrNotFound):
	case err != nil || original.Timestamp.Equal(n.Time):
		return false, err
	}
	// Or it may be of a store that has imported this one's.
	err := p.readTexts(ctx)
	return !p.texts[n.Text], err
}

func (p *plan) readTexts(ctx context.Context) error {
	if p.texts != nil {
		return nil
	}
	p.texts = map[string]bool{}
	for request := (curation.ListRequest{Tenant: p.tenant, Project: p.project, Limit: reads.MaxPageEvents}); ; {
		page, err := p.Curation.List(ctx, request)
		for _, memory := range page.Memories {
			if memory.Project == p.project {
				p.texts[strings.TrimSpace(memory.Text)] = true
			}
		}
		if err != nil || page.Cursor == 0 {
			return err
		}
		request.Cursor = page.Cursor
	}
}

// write plans a note's next event. The first has the note's id, and the rest add their number.
func (p *plan) write(ctx context.Context, id string, payload event.Payload, at time.Time, metadata noteMetadata) error {
	version, err := p.Log.Version(ctx, p.tenant, entityOf(id))
	if err != nil {
		return err
	}
	eventID, planned := id, p.stored[id].planned
	if version+planned > 0 {
		eventID = fmt.Sprintf("%s:%d", id, version+planned+1)
	}
	e, err := ingest.NewEvent(eventID, entityOf(id), payload, metadata)
	e.Timestamp = at
	p.events = append(p.events, e)
	p.stored[id] = storedNote{file: metadata.File, live: e.Type == event.TypeNodeCreated, planned: planned + 1}
	return err
}
