package main

import (
	"context"
	"fmt"
	"io"

	"github.com/memrt/memrt/internal/markdown"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func (a *app) exportMarkdown(ctx context.Context, path, project string) error {
	if err := a.needStore(); err != nil {
		return err
	}
	where := place{project: &project}
	if err := where.find(ctx, a); err != nil {
		return err
	}
	memories, err := withMemory(ctx, a, func(ctx context.Context, memory owner.Memory) ([]markdown.Memory, error) {
		return listForExport(ctx, memory, runtime.ListRequest{Tenant: a.tenant, Project: project, Limit: 1000})
	})
	if err != nil {
		return err
	}
	title := "Memory"
	if project != "" {
		title = "Memory of " + project
	}
	if len(memories) == 0 {
		a.warn("there are no memories to export" + inProject(project) + " 'memrt projects' lists those that have some")
	}
	document, err := markdown.Export(title, memories)
	if err != nil {
		return err
	}
	err = a.writeFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, document)
		return err
	})
	if err != nil {
		return err
	}
	result := struct {
		Memories int    `json:"memories"`
		Project  string `json:"project,omitempty"`
	}{len(memories), project}
	return a.printBeside(path, result, func(p *printer) { p.linef("Exported %s%s", count(len(memories), "item"), inProject(project)) })
}

// listForExport leaves out the global memories of a project's list, which are the user's own.
func listForExport(ctx context.Context, memory owner.Memory, request runtime.ListRequest) (memories []markdown.Memory, _ error) {
	for {
		page, err := memory.List(ctx, request)
		if err != nil {
			return nil, err
		} else if page.Status != runtime.OK {
			return nil, fmt.Errorf("the export would lack memories: %s", page.Reason)
		}
		for _, m := range page.Memories {
			if request.Project != "" && m.Project != request.Project {
				continue
			}
			var remarks []string
			if m.Pinned {
				remarks = append(remarks, "pinned")
			}
			if m.Standing == event.StandingUser {
				remarks = append(remarks, "the user's word")
			}
			if request.Project == "" && m.Project != "" {
				remarks = append(remarks, "in "+m.Project)
			}
			memories = append(memories, markdown.Memory{ID: m.ID, Kind: string(m.Kind), Text: m.Text, Time: m.Timestamp.Local(), Remarks: remarks})
		}
		if page.Cursor == 0 {
			return memories, nil
		}
		request.Cursor = page.Cursor
	}
}
