package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/contracts"
)

var contractLabels = map[contracts.Status]styled{
	contracts.Passed: good("ok"), contracts.Failed: bad("FAIL"), contracts.Warning: caution("warning"),
	contracts.Waived: dim("waived"), contracts.Skipped: dim("skipped"),
}

// printContract prints the findings first and the verdict last, where the eye lands.
func printContract(p *printer, report *contracts.Report, verbose bool) {
	found := map[contracts.Status]int{}
	for _, f := range report.Findings {
		found[f.Status]++
		if verbose || f.Status != contracts.Waived {
			p.linef("%s %s %s", contractLabels[f.Status], bold(f.Check+":"), f.Message)
		}
	}
	trapped := slices.ContainsFunc(report.Findings, func(f contracts.Finding) bool { return f.Trapped })
	if report.Log != "" && (verbose || trapped) {
		printContractLog(p, report.Log, verbose)
	}
	if verbose {
		var rows [][]any
		for _, c := range report.Checks {
			rows = append(rows, []any{contractLabels[c.Status], c.Name, cmp.Or(c.Reason, c.Promise)})
		}
		p.table(nil, rows)
	}
	if c := report.Cost; c.Folded > 0 {
		p.linef("%s", dim(fmt.Sprintf("Folded %s, at %d fuel and %s of memory each, from %s at the start.",
			count(c.Folded, "event"), c.FuelPerEvent, byteSize(c.BytesPerEvent), byteSize(c.StartBytes))))
	}
	verdict := good("keeps its contract")
	if !report.OK {
		verdict = bad("breaks its contract")
	}
	p.linef("%s %s %s with %s: %s.", bold(report.Plugin), report.Version, verdict, contractSources(report), contractTally(report, found))
}

// printContractLog prints the start of the log, where the first trap is.
func printContractLog(p *printer, log string, whole bool) {
	const mostLines = 16
	lines := slices.Collect(strings.Lines(log))
	p.linef("%s", dim("The plugin's log:"))
	if !whole && len(lines) > mostLines {
		lines = append(lines[:mostLines], "... (--verbose shows the rest)")
	}
	p.text("  ", strings.Join(lines, ""))
}

func contractSources(report *contracts.Report) string {
	var names []string
	for _, source := range report.Sources {
		names = append(names, fmt.Sprintf("%s (%s)", source.Name, count(source.Events, "event")))
	}
	return strings.Join(names, " and ")
}

func contractTally(report *contracts.Report, found map[contracts.Status]int) string {
	passed := 0
	for _, c := range report.Checks {
		if c.Status == contracts.Passed {
			passed++
		}
	}
	var parts []string
	for _, kind := range []struct {
		status contracts.Status
		noun   string
	}{{contracts.Failed, "failure"}, {contracts.Warning, "warning"}, {contracts.Waived, "waiver"}} {
		if found[kind.status] > 0 {
			parts = append(parts, count(found[kind.status], kind.noun))
		}
	}
	return strings.Join(append(parts, count(passed, "check")+" passed"), ", ")
}
