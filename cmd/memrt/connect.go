package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/hosts"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/cmd/memrt/internal/settings"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
)

type connected struct {
	Agent   string          `json:"agent"`
	Changes []changedOnDisk `json:"changes"`
	Applied bool            `json:"applied"`
	// Notice is what is left for the user to do or to know.
	Notice string `json:"notice,omitempty"`
	// Imports are the commands that would bring in the user's history.
	Imports []string `json:"imports,omitempty"`
}

type changedOnDisk struct {
	Path string   `json:"path"`
	Diff []string `json:"diff"`
}

func newConnect(a *app) *cobra.Command {
	var dryRun, undo bool
	cmd := &cobra.Command{
		Use:   "connect " + strings.Join(hosts.Names, "|"),
		Short: "Give an agent this memory",
		Long: `Add memrt to an agent's settings for this user: hooks that capture its sessions
and give it memories, and MCP tools. Everything else in the settings stays as it is.
The agent gets the --data, --server and --tenant that this command has.`,
		Example: `  memrt connect claude-code
  memrt connect codex --tenant work --dry-run
  memrt connect claude-code --undo`,
		ValidArgs: hosts.Names,
		RunE: func(cmd *cobra.Command, args []string) error {
			result := connected{Agent: args[0], Changes: []changedOnDisk{}, Applied: !dryRun}
			changes, err := a.planConnection(cmd, &result, undo)
			if err != nil {
				return err
			}
			for _, change := range changes {
				result.Changes = append(result.Changes, changedOnDisk{change.Path, change.Diff()})
			}
			if !dryRun {
				if err := hosts.Apply(changes); err != nil {
					return err
				}
			}
			if a.server != "" && a.token != "" && !undo {
				a.warn("the token is not written to the settings: set MEMRT_TOKEN where " + args[0] + " runs")
			}
			return a.print(result, func(p *printer) { printConnected(p, result, undo) })
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the change, and make none")
	cmd.Flags().BoolVar(&undo, "undo", false, "take memrt out of the settings; the memory is kept")
	return cmd
}

func (a *app) planConnection(cmd *cobra.Command, result *connected, undo bool) ([]hosts.Change, error) {
	host, err := hosts.Find(result.Agent)
	if err != nil && !slices.Contains(hosts.Names, result.Agent) {
		return nil, usageError{err}
	} else if err != nil {
		return nil, err
	}
	binary, err := hosts.OwnPath()
	if err != nil {
		return nil, err
	}
	if undo {
		return host.Disconnect(hosts.Launch{Binary: binary})
	}
	if strings.Contains(binary, "/go-build") && filepath.Base(filepath.Dir(binary)) == "exe" {
		return nil, errors.New("go run removes this binary when it ends: run 'go install ./cmd/memrt', and connect with that one")
	}
	flags, err := a.flagsForAgent(cmd)
	if err != nil {
		return nil, err
	}
	dir, _ := os.Getwd() // Without one, only transcripts are found.
	result.Notice, result.Imports = host.Notice, hosts.Imports(repository.Holding(dir).Root, flags)
	return host.Connect(hosts.Launch{Binary: binary, Flags: flags, Variables: settings.ServerVariables(a.settings)})
}

// flagsForAgent spells out what came from the environment too, because an editor
// seldom has the shell's.
func (a *app) flagsForAgent(cmd *cobra.Command) (flags []string, err error) {
	switch {
	case a.server != "":
		if _, err := client.New(a.server, ""); err != nil {
			return nil, err
		}
		flags = []string{"--server", a.server}
		if a.caFile != "" {
			caFile, err := filepath.Abs(a.caFile)
			if err != nil {
				return nil, err
			}
			flags = append(flags, "--ca-file", caFile)
		}
	case cmd.Flags().Changed("data") || os.Getenv("XDG_DATA_HOME") != "":
		data, err := filepath.Abs(a.data)
		if err != nil {
			return nil, err
		}
		flags = []string{"--data", data}
	}
	if a.configPath != "" || os.Getenv("MEMRT_CONFIG") != "" {
		flags = append(flags, "--config", a.config.Path)
	}
	if a.tenant != "" {
		flags = append(flags, "--tenant", a.tenant)
	}
	return flags, event.CheckName("--tenant", a.tenant)
}

func printConnected(p *printer, result connected, undo bool) {
	for _, change := range result.Changes {
		p.linef("%s", bold(change.Path))
		for _, line := range change.Diff {
			style := good
			if line[0] == '-' {
				style = bad
			}
			p.linef("%s", style(strings.ReplaceAll(line, "\t", "    ")))
		}
		p.linef("")
	}
	switch {
	case len(result.Changes) == 0 && undo:
		p.linef("%s is not connected. Nothing was changed.", result.Agent)
	case len(result.Changes) == 0:
		p.linef("%s is already connected. Nothing was changed.", result.Agent)
	case !result.Applied:
		p.linef("This was a dry run. Nothing was changed.")
	case undo:
		p.linef("Disconnected %s. The memory is kept.", result.Agent)
	default:
		p.linef("Connected %s, from its next start. 'memrt doctor' checks it, and 'memrt connect %s --undo' undoes it.", result.Agent, result.Agent)
	}
	if result.Notice != "" {
		p.linef("%s", caution(result.Notice))
	}
	if len(result.Imports) > 0 {
		p.linef("")
		p.linef("There is history to import, so that the memory does not start empty:")
	}
	for _, command := range result.Imports {
		p.linef("  %s", command)
	}
}
