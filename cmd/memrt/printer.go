package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// printer writes for people. Whatever it is given to print stays text: only
// its own formats and styles reach the terminal as they are.
type printer struct {
	writer           io.Writer
	terminal, colour bool
	// indent goes before each line that is not empty.
	indent string
}

func newPrinter(writer io.Writer, terminal bool) *printer {
	terminal = terminal && os.Getenv("TERM") != "dumb"
	return &printer{writer: writer, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == ""}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// styled is text with a look, which shows only on a terminal.
type styled struct{ code, text string }

func (s styled) String() string { return s.text }

func bold(text string) styled    { return styled{"1", text} }
func dim(text string) styled     { return styled{"2", text} }
func bad(text string) styled     { return styled{"31", text} }
func good(text string) styled    { return styled{"32", text} }
func caution(text string) styled { return styled{"33", text} }
func accent(text string) styled  { return styled{"36", text} }

// operand formats a value as fmt would, then escapes and styles it.
type operand struct {
	value  any
	colour bool
}

func (o operand) Format(state fmt.State, verb rune) {
	text := escape(fmt.Sprintf(fmt.FormatString(state, verb), o.value))
	if s, ok := o.value.(styled); ok && o.colour {
		text = "\x1b[" + s.code + "m" + text + "\x1b[0m"
	}
	fmt.Fprint(state, text)
}

func (p *printer) sprintf(format string, args ...any) string {
	operands := make([]any, len(args))
	for i, arg := range args {
		operands[i] = operand{arg, p.colour}
	}
	return fmt.Sprintf(format, operands...)
}

// linef prints one line. A line break in an argument is escaped too.
func (p *printer) linef(format string, args ...any) {
	p.write(p.sprintf(format, args...))
}

// write prints lines that are safe as they are.
func (p *printer) write(lines string) {
	for line := range strings.SplitSeq(lines, "\n") {
		if line != "" {
			line = p.indent + line
		}
		fmt.Fprintln(p.writer, line)
	}
}

// text prints text of any number of lines, each after the indent.
func (p *printer) text(indent, text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		p.linef("%s", strings.TrimRight(indent+strings.ReplaceAll(line, "\t", "    "), " "))
	}
}

// labelled prints a message whose later lines are indented, so that none can
// pass for a message of its own.
func (p *printer) labelled(label styled, message string) {
	first, rest, _ := strings.Cut(message, "\n")
	p.linef("%s %s", label, first)
	p.text("  ", rest)
}

// table prints rows in columns, under a header unless that is nil.
func (p *printer) table(header []string, rows [][]any) {
	if header != nil {
		titles := make([]any, len(header))
		for i, title := range header {
			titles[i] = dim(title)
		}
		rows = append([][]any{titles}, rows...)
	}
	width := func(cell any) int { return uniseg.StringWidth(escape(fmt.Sprint(cell))) }
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(p.sprintf("%v", cell) + strings.Repeat(" ", widths[i]-width(cell)+2))
		}
		p.write(strings.TrimRight(line.String(), " "))
	}
}

// json prints a value as one line of JSON.
func (p *printer) json(value any) error { return p.encode(value, "") }

// indentedJSON prints a value as JSON for people to read.
func (p *printer) indentedJSON(value any) error { return p.encode(value, "  ") }

func (p *printer) encode(value any, indent string) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("cannot print JSON: %w", err)
	}
	_, err := p.writer.Write(escapeJSON(buffer.Bytes()))
	return err
}
