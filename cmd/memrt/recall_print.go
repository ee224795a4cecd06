package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func printRecalled(p *printer, recalled runtime.Recalled) {
	printHits(p, recalled.Hits, recalled.Explanation)
	if x := recalled.Explanation; x != nil && len(x.Fused) > 0 {
		p.linef("\n%s", bold("Ranks of "+count(x.Candidates, "candidate")))
		printRanks(p, x)
		if x.Irrelevant > 0 {
			p.linef("\nLeft out for a relevance below %.2f: %s. --min-relevance lowers that.", x.MinRelevance, count(x.Irrelevant, "candidate"))
		}
	}
}

func printHits(p *printer, hits []runtime.Hit, x *runtime.Explanation) {
	for i, hit := range hits {
		if i > 0 {
			p.linef("")
		}
		// A note's entity only repeats its id.
		entity := strings.TrimSuffix(hit.EntityID, ":"+hit.ID)
		detail := fmt.Sprintf("%s · %s · %s · offset %d · relevance %.2f",
			whoseWord(hit.Standing, hit.Stamp), howLongAgo(time.Since(hit.Timestamp)), entity, hit.Offset, hit.Relevance)
		if len(hit.Copies) > 0 {
			detail += fmt.Sprintf(" · stored %d times", len(hit.Copies)+1)
		}
		if hit.Global {
			detail += " · global"
		}
		if hit.Truncated {
			detail += " · excerpt"
		}
		if hit.Hidden != "" {
			p.linef("%2d. %s  %s %s", i+1, accent(hit.ID), caution(string(hit.Hidden)), dim("· "+detail))
		} else {
			p.linef("%2d. %s  %s", i+1, accent(hit.ID), dim(detail))
		}
		p.text("    ", hit.Text)
		if hit.OutdatedBy != "" {
			p.linef("    %s", caution(fmt.Sprintf("seems outdated by %s, of %s", hit.OutdatedBy, hit.OutdatedAt.Local().Format(time.DateOnly))))
		}
		if hit.Replaces != "" {
			p.linef("    %s", dim(fmt.Sprintf("seems to replace %s, of %s", hit.Replaces, hit.ReplacesFrom.Local().Format(time.DateOnly))))
		}
		if x == nil {
			continue
		}
		if at := slices.IndexFunc(x.Fused, func(ranked runtime.Ranked) bool { return ranked.ID == hit.ID }); at >= 0 {
			printParts(p, x.Fused[at])
		}
	}
}

// printParts lists what gave a hit its score, the largest part first.
func printParts(p *printer, ranked runtime.Ranked) {
	features := ranked.Features
	names := slices.Sorted(maps.Keys(features))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(features[b].Part, features[a].Part) })
	var rows [][]any
	var sum, shown float64
	for _, name := range names {
		// The running sum is what is rounded, so that the parts add up as they are printed.
		sum += features[name].Part
		rounded := math.Round(100*sum) / 100
		rows = append(rows, []any{fmt.Sprintf("%+10.2f", rounded-shown), features[name].Signal, features[name].Description, dim(name)})
		shown = rounded
	}
	p.table(nil, rows)
	p.linef("%10.2f  points, for a score of %.2f", shown, ranked.Score)
}

// printRanks sets each arm's rank beside the fused one.
func printRanks(p *printer, x *runtime.Explanation) {
	arms := slices.Sorted(maps.Keys(x.Arms))
	var rows [][]any
	for _, ranked := range x.Fused {
		row := []any{ranked.Rank, accent(ranked.ID), fmt.Sprintf("%.2f", ranked.Score), fmt.Sprintf("%.2f", ranked.Relevance)}
		for _, arm := range arms {
			if rank, ok := ranked.Ranks[arm]; ok {
				row = append(row, rank)
			} else {
				row = append(row, dim("-"))
			}
		}
		rows = append(rows, append(row, caution(string(ranked.Cut)), clip(strings.Join(strings.Fields(ranked.Preview), " "), 40)))
	}
	p.table(slices.Concat([]string{"RANK", "ID", "SCORE", "RELEVANCE"}, arms, []string{"CUT BY", "TEXT"}), rows)
}

// whoseWord puts a standing into words, with the source and the writer that the
// runtime vouches for. Those are quoted, so that no name can pass for a standing.
func whoseWord(standing event.Standing, stamp event.Stamp) string {
	words, known := map[event.Standing]string{
		event.StandingUser:     "user's statement",
		event.StandingTool:     "tool's result",
		event.StandingAgent:    "agent's report",
		event.StandingModel:    "model's extraction",
		event.StandingApproved: "approved record",
	}[standing]
	if !known {
		words = string(standing)
	}
	if stamp.Source != "" {
		words += fmt.Sprintf(" from %q", stamp.Source)
	}
	if stamp.Writer != "" {
		words += fmt.Sprintf(" by %q", stamp.Writer)
	}
	return words
}
