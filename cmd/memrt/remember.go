package main

import (
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func newRemember(a *app) *cobra.Command {
	var request runtime.RememberRequest
	where := place{project: &request.Project}
	cmd := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Store a note",
		Long: `Store a note. In a git repository it belongs to that repository's project. Elsewhere,
or with --global, it is shown in every project. With - for TEXT, the note is read from stdin.
A note that you type at a terminal counts as your word, and any other as an agent's.`,
		Example: `  memrt remember "Deploys are frozen on Fridays" --domain ops
  memrt remember "I prefer tabs" --global
  memrt remember - --project shop < decision.txt`,
		Args: oneText,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.Text = a.tenant, args[0]
			if a.isTyped() {
				request.Origin = event.StandingUser
			}
			if args[0] == "-" {
				text, err := a.readText(cmd.Context(), "-")
				if err != nil {
					return err
				}
				request.Text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSpace(string(text)))
			}
			if err := where.find(cmd.Context(), a); err != nil {
				return err
			}
			return show(cmd.Context(), a, owner.Memory.Remember, request, func(p *printer, note runtime.Remembered) {
				p.linef("Remembered %s at offset %d%s", accent(note.EntityID), note.Offset, inProject(request.Project))
			})
		},
	}
	cmd.Flags().StringVar(&request.Domain, "domain", "", "file the note under the domain `D`")
	where.addFlags(cmd)
	cmd.Flags().Var(nonEmpty(&request.Agent), "agent", "put the note in the scope of the agent `A`")
	cmd.Flags().StringVar(&request.ID, "id", "", "give the note an `ID`, so that a retry stores nothing twice")
	return cmd
}

// isTyped reports whether a person is at the keyboard. Some agents give their
// commands a terminal too, but say who they are.
func (a *app) isTyped() bool {
	agents := []string{"CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI", "GEMINI_CLI", "CURSOR_AGENT"}
	return isTerminal(a.stdin) && !slices.ContainsFunc(agents, func(name string) bool { return os.Getenv(name) != "" })
}

// oneText accepts one argument of free text.
func oneText(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) > 1:
		return usagef("%s takes one TEXT but was given %d arguments: put the text in quotes", cmd.Name(), len(args))
	case len(args) == 1 && strings.TrimSpace(args[0]) == "":
		return usagef("the text is empty")
	case len(args) == 1 && !utf8.ValidString(args[0]):
		return usagef("the text is not valid UTF-8")
	}
	return arguments(1, 1)(cmd, args)
}
