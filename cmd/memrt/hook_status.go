package main

import (
	"fmt"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/runtime/capture"
)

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
		troubles = append(troubles, describeRejections(hooks))
	}
	for _, fault := range hooks.Faults {
		troubles = append(troubles, describeFault(fault))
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

func describeRejections(hooks *capture.HookStatus) string {
	return fmt.Sprintf("%s rejected and kept (see 'memrt capture --help'), most lately because %s",
		count(hooks.Rejected, "observation"), hooks.Rejections[len(hooks.Rejections)-1].Reason)
}

func describeFault(fault capture.Fault) string {
	text := hook.Explain(fault.Kind)
	if fault.Detail != "" {
		text += ": " + fault.Detail
	}
	return fmt.Sprintf("%s (%s, last %s)", text, count(fault.Count, "time"), fault.Last.Local().Format(time.DateTime))
}
