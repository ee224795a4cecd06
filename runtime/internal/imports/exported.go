package imports

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/markdown"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// addExported plans the memories of an export. It deletes none, since a file's name does not say whose export it is.
func (p *plan) addExported(ctx context.Context, file home, memories []markdown.Memory, modified time.Time) error {
	if err := p.readKnown(ctx); err != nil {
		return err
	}
	// What is stored last is shown first, so notes of one date keep their file's order.
	slices.Reverse(memories)
	slices.SortStableFunc(memories, func(a, b markdown.Memory) int { return cmp.Or(a.Time, modified).Compare(cmp.Or(b.Time, modified)) })
	for _, m := range memories {
		m.Text = cleaned(m.Text)
		if !saysSomething(m.Text) {
			continue
		}
		n := &note{noteMetadata: file.metadata(), key: p.keyOf(m.Text), at: cmp.Or(m.Time, modified)}
		n.Kind, n.OriginalID = m.Kind, m.ID
		_, forgotten, err := p.nextID(ctx, n.key)
		own, errOwn := p.isOwn(ctx, m)
		if err := cmp.Or(err, errOwn); err != nil {
			return err
		} else if forgotten || own || p.known[n.key] {
			p.result.Duplicates++
			continue
		}
		p.known[n.key] = true
		if err := p.store(ctx, n, m.Text); err != nil {
			return err
		}
	}
	return nil
}

// keyOf leaves the file's name out, since each export may have another.
func (p *plan) keyOf(text string) string {
	return notePrefix + captured.Digest(p.project, strings.TrimSpace(text))
}

// isOwn reports whether a memory is this store's, live or not. One that has been edited is not, unless it was forgotten.
func (p *plan) isOwn(ctx context.Context, m markdown.Memory) (bool, error) {
	if m.ID == "" {
		return false, nil
	}
	original, err := access.View(ctx, p.Log, p.tenant).ByID(ctx, m.ID)
	switch {
	case errors.Is(err, log.ErrForgotten):
		return true, nil
	case errors.Is(err, fault.ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	}
	text, err := p.Curation.Reads.Text(ctx, p.tenant, &original)
	return markdown.SameText(cleaned(curation.WithSubject(&original, text)), m.Text), err
}

// readKnown finds the keys of the project's memories, and of all that exports have given it.
func (p *plan) readKnown(ctx context.Context) error {
	if p.known != nil {
		return nil
	}
	p.known = map[string]bool{}
	for _, notes := range p.files {
		for _, n := range notes {
			p.known[n.key] = true
		}
	}
	for request := (curation.ListRequest{Tenant: p.tenant, Project: p.project, Limit: reads.MaxPageEvents}); ; {
		page, err := p.Curation.List(ctx, request)
		for _, memory := range page.Memories {
			if memory.Project == p.project {
				p.known[p.keyOf(memory.Text)] = true
			}
		}
		if err != nil || page.Cursor == 0 {
			return err
		}
		request.Cursor = page.Cursor
	}
}
