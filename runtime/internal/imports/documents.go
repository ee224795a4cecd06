package imports

import (
	"cmp"
	"context"
	"time"

	"github.com/memrt/memrt/internal/markdown"
	"github.com/memrt/memrt/internal/parts"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/redact"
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
	// Path is where the file is, if it is one. Notes that were imported under that
	// name give way to these: all that are global, or all in projects if these are global.
	Path string `json:"path,omitempty"`
	Text string `json:"text"`
	// Modified dates its sections. It defaults to now.
	Modified time.Time `json:"modified,omitzero"`
}

// MarkdownImported counts notes.
type MarkdownImported struct {
	// Added are new, or have a new version.
	Added int `json:"added"`
	// Duplicates are stored already, or were forgotten or retracted.
	Duplicates int `json:"duplicates"`
	// Removed are those that their file no longer has.
	Removed    int    `json:"removed"`
	LastOffset uint64 `json:"last_offset"`
	// Warnings tell of pins that were lost, and of files that have moved.
	Warnings []string `json:"warnings,omitempty"`
}

// ImportMarkdown stores each section of a file as a note, with secrets and memrt's own output
// removed, and never with the user's standing. An edited section becomes its note's next version,
// and the note of one that has gone is deleted. What memrt exported is read one memory at a time,
// and deletes nothing. If a file is malformed none is stored. After any other failure, send them all again.
func (s *Service) ImportMarkdown(ctx context.Context, request ImportMarkdownRequest) (MarkdownImported, error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return MarkdownImported{}, err
	}
	p := &plan{Service: s, tenant: tenant, project: access.ProjectOf(ctx, request.Project), taken: map[string]bool{}}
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
		err := parts.Store(rest[:taken], func(part []event.Event) error {
			appended, err := s.Ingest.Append(ctx, tenant, part...)
			p.result.LastOffset = appended.LastOffset
			return err
		})
		if err != nil {
			return MarkdownImported{}, err
		}
		rest = rest[taken:]
	}
	return p.result, nil
}

// add plans a document.
func (p *plan) add(ctx context.Context, document Document) error {
	file := home{p.project, redact.Text(document.Name)}
	if fault.CheckText(document.Name, document.Path, document.Text) != nil {
		return fault.Invalid("%q: the text is not valid UTF-8", cmp.Or(file.name, "the document"))
	}
	if !markdown.IsExport(document.Text) {
		return p.addSections(ctx, file, redact.Text(document.Path), sectionsOf(document))
	}
	memories, err := markdown.ReadExport(document.Text)
	if err != nil {
		return fault.Invalid("%s: %v", cmp.Or(file.name, "the document"), err)
	}
	return p.addExported(ctx, file, memories, document.Modified)
}
