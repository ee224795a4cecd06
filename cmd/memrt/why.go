package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

func newWhy(a *app) *cobra.Command {
	var request runtime.WhyRequest
	cmd := &cobra.Command{
		Use:   "why ID",
		Short: "Trace a decision to its memories, or a memory to its sources and decisions",
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Tenant, request.ID, request.Wait = a.tenant, args[0], a.wait
			found, err := call(cmd.Context(), a, owner.Memory.Why, request)
			if err != nil {
				return err
			}
			if found.Status != runtime.OK {
				a.warn("the trace may be incomplete: " + found.Reason)
			}
			return a.print(found, func(p *printer) { printProvenance(p, found) })
		},
	}
	cmd.Flags().Var(atLeast(1, &request.Limit), "limit", "list at most `N` decisions that relied on it (default 100)")
	addAsOf(cmd, &request.AsOf)
	return cmd
}

func printProvenance(p *printer, found runtime.Provenance) {
	printTrace(p, "", &found.Subject)
	if found.Kind == "decision" {
		p.linef("\n%s", bold("Relied on "+count(found.MemoryCount, "event")))
		for i := range found.Memories {
			printTrace(p, "  ", &found.Memories[i])
		}
		printRecordedRecall(p, found.Recall)
	}
	if found.Kind == "decision" && found.DecisionCount == 0 {
		return
	}
	p.linef("\n%s", bold("Used by "+count(found.DecisionCount, "decision")))
	for _, reliance := range found.Decisions {
		printState(p, "  ", "", reliance.Decision.ID, reliance.State, &reliance.Decision)
		if reliance.Ended != "" {
			p.linef("      The memory was %s %s.", found.Subject.State, timingWords(reliance.Ended))
		}
	}
	if left := found.DecisionCount - uint64(len(found.Decisions)); left > 0 {
		p.linef("  and %d older: raise --limit.", left)
	}
}

func printTrace(p *printer, indent string, trace *runtime.Trace) {
	printState(p, indent, "", trace.ID, trace.State, trace.Event)
	indent += "    "
	for _, source := range trace.DerivedFrom {
		label := "from "
		if source.Of != trace.ID {
			label = fmt.Sprintf("through %s, from ", source.Of)
		}
		printState(p, indent, label, source.ID, source.State, source.Event)
	}
	if trace.MoreSources {
		p.linef("%sand from more.", indent)
	}
	if by := trace.EndedBy; by != nil {
		label := endingVerb(by.EventType)
		if trace.Ended != "" {
			label += " " + timingWords(trace.Ended).text + ","
		}
		printEvidence(p, indent, label+" by ", by)
	} else if trace.Ended != "" {
		p.linef("%sIt was %s %s.", indent, trace.State, timingWords(trace.Ended))
	}
	if trace.Latest != nil {
		printEvidence(p, indent, "last "+endingVerb(trace.Latest.EventType)+" by ", trace.Latest)
	}
}

func printState(p *printer, indent, label, id string, state runtime.State, e *runtime.Evidence) {
	word := caution(string(state))
	if state == runtime.StateCurrent {
		word = good(string(state))
	}
	if e == nil {
		p.linef("%s%s%s  %s", indent, label, accent(id), word)
		return
	}
	p.linef("%s%s%s  %s %s", indent, label, accent(id), word, dim("· "+evidenceDetail(e)))
	printQuoted(p, indent, e)
}

func printEvidence(p *printer, indent, label string, e *runtime.Evidence) {
	p.linef("%s%s%s  %s", indent, label, accent(e.ID), dim(evidenceDetail(e)))
	printQuoted(p, indent, e)
}

// printQuoted keeps a text to one quoted line, so that it cannot pass for a step of the trace.
func printQuoted(p *printer, indent string, e *runtime.Evidence) {
	if e.Text != "" {
		p.linef("%s    %q", indent, clip(strings.Join(strings.Fields(e.Text), " "), 200))
	}
}

func evidenceDetail(e *runtime.Evidence) string {
	details := []string{whoseWord(e.Standing, e.Stamp)}
	if claimed := e.Source.Name; claimed != "" && claimed != e.Stamp.Source {
		details = append(details, fmt.Sprintf("claims to be from %q", claimed))
	}
	if e.Source.EventID != "" {
		details = append(details, fmt.Sprintf("cites %q", e.Source.EventID))
	}
	if e.Source.Version != "" {
		details = append(details, fmt.Sprintf("version %q", e.Source.Version))
	}
	return strings.Join(append(details, howLongAgo(time.Since(e.Timestamp)), fmt.Sprint("offset ", e.Offset)), " · ")
}

func endingVerb(eventType string) string {
	switch {
	case eventType == event.TypeMemoryCorrected:
		return "corrected"
	case eventType == event.TypeMemoryRetracted:
		return "retracted"
	case eventType == event.TypeNodeUpdated:
		return "updated"
	case strings.HasSuffix(eventType, ".deleted"):
		return "deleted"
	default:
		return "replaced"
	}
}

func timingWords(timing runtime.Timing) styled {
	if timing == runtime.BeforeDecision {
		return bad("before the decision")
	}
	return caution("after the decision")
}

func printRecordedRecall(p *printer, r *runtime.RecordedRecall) {
	p.linef("\n%s", bold("Recall"))
	switch {
	case r == nil:
		p.linef("  None was recorded with this decision.")
		return
	case r.Forgotten:
		p.linef("  It was erased with a memory that it had selected, so it cannot be replayed.")
		return
	}
	p.linef("  %q at offset %d selected %s.", clip(r.Request.Query, 200), r.Offset, count(len(r.Selected), "event"))
	switch replay := r.Replay; {
	case replay.Status == runtime.Unavailable:
		p.linef("  It %s: %s", bad("cannot be replayed"), replay.Reason)
		return
	case replay.Same:
		p.linef("  Replayed there, it %s.", good("selects the same"))
	default:
		p.linef("  Replayed there, it %s. Missing: %s. Added: %s.", caution("selects otherwise"), joinOr(replay.Missing, "none"), joinOr(replay.Added, "none"))
	}
	if r.Replay.Reason != "" {
		p.linef("  Note that %s.", r.Replay.Reason)
	}
}
