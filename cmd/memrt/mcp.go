package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/mcpserver"
	"github.com/memrt/memrt/runtime/owner"
)

// ownerCheckEvery is how soon an idle server takes over a directory whose owner has gone.
const ownerCheckEvery = 2 * time.Second

func init() { register("", newMCP) }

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
	var allProjects bool
	level := slog.LevelWarn
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the memory to an agent, as MCP tools on stdio",
		Long: `Speak the Model Context Protocol on stdin and stdout. An agent's host runs
this: 'memrt connect' sets that up. Any number can share a data directory.

The tools write to the working directory's project, and read that and the
memories of no project. The daemon has the same tools at /mcp.`,
		GroupID: groupOperate,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Project == "" && !allProjects {
				dir, err := os.Getwd()
				if err != nil {
					return fmt.Errorf("cannot tell the project, so give --project: %w", err)
				}
				options.Project = hook.Project(repository.Holding(dir))
			}
			for _, setting := range a.settings {
				// The daemon's setting holds here too, since connect writes the command line.
				if setting.key() == serveTable+".mcp-plugin" && options.Plugins == nil {
					options.Plugins = setting.values
				}
			}
			options.Logger = slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: level}))
			options.Tenant, options.ResolveProject = a.tenant, a.projectNamed
			return a.serveMCP(cmd.Context(), *options)
		},
	}
	flags := cmd.Flags()
	options = mcpOptions(flags)
	flags.Var(nonEmpty(&options.Project), "project", "work in this `PROJECT` (default: the working directory's)")
	flags.BoolVar(&allProjects, "all-projects", false, "read every project, and write to none")
	flags.Var(parsed(func(text string) error {
		if level.UnmarshalText([]byte(text)) != nil {
			return errors.New("give debug, info, warn or error")
		}
		return nil
	}), "log-level", "write messages to stderr from this `LEVEL` up: debug, which has each call, info, warn or error (default warn)")
	cmd.MarkFlagsMutuallyExclusive("project", "all-projects")
	return cmd
}

func (a *app) serveMCP(ctx context.Context, options mcpserver.Options) error {
	config := owner.Config{
		Server: a.server, Token: a.token, CAFile: a.caFile,
		Store:   runtime.Options{Dir: a.data, Wait: a.wait, Logger: options.Logger},
		Waiting: func(reason string) { options.Logger.Warn(reason) },
	}
	if a.server == "" {
		if err := a.asOwner(&config.Store); err != nil {
			return err
		}
	}
	var owning sync.WaitGroup
	defer owning.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// A failure is the call's, and the next one tries again.
	var connecting sync.Mutex
	reach := func(context.Context) (mcpserver.Memory, error) {
		connecting.Lock()
		defer connecting.Unlock()
		if a.connected == nil {
			memory, err := owner.Connect(ctx, config)
			if err != nil {
				return nil, err
			}
			a.connected = memory
		}
		return a.connected, nil
	}
	if a.server == "" {
		owning.Go(func() { keepOwned(ctx, reach, options.Logger) })
	}
	if err := mcpserver.Serve(ctx, a.stdin, a.stdout, reach, options); err != nil {
		return fmt.Errorf("the MCP connection failed: %w", err)
	}
	return nil
}

// keepOwned sees that some process has the directory, and so admits what hooks
// spool and embeds it, while the agent makes no call. Any call finds or becomes the owner.
func keepOwned(ctx context.Context, reach func(context.Context) (mcpserver.Memory, error), logger *slog.Logger) {
	for {
		memory, err := reach(ctx)
		if err == nil {
			_, err = memory.Plugins(ctx)
		}
		pause := ownerCheckEvery
		if err != nil && ctx.Err() == nil {
			logger.Warn("cannot reach the memory", "error", err)
			pause = time.Minute
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
