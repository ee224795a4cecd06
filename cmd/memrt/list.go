package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func newList(a *app) *cobra.Command {
	var request runtime.ListRequest
	var all bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List a project's rules, notes, facts and sessions",
		Long: `List what is remembered for this repository, with the global notes. Outside a
repository, or with --all, list every project's. --json gives each text in full, and every session.`,
		Example:     "  memrt list\n  memrt list --project shop --json",
		Annotations: annotations(readsStore),
		RunE: func(cmd *cobra.Command, _ []string) error {
			request.Tenant = a.tenant
			where := place{project: &request.Project, global: all}
			if err := where.find(cmd.Context(), a); err != nil {
				return err
			}
			listed, err := a.listAll(cmd.Context(), request)
			if err != nil {
				return err
			}
			if a.user != "" && !a.json {
				a.notes.linef("This leaves out the user's messages, which 'memrt events' and 'memrt recall' show.")
			} else if len(listed.Memories) == 0 && !a.json {
				a.notes.linef("Nothing is remembered%s", inProject(request.Project))
			}
			return a.print(listed, func(p *printer) { printMemories(p, listed.Memories, request.Project) })
		},
	}
	cmd.Flags().Var(nonEmpty(&request.Project), "project", "list the project `P` (default: this repository's)")
	cmd.Flags().BoolVar(&all, "all", false, "list every project")
	cmd.MarkFlagsMutuallyExclusive("project", "all")
	return cmd
}

// listAll joins the pages of a list.
func (a *app) listAll(ctx context.Context, request runtime.ListRequest) (all runtime.Listed, _ error) {
	const pageMemories = 5000
	request.Limit, all = pageMemories, runtime.Listed{Memories: []runtime.ListedMemory{}, Status: runtime.OK}
	for {
		page, err := call(ctx, a, owner.Memory.List, request)
		if err != nil {
			return all, err
		}
		if page.Status != runtime.OK {
			all.Status, all.Reason = page.Status, page.Reason
		}
		all.Memories, request.Cursor = append(all.Memories, page.Memories...), page.Cursor
		if page.Cursor == 0 {
			return all, a.checkListed(all.Status, all.Reason)
		}
	}
}

func (a *app) checkListed(status runtime.Health, reason string) error {
	if status == runtime.Unavailable {
		return fmt.Errorf("the list is unavailable: %s", reason)
	}
	if status == runtime.Partial {
		a.warn("the list is partial: " + reason)
	}
	return nil
}

// memoryGroups are in the order of a session's start.
var memoryGroups = []struct {
	title string
	kinds []runtime.MemoryKind
}{
	{"Approved records", []runtime.MemoryKind{runtime.KindRecord}},
	{"Rules, preferences and decisions", []runtime.MemoryKind{runtime.KindRule, runtime.KindPreference, runtime.KindDecision}},
	{"Notes", []runtime.MemoryKind{runtime.KindNote}},
	{"Facts", []runtime.MemoryKind{runtime.KindFact}},
	{"Sessions", []runtime.MemoryKind{runtime.KindSession}},
}

func printMemories(p *printer, memories []runtime.ListedMemory, project string) {
	const shownSessions, textCharacters = 10, 300
	slices.SortStableFunc(memories, func(a, b runtime.ListedMemory) int { return b.Timestamp.Compare(a.Timestamp) })
	for _, group := range memoryGroups {
		own := slices.DeleteFunc(slices.Clone(memories), func(m runtime.ListedMemory) bool { return !slices.Contains(group.kinds, m.Kind) })
		if len(own) > 0 {
			p.linef("%s", bold(fmt.Sprintf("%s (%d)", group.title, len(own))))
		}
		for i, m := range own {
			if m.Kind != runtime.KindSession || m.Pinned || i < shownSessions {
				p.linef("  %s  %s", accent(m.ID), dim(describeMemory(&m, project)))
				p.text("    ", clip(strings.Join(strings.Fields(m.Text), " "), textCharacters))
			}
		}
	}
}

// describeMemory names a memory's project only if it is not the one that was asked for.
func describeMemory(m *runtime.ListedMemory, project string) string {
	words := []string{m.Timestamp.Local().Format(time.DateOnly)}
	if m.Standing == event.StandingUser {
		words = append(words, "the user's "+string(m.Kind))
	}
	if m.Project == "" {
		words = append(words, "global")
	} else if m.Project != project {
		words = append(words, "in "+m.Project)
	}
	if m.Pinned {
		words = append(words, "pinned")
	}
	return strings.Join(words, ", ")
}

func newProjects(a *app) *cobra.Command {
	cmd := command("projects", "List the projects that have memories", func(ctx context.Context, _ []string) error {
		listed, err := call(ctx, a, owner.Memory.Projects, runtime.ProjectsRequest{Tenant: a.tenant})
		if err == nil {
			err = a.checkListed(listed.Status, listed.Reason)
		}
		if err != nil {
			return err
		}
		return a.print(listed, func(p *printer) {
			var rows [][]any
			for _, project := range listed.Projects {
				rows = append(rows, []any{accent(project.Name), project.Memories, howLongAgo(time.Since(project.LastStored))})
			}
			if len(rows) == 0 {
				a.notes.linef("No project has memories yet: 'memrt connect' sets an agent up.")
			} else {
				p.table([]string{"PROJECT", "MEMORIES", "LAST STORED"}, rows)
			}
		})
	})
	cmd.Annotations = annotations(readsStore)
	return cmd
}
