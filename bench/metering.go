package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/memrt/memrt/bench/internal/measure"
)

// meteringLine has the workload, and then its metrics in the order of their names.
var meteringLine = regexp.MustCompile(`BenchmarkMetering/(\w+).*\s([\d.]+) metered/unchecked\s+([\d.]+) metered/unmetered`)

// benchMetering runs the sandbox's own benchmark, because the public API has
// no way to turn metering off.
func benchMetering(r *run) {
	printed := output(exec.CommandContext(r.ctx,
		"go", "test", "-run=^$", "-bench=^BenchmarkMetering$", "-benchtime=31x", "./runtime/internal/sandbox"))
	row := measure.Row{
		Work: "Metered guest, worst workload", Peer: "The guest as built", PeerFigure: 1, Target: measure.AtMost(1.35),
		Unit: func(relative float64) string { return fmt.Sprintf("%.2f", relative) },
	}
	var workloads []string
	for _, match := range meteringLine.FindAllStringSubmatch(string(printed), -1) {
		row.Figure = max(row.Figure, must(strconv.ParseFloat(match[3], 64)))
		workloads = append(workloads, fmt.Sprintf("%s %s (%s)", match[1], match[3], match[2]))
	}
	require(workloads != nil, "BenchmarkMetering reported no ratio:\n%s", printed)
	row.Check = strings.Join(workloads, ", ") + "; in brackets, the cost of the fuel checks alone"
	r.report(row)
}
