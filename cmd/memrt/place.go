package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/projects"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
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

// find takes the working directory's project, unless the flags have named one or none.
func (p *place) find(ctx context.Context, a *app) error {
	if a.projectDir != "" {
		*p.project = a.hookTarget().KeepProject(repository.Holding(a.projectDir))
	}
	if *p.project != "" || p.global {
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
