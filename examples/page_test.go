package examples_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// page is a Markdown file of the repository.
type page struct {
	// path starts at the repository's root.
	path string
	// prose is the text outside the code blocks.
	prose  string
	blocks []block
}

// block is a fenced code block. Its marks follow the language, where no reader sees them.
type block struct {
	language string
	// needs names what a test does not have to run it.
	needs string
	// file is where the reader is to save it.
	file string
	text string
}

// step is a shell command, and the lines that it must print.
type step struct {
	command string
	output  []string
}

var (
	repository = os.DirFS("..")
	fence      = regexp.MustCompile("(?ms)^```(\\w*)([^\n]*)\n(.*?)^```$")
	codeSpan   = regexp.MustCompile("`([^`]+)`")
)

// readPages returns the README and all of docs/.
func readPages(t *testing.T) []page {
	t.Helper()
	pages := []page{readPage(t, "README.md")}
	must(t, fs.WalkDir(repository, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, readPage(t, name))
		}
		return err
	}))
	return pages
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	text, err := fs.ReadFile(repository, name)
	must(t, err)
	p := page{path: name, prose: fence.ReplaceAllString(string(text), "")}
	for _, match := range fence.FindAllStringSubmatch(string(text), -1) {
		b := block{language: match[1], text: match[3]}
		for mark := range strings.FieldsSeq(match[2]) {
			switch key, value, _ := strings.Cut(mark, "="); key {
			case "needs":
				b.needs = value
			case "file":
				b.file = value
			}
		}
		p.blocks = append(p.blocks, b)
	}
	return p
}

// spans returns the page's inline code.
func (p page) spans() (spans []string) {
	for _, match := range codeSpan.FindAllStringSubmatch(p.prose, -1) {
		spans = append(spans, strings.Join(strings.Fields(match[1]), " "))
	}
	return spans
}

// steps returns the commands of a sh or console block.
func (b block) steps() (steps []step) {
	if b.language != "sh" && b.language != "console" {
		return nil
	}
	for line := range strings.Lines(b.text) {
		line = strings.TrimSuffix(line, "\n")
		command, prompted := strings.CutPrefix(line, "$ ")
		last := len(steps) - 1
		switch {
		case last >= 0 && continues(steps[last].command):
			steps[last].command += "\n" + line
		case prompted || b.language == "sh":
			steps = append(steps, step{command: command})
		default:
			steps[last].output = append(steps[last].output, line)
		}
	}
	return steps
}

// continues says whether a command goes on in the next line.
func continues(command string) bool {
	_, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	return syntax.IsIncomplete(err) || strings.HasSuffix(command, `\`)
}
