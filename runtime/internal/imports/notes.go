package imports

import (
	"cmp"
	"errors"

	"github.com/memrt/memrt/internal/markdown"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/echo"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/redact"
)

// notePrefix begins the id of an imported note. The rest is a digest of its text, so
// that the same text is always the same note. Another digest needs another prefix.
const notePrefix = "md-"

// note is a section or an exported memory, as it is to be stored. Its Memory's ID is the one that it was exported with.
type note struct {
	markdown.Memory
	id string
}

func notesOf(project string, document Document) (notes []note, _ error) {
	if fault.CheckText(document.Name, document.Text) != nil {
		return nil, errors.New("the text is not valid UTF-8")
	}
	if markdown.IsExport(document.Text) {
		return exportedNotes(project, document)
	}
	// A private span, a key or memrt's output may run across headings.
	for _, section := range markdown.Sections(cleaned(document.Text)) {
		said := capture.Observation{Text: section.Text()}
		said.Sanitise()
		if saysSomething(cmp.Or(section.Body, said.Text)) {
			notes = append(notes, note{markdown.Memory{Text: said.Text, Time: document.Modified}, notePrefix + captured.Digest(project, document.Name, said.Text)})
		}
	}
	return notes, nil
}

// exportedNotes leaves the file's name out of the ids, since each export may have another.
func exportedNotes(project string, document Document) (notes []note, _ error) {
	memories, err := markdown.ReadExport(document.Text)
	for _, m := range memories {
		m.Text, m.Time = cleaned(m.Text), cmp.Or(m.Time, document.Modified)
		if saysSomething(m.Text) {
			notes = append(notes, note{m, notePrefix + captured.Digest(project, m.Text)})
		}
	}
	return notes, err
}

func cleaned(text string) string { return echo.Strip(redact.Text(text)) }

func saysSomething(text string) bool {
	said := capture.Observation{Kind: capture.Prompt, Text: text}
	return !said.IsEmpty()
}
