package main

import (
	"slices"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/cmd/memrt/internal/importer"
)

// printHistoryPlaces says where transcripts and chats have gone, since they cannot be moved, and what a pause kept out.
func printHistoryPlaces(p *printer, job *importer.Job, total importer.Total) {
	if len(total.Projects) > 1 && job.Format != foreign.Markdown {
		for _, project := range slices.Sorted(slices.Values(total.Projects)) {
			p.linef("  %s", project)
		}
	}
	if job.Format == foreign.ChatGPT && slices.Contains(total.Projects, "") {
		p.linef("The messages are in no project, so a prompt in any project can recall them. 'memrt list' does not show them.")
		p.linef("To keep an export apart, give --project when you first import it.")
	}
	for _, project := range total.StoredIn {
		if project == "" {
			p.linef("An earlier import stored some of this in no project, and it is not moved.")
		} else {
			p.linef("An earlier import stored some of this in the project %s, where it stays.", project)
		}
	}
	if total.Paused > 0 {
		p.linef("Skipped %s from while capture was paused.", count(total.Paused, "step"))
	}
}
