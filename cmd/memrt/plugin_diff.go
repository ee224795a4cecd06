package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/jsondiff"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// maxChanges bounds the changes that are shown for one question.
const maxChanges = 20

func newPluginDiff(a *app) *cobra.Command {
	var request runtime.DiffRequest
	var check bool
	cmd := &cobra.Command{
		Use:   "diff [OLD_FILE] NEW_FILE",
		Short: "Run two versions on the log and show the answers that differ",
		Long: `Run two versions of a plugin on the tenant's log, ask both their example queries,
and show the answers that differ. The old version is by default the installed one.`,
		Example: `  memrt plugin diff tickets.wasm --ask 'open {"team": "billing"}'`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Tenant = a.tenant
			if request.New, err = a.readModule(cmd.Context(), args[len(args)-1]); err == nil && len(args) == 2 {
				request.Old, err = a.readModule(cmd.Context(), args[0])
			}
			if err != nil {
				return err
			}
			diff, err := call(cmd.Context(), a, owner.Memory.Diff, request)
			if err != nil {
				return err
			}
			if diff.Asked == 0 {
				return errors.New("nothing was compared, since neither version has an example query: add --ask")
			}
			return errors.Join(a.print(diff, func(p *printer) { printDiff(p, diff) }), failIf(check && len(diff.Differences) > 0))
		},
	}
	cmd.Flags().Var(question(&request.Questions), "ask", "also ask `'QUERY [JSON]'`; repeatable")
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if any answer differs")
	return cmd
}

func question(questions *[]runtime.Question) parsed {
	return func(text string) error {
		name, arguments, found := strings.Cut(strings.TrimSpace(text), " ")
		asked := runtime.Question{Query: name}
		if found {
			asked.Arguments = []byte(arguments)
			if err := checkArguments(asked.Arguments); err != nil {
				return err
			}
		}
		*questions = append(*questions, asked)
		return nil
	}
}

func printDiff(p *printer, diff runtime.Diff) {
	for _, d := range diff.Differences {
		p.linef("%s %s", bold(d.Query), string(d.Arguments))
		changes := jsondiff.Compare(d.Old, d.New)
		for _, c := range changes[:min(len(changes), maxChanges)] {
			p.linef("  %s: %s → %s", c.Path, bad(brief(c.Before)), good(brief(c.After)))
		}
		if len(changes) > maxChanges {
			p.linef("  %s", dim(fmt.Sprintf("and %d more, which --json shows", len(changes)-maxChanges)))
		}
		p.linef("")
	}
	p.linef("%s %s → %s, up to offset %d: %d of %s changed.",
		bold(diff.Plugin), diff.OldVersion, diff.NewVersion, diff.Offset, len(diff.Differences), count(diff.Asked, "answer"))
}

func brief(value any) string {
	if _, ok := value.(jsondiff.Absent); ok {
		return "absent"
	}
	var text strings.Builder
	_ = newPrinter(&text, false).json(value) // It was decoded from JSON.
	return clip(strings.TrimSpace(text.String()), 100)
}
