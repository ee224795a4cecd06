package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/capturerules"
	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/runtime/capture"
)

func newCapture(a *app) *cobra.Command {
	// Each shows the state after its change.
	changing := func(use, short string, change func(paths []string) error) *cobra.Command {
		cmd := command(use, short, func(_ context.Context, args []string) error {
			if err := change(args); errors.Is(err, capturerules.ErrPattern) {
				return usageError{err}
			} else if err != nil {
				return err
			}
			return a.showCapture()
		})
		if strings.HasSuffix(use, "...") {
			cmd.Args = arguments(1, hook.MaxExclusions)
		}
		return cmd
	}
	return withChildren(&cobra.Command{Use: "capture", Short: "Pause what hooks capture, or keep paths out of it"},
		changing("status", "Show what is captured, and what has gone wrong", func([]string) error { return nil }),
		changing("pause", "Capture and deliver nothing until resume", func([]string) error { return capturerules.Pause(a.data, true) }),
		changing("resume", "Capture again", func([]string) error { return capturerules.Pause(a.data, false) }),
		changing("exclude PATH...", "Never capture in these files, directories or repositories; quote a name such as '*.pem' to cover it everywhere",
			func(paths []string) error { return capturerules.Exclude(a.data, paths) }),
		changing("include PATH...", "Undo an exclusion", func(paths []string) error { return capturerules.Include(a.data, paths) }),
		changing("retry", "Put rejected observations back in the spool", func([]string) error { return a.hookTarget().Spool().Retry() }),
		changing("adopt", "Take over what waits for the server under a token that this one replaces",
			func([]string) error { return a.hookTarget().Spool().Adopt() }),
		changing("clear", "Delete rejected observations, and the counts of faults", func([]string) error { return a.hookTarget().Spool().Clear() }),
	)
}

func (a *app) showCapture() error {
	state, err := capturerules.Read(a.hookTarget())
	if err != nil {
		return err
	}
	if stranded := strandedTrouble(a.hookTarget()); stranded != "" {
		a.warn(stranded)
	}
	return a.print(state, func(p *printer) {
		rows := [][]any{{dim("Capture"), good("on")}, {dim("Project"), state.Project}}
		if state.Paused {
			rows[0][1] = caution("paused")
		}
		if state.ExcludedBy != "" {
			rows[1][1] = caution(state.Project + ", where this directory is excluded")
		}
		for _, pattern := range state.Excluded {
			if !filepath.IsAbs(pattern) {
				pattern += " (in any directory)"
			}
			rows = append(rows, []any{dim("Excluded"), pattern})
		}
		p.table(nil, append(rows, hookRows(state.Hooks)...))
	})
}

func hookRows(hooks *capture.HookStatus) [][]any {
	if hooks == nil {
		return nil
	}
	summary := "nothing captured yet"
	if !hooks.Last.IsZero() {
		summary = "last captured " + hooks.Last.Local().Format(time.DateTime)
	}
	if hooks.Spooled > 0 {
		summary += ", with " + count(hooks.Spooled, "observation") + " in the spool"
	}
	rows := [][]any{{dim("Hooks"), summary}}
	for _, trouble := range hookTroubles(hooks) {
		rows = append(rows, []any{"", caution(trouble)})
	}
	return rows
}

func hookTroubles(hooks *capture.HookStatus) (troubles []string) {
	if hooks == nil {
		return nil
	}
	if hooks.Reason != "" {
		troubles = append(troubles, hooks.Reason)
	}
	if hooks.Rejected > 0 {
		troubles = append(troubles, fmt.Sprintf("%s rejected and kept (see 'memrt capture --help'), most lately because %s",
			count(hooks.Rejected, "observation"), hooks.Rejections[len(hooks.Rejections)-1].Reason))
	}
	for _, fault := range hooks.Faults {
		text := hook.Explain(fault.Kind)
		if fault.Detail != "" {
			text += ": " + fault.Detail
		}
		troubles = append(troubles, fmt.Sprintf("%s (%s, last %s)", text, count(fault.Count, "time"), fault.Last.Local().Format(time.DateTime)))
	}
	return troubles
}

// strandedTrouble is empty unless observations wait for the target's server under another token.
func strandedTrouble(target hook.Target) string {
	if stranded := target.Spool().Stranded(); stranded > 0 {
		return "hooks left " + count(stranded, "observation") + " for this server under another token; if this token replaces that one, run 'memrt capture adopt'"
	}
	return ""
}
