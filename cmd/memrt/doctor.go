package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/capturerules"
	"github.com/memrt/memrt/cmd/memrt/internal/doctor"
	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/hosts"
	"github.com/memrt/memrt/cmd/memrt/internal/settings"
	"github.com/memrt/memrt/runtime"
)

// A checkup is a list of findings, each ok, warning or failed.
type checkup struct {
	OK       bool           `json:"ok"`
	Findings []checkFinding `json:"checks"`
}

type checkFinding struct {
	Agent  string `json:"agent"`
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

func (c *checkup) add(agent, check, detail string, err error) {
	finding := checkFinding{agent, check, "ok", detail}
	if err != nil {
		c.OK, finding.Status, finding.Detail = false, "failed", err.Error()
	}
	c.Findings = append(c.Findings, finding)
}

func (c *checkup) warn(agent, check, detail string) {
	c.Findings = append(c.Findings, checkFinding{agent, check, "warning", detail})
}

func newDoctor(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [" + strings.Join(hosts.Names, "|") + "]",
		Short: "Check that a connected agent can capture and recall",
		Long: `Run the commands that an agent's settings hold, as the agent would. The hook
captures a made-up session and must deliver it to the next one, in a throw-away
store. The MCP server must list its tools, with only the variables that the agent
passes on. The real memory is only read.`,
		Args:      cobra.MatchAll(arguments(0, 1), cobra.OnlyValidArgs),
		ValidArgs: hosts.Names,
		RunE: func(cmd *cobra.Command, args []string) error {
			c := checkup{OK: true}
			for _, name := range hosts.Names {
				if named := slices.Contains(args, name); named || len(args) == 0 {
					c.examine(cmd.Context(), name, named, settings.ServerVariables(a.settings))
				}
			}
			if len(c.Findings) == 0 {
				c.add("any", "settings", "", errors.New("no agent is connected: run 'memrt connect' with one of "+strings.Join(hosts.Names, ", ")))
			}
			err := a.print(c, c.print)
			return cmp.Or(cmd.Context().Err(), err, failIf(!c.OK))
		},
	}
}

func (c *checkup) print(p *printer) {
	var rows [][]any
	for _, f := range c.Findings {
		style := map[string]func(string) styled{"ok": good, "warning": caution, "failed": bad}[f.Status]
		rows = append(rows, []any{style(f.Status), f.Agent, f.Check, f.Detail})
	}
	p.table(nil, rows)
}

// examine passes over a host that is not connected, unless it was named.
func (c *checkup) examine(ctx context.Context, name string, named bool, variables []string) {
	host, hostErr := hosts.Find(name)
	binary, pathErr := hosts.OwnPath()
	installed, err := host.Installed(hosts.Launch{Binary: binary})
	if err := cmp.Or(hostErr, pathErr, err); err != nil {
		c.add(name, "settings", "", err)
		return
	}
	if installed.Server == nil && len(installed.Hooks) == 0 && !named {
		return
	}
	c.add(name, "settings", "memrt is in them", doctor.Settings(host, installed))
	if len(installed.Untrusted) > 0 {
		c.warn(name, "trust", "nothing runs for "+strings.Join(installed.Untrusted, ", ")+". "+host.Notice)
	}
	if commands := slices.Sorted(maps.Values(installed.Hooks)); len(commands) > 0 {
		flags, _ := hook.Arguments(hosts.Split(commands[0])[1:])
		target, _ := hook.ParseTarget(flags)
		c.examineCapture(name, target)
		detail, err := checkMemory(ctx, target)
		c.add(name, "memory", detail, err)
		c.add(name, "round trip", "one session was captured, and delivered to the next", doctor.RoundTrip(ctx, name, installed.Hooks, hookTroubles))
	}
	if installed.Server != nil {
		server := host.Server(installed)
		tools, err := doctor.ListTools(ctx, server)
		c.add(name, "mcp", "the server offers "+count(tools, "tool"), cmp.Or(doctor.Variables(host, server, variables), err))
	}
}

func (c *checkup) examineCapture(agent string, target hook.Target) {
	switch state, err := capturerules.Read(target); {
	case err != nil:
		c.add(agent, "capture", "", err)
	case state.Paused:
		c.warn(agent, "capture", "it is paused: run 'memrt capture resume'")
	case state.ExcludedBy != "":
		c.warn(agent, "capture", "this directory is excluded by "+state.ExcludedBy)
	default:
		c.add(agent, "capture", "this directory's project is "+state.Project, target.Spool().Check())
	}
	for _, trouble := range hookTroubles(target.Spool().Status()) {
		c.warn(agent, "capture", trouble)
	}
}

func checkMemory(ctx context.Context, target hook.Target) (string, error) {
	status, err := doctor.Status(ctx, target)
	if err != nil {
		return "", err
	}
	for _, p := range status.Projections {
		if p.Halted || p.Status == runtime.Unavailable {
			return "", errors.New(about(p.Plugin, p.Reason))
		}
	}
	return cmp.Or(target.Server, target.Data) + " has " + describeLog(status), nil
}
