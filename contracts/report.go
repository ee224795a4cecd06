package contracts

import (
	"fmt"
	"slices"

	"github.com/memrt/memrt/contracts/recording"
	"github.com/memrt/memrt/sdk/abi"
)

// The checks, by the names that reports give them.
const (
	checkProvenance = "provenance"
	checkTypes      = "types"
	checkFields     = "fields"
	checkSubject    = "subject"
	checkFolding    = "folding"
	checkExamples   = "examples"
	checkReplies    = "replies"
	checkEmptiness  = "emptiness"
	checkSeed       = "seed"
	checkRepeat     = "repeat"
	checkBatch      = "batch"
	checkRestore    = "restore"
	checkTables     = "tables"
	checkSegments   = "segments"
	checkRejection  = "rejection"
	checkAsOf       = "as_of"
	checkAllow      = "allow"
	checkGolden     = "golden"
)

var promises = []Result{
	{Name: checkProvenance, Promise: "the events come from real writers"},
	{Name: checkTypes, Promise: "every declared event type occurs"},
	{Name: checkFields, Promise: "every declared field occurs, with its declared type"},
	{Name: checkSubject, Promise: "the declared fields fit every version of the registry's schema"},
	{Name: checkFolding, Promise: "no event is rejected or trapped on"},
	{Name: checkExamples, Promise: "the example queries are answered"},
	{Name: checkReplies, Promise: "answers fit their declared schemas"},
	{Name: checkEmptiness, Promise: "every declared type shows in some answer"},
	{Name: checkSeed, Promise: "answers do not depend on map order or chance"},
	{Name: checkRepeat, Promise: "asking twice gives the same answer"},
	{Name: checkBatch, Promise: "answers do not depend on batch size"},
	{Name: checkRestore, Promise: "answers survive a checkpoint and restore"},
	{Name: checkTables, Promise: "all state is in tables, and rows fit their schemas"},
	{Name: checkSegments, Promise: "loading a segment is as good as folding its events"},
	{Name: checkRejection, Promise: "a rejected event leaves no mark"},
	{Name: checkAsOf, Promise: "answers about the past are those that were given then"},
	{Name: checkAllow, Promise: "arms keep to the allow bitmap"},
	{Name: checkGolden, Promise: "answers equal the golden file"},
}

// Status is the outcome of a check, or the weight of a finding.
type Status string

// Only Failed breaks the contract. Waived is for findings, and Skipped for checks.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Warning Status = "warning"
	Waived  Status = "waived"
	Skipped Status = "skipped"
)

// Report is the verdict on one plugin. Its JSON is what `contract test --json` prints.
type Report struct {
	Plugin  string `json:"plugin"`
	Version string `json:"version"`
	// OK means that no finding has failed.
	OK       bool      `json:"ok"`
	Sources  []Source  `json:"sources"`
	Checks   []Result  `json:"checks"`
	Findings []Finding `json:"findings"`
	Cost     Cost      `json:"cost"`
	// Log is the end of what the plugin printed.
	Log string `json:"log,omitempty"`
}

// Source is one place that the events came from.
type Source struct {
	Name       string                 `json:"name"`
	Events     int                    `json:"events"`
	Provenance []recording.Provenance `json:"provenance"`
	// Unrecorded events have no provenance, and Edited ones have lost it.
	Unrecorded int `json:"unrecorded"`
	Edited     int `json:"edited"`
}

// Result is the outcome of one check.
type Result struct {
	Name    string `json:"name"`
	Promise string `json:"promise"`
	Status  Status `json:"status"`
	// Reason says why it was skipped.
	Reason string `json:"reason,omitempty"`
}

// Finding is one thing that a check found.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	// Message says what is wrong, where, and what to do. It holds the plugin's
	// and the events' own text, unescaped.
	Message   string `json:"message"`
	EventType string `json:"event_type,omitempty"`
	// Field is a path such as "payload.properties.domain".
	Field string `json:"field,omitempty"`
	Query string `json:"query,omitempty"`
	// Suggestion is the path or event type that was probably meant.
	Suggestion string `json:"suggestion,omitempty"`
	// Trapped means that the report's Log may hold a trace.
	Trapped bool `json:"trapped,omitempty"`
}

// Cost is what the plugin spent on folding. Memory grows in steps, so
// BytesPerEvent means little for a few events.
type Cost struct {
	Folded        uint64 `json:"folded"`
	Fuel          uint64 `json:"fuel"`
	FuelPerEvent  uint64 `json:"fuel_per_event"`
	StartBytes    uint64 `json:"start_bytes"`
	EndBytes      uint64 `json:"end_bytes"`
	BytesPerEvent uint64 `json:"bytes_per_event"`
}

func newReport(m *abi.Manifest, sources []Source) *Report {
	checks := slices.DeleteFunc(slices.Clone(promises), func(c Result) bool { return !applies(c.Name, m) })
	return &Report{Plugin: m.Name, Version: m.Version, Sources: sources, Checks: checks, Findings: []Finding{}}
}

// applies is false for a check of a way to keep state that the plugin does not use.
func applies(check string, m *abi.Manifest) bool {
	switch check {
	case checkRestore:
		return len(m.Tables) == 0 && !m.Segments
	case checkTables:
		return len(m.Tables) > 0
	case checkSegments:
		return m.Segments
	case checkAsOf:
		return slices.ContainsFunc(m.Queries, func(q abi.Query) bool { return q.AsOf })
	default:
		return true
	}
}

func (r *Report) add(f Finding, status Status, format string, args ...any) {
	f.Status, f.Message = status, fmt.Sprintf(format, args...)
	r.Findings = append(r.Findings, f)
}

func (r *Report) fail(f Finding, format string, args ...any) { r.add(f, Failed, format, args...) }
func (r *Report) warn(f Finding, format string, args ...any) { r.add(f, Warning, format, args...) }

func (r *Report) skip(check, reason string) {
	if i := slices.IndexFunc(r.Checks, func(c Result) bool { return c.Name == check }); i >= 0 {
		r.Checks[i].Reason = reason
	}
}

func (r *Report) skipAfter(check, reason string) {
	for _, later := range promises[rank(check)+1:] {
		r.skip(later.Name, reason)
	}
}

func rank(check string) int {
	return slices.IndexFunc(promises, func(c Result) bool { return c.Name == check })
}

// has reports whether any of the checks, or any at all, has a finding of this status.
func (r *Report) has(status Status, checks ...string) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return f.Status == status && (len(checks) == 0 || slices.Contains(checks, f.Check))
	})
}

func (r *Report) finish() *Report {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return rank(a.Check) - rank(b.Check) })
	for i := range r.Checks {
		switch c := &r.Checks[i]; {
		case r.has(Failed, c.Name):
			c.Status, c.Reason = Failed, ""
		case r.has(Warning, c.Name):
			c.Status, c.Reason = Warning, ""
		case c.Reason != "":
			c.Status = Skipped
		default:
			c.Status = Passed
		}
	}
	r.OK = !r.has(Failed)
	return r
}
