package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/browser"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newConsole(a *app) *cobra.Command {
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "console",
		Short: "See and look after the memory in a browser",
		Long: `Open the web console: memories, the timeline, recall, the graph, provenance and plugins.
In a repository that has memories, it opens on those.
With --server, or a daemon that needs no token, it opens that daemon's page and exits.
Otherwise it serves the console on loopback until Ctrl-C, to whoever has the printed link.`,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.console(cmd.Context(), !noOpen) },
	}
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "print the URL, and start no browser")
	return cmd
}

func (a *app) console(ctx context.Context, open bool) error {
	// It may own the store for hours, so it keeps the projections up to date, as a daemon does.
	memory, err := a.connect(ctx, runtime.Options{Logger: slog.New(notices{app: a})})
	if err != nil {
		return err
	}
	base, token, project := a.server, "", ""
	if base == "" {
		base = owner.OpenDaemon(ctx, a.data)
		if err := (&place{project: &project}).find(ctx, a); err != nil {
			return err
		}
		if project != "" && !a.storeHasProject(ctx, project) {
			project = "" // An empty list would be a poor first screen.
		}
	}
	if base == "" {
		relay, err := owner.RelayConsole(a.data, memory)
		if err != nil {
			return err
		}
		defer relay.Close()
		base, token = relay.Address, relay.Token
	}
	link := consoleLink(base, map[string]string{"tenant": a.tenant, "user": a.user, "project": project, "token": token})
	if err := a.print(map[string]string{"url": link}, func(p *printer) { p.linef("%s", link) }); err != nil {
		return err
	}
	if open {
		cleanUp, err := browser.Open(link, token != "")
		defer cleanUp()
		if err != nil {
			a.warn(fmt.Sprintf("cannot start a browser (%v); open the link yourself", err))
		}
	}
	if token != "" {
		a.notes.linef("Serving the console of %s. Whoever has the link can read and change it, until Ctrl-C.", a.data)
		<-ctx.Done()
	}
	return nil
}

// consoleLink puts everything in the fragment, which a browser sends to no server.
func consoleLink(base string, parameters map[string]string) string {
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	fragment := url.Values{}
	for name, value := range parameters {
		if value != "" {
			fragment.Set(name, value)
		}
	}
	return strings.TrimSuffix(strings.TrimRight(base, "/")+"/#"+fragment.Encode(), "#")
}
