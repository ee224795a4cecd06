package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/memrt/memrt/internal/markdown"
	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func (a *app) exportMarkdown(ctx context.Context, path, project string) error {
	if err := a.needStore(); err != nil {
		return err
	}
	if err := checkReplaceable(path); err != nil {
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

// checkReplaceable refuses a file that someone wrote, since MEMORY.md is a common name for one.
func checkReplaceable(path string) error {
	if info, _ := os.Stat(path); path == "-" || info == nil || !info.Mode().IsRegular() {
		return nil // Writing it reports what is wrong, if anything is.
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(usertext.NewReader(file))
	if err == nil && strings.TrimSpace(string(text)) != "" && !markdown.IsExport(string(text)) {
		return fmt.Errorf("%s exists and is not an export of memrt's: name another file, or delete it first", path)
	}
	return err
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
			// Under its first id, the store that it came from knows it again, even once it is forgotten there.
			exported := markdown.Memory{ID: cmp.Or(m.OriginalID, m.ID), Kind: string(m.Kind), Text: m.Text, Time: m.Timestamp.Local(), Remarks: remarks}
			if request.Project == "" {
				exported.Project = m.Project
			}
			memories = append(memories, exported)
		}
		if page.Cursor == 0 {
			return memories, nil
		}
		request.Cursor = page.Cursor
	}
}
