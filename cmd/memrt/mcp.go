package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/mcpstdio"
	"github.com/memrt/memrt/cmd/memrt/internal/projects"
	"github.com/memrt/memrt/cmd/memrt/internal/settings"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/mcpserver"
	"github.com/memrt/memrt/runtime/owner"
)

func serveMCP(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	options := mcpOptions(flags)
	return func(config *owner.ServeConfig) error {
		options.Logger = config.Store.Logger
		config.Mounts = append(config.Mounts, mcpserver.Mount(*options))
		return nil
	}
}

func mcpOptions(flags *pflag.FlagSet) *mcpserver.Options {
	options := &mcpserver.Options{Version: version()}
	flags.StringArrayVar(&options.Plugins, "mcp-plugin", nil, "offer the queries of the plugin with this `NAME` as MCP tools; may be repeated")
	return options
}

func newMCP(a *app) *cobra.Command {
	var options *mcpserver.Options
	var project string
	var allProjects bool
	level := slog.LevelWarn
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the memory to an agent, as MCP tools on stdio",
		Long: `Speak the Model Context Protocol on stdin and stdout. An agent's host runs
this: 'memrt connect' sets that up. Any number can share a data directory.

The tools write to the working directory's project, and read that and the
memories of no project. Outside a repository they take the client's first root,
if it has any. The daemon has the same tools at /mcp.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Logger = slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: level}))
			if !allProjects && (a.user == "" || project != "") {
				if err := a.placeMCP(cmd.Context(), options, project); err != nil {
					return err
				}
			}
			for _, setting := range a.settings {
				// The daemon's setting holds here too, since connect writes the command line.
				if setting.Key == settings.ServeTable+".mcp-plugin" && options.Plugins == nil {
					options.Plugins = setting.Values
				}
			}
			options.Tenant = a.tenant
			options.ResolveProject = func(given string) (string, error) {
				meant, err := a.projectNamed(cmd.Context(), given)
				return meant.Project, err
			}
			config, err := a.ownerConfig(runtime.Options{Logger: options.Logger})
			if err != nil {
				return err
			}
			config.Waiting = func(reason string) { options.Logger.Warn(reason) }
			return mcpstdio.Serve(cmd.Context(), a.stdin, a.stdout, config, *options)
		},
	}
	flags := cmd.Flags()
	options = mcpOptions(flags)
	flags.Var(nonEmpty(&project), "project", "work in this `PROJECT`, or that of this directory (default: the agent's workspace)")
	flags.Lookup("project").Annotations = map[string][]string{asGiven: {}}
	flags.Var(toolSet(&options.Core), "tools", "offer this `SET` of tools: core, five that search, read, save, correct and retract, or all (default all)")
	flags.BoolVar(&allProjects, "all-projects", false, "read every project, and write to none")
	flags.Var(logLevel(&level), "log-level", "write messages to stderr from this `LEVEL` up: debug, which has each call, info, warn or error (default warn)")
	cmd.MarkFlagsMutuallyExclusive("project", "all-projects")
	return cmd
}

// placeMCP says which project the tools work in, given the flag --project.
func (a *app) placeMCP(ctx context.Context, options *mcpserver.Options, given string) (err error) {
	var meant projects.Meant
	if projects.IsUnexpanded(given) {
		options.Logger.Warn("--project is left out, since the host has not expanded it", "project", given)
	} else if given != "" {
		if meant, err = a.projectNamed(ctx, given); err != nil {
			return err
		}
	}
	if meant.Project != "" && meant.Dir == "" {
		options.Project = meant.Project
		return nil
	}
	workspace := projects.Workspace{Target: a.hookTarget(), Dir: meant.Dir, Given: meant.Dir != ""}
	if !workspace.Given {
		if workspace.Dir, err = os.Getwd(); err != nil {
			return fmt.Errorf("cannot tell the project, so give --project: %w", err)
		}
	}
	options.Workspace = workspace
	return nil
}

func toolSet(core *bool) parsed {
	return func(text string) error {
		if text != "core" && text != "all" {
			return errors.New("give core or all")
		}
		*core = text == "core"
		return nil
	}
}
