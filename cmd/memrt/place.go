package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/projects"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// place is the project that a new memory goes to.
type place struct {
	project *string
	global  bool
}

func (p *place) addFlags(cmd *cobra.Command) {
	cmd.Flags().Var(nonEmpty(p.project), "project", "put it in the project `P` (default: this repository's)")
	cmd.Flags().BoolVar(&p.global, "global", false, "put it in no project, so that all are shown it")
	cmd.MarkFlagsMutuallyExclusive("project", "global")
}

// find takes the working directory's project, unless the flags have named one or none. It says nothing of a user's memory.
func (p *place) find(ctx context.Context, a *app) error {
	if a.projectDir != "" {
		*p.project = a.hookTarget().KeepProject(repository.Holding(a.projectDir))
	}
	if *p.project != "" || p.global || a.user != "" {
		return nil
	}
	memory, err := a.memory(ctx)
	if err == nil {
		*p.project, err = projects.ForNote(ctx, a.hookTarget(), memory)
	}
	return err
}

// inProject ends a sentence that says where a memory went.
func inProject(project string) string {
	if project == "" {
		return "."
	}
	return ", in the project " + project + "."
}

// projectNamed reads what --project was given. Other writers may name a project by its
// path, so an absolute one stays a name if the store has that project and hooks have none there.
func (a *app) projectNamed(ctx context.Context, given string) (projects.Meant, error) {
	target := a.hookTarget()
	meant, err := projects.Named(target, given)
	if meant.Completed {
		a.notes.labelled(dim("note:"), fmt.Sprintf("using the repository's project %s; --project '=%s' takes the name as it is", meant.Project, given))
	}
	if err != nil || !filepath.IsAbs(given) || meant.Dir == "" || target.HasCaptured(meant.Project) || a.needStore() != nil {
		return meant, err
	}
	if a.storeHasProject(ctx, given) {
		return projects.Meant{Project: given}, nil
	}
	return meant, nil
}

// storeHasProject has a connection of its own, since the command may go on to open the store in another way.
// If it fails, so will the command, and say why.
func (a *app) storeHasProject(ctx context.Context, name string) bool {
	config, err := a.ownerConfig(runtime.Options{Lazy: true})
	if err != nil {
		return false
	}
	memory, err := owner.Connect(ctx, config)
	if err != nil {
		return false
	}
	defer memory.Close()
	listed, _ := memory.Projects(ctx, runtime.ProjectsRequest{Tenant: a.tenant})
	return slices.ContainsFunc(listed.Projects, func(p runtime.ListedProject) bool { return p.Name == name })
}
