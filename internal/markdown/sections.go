// Package markdown cuts a document into sections, and writes and reads a project's
// memory as a document. It does no I/O of its own.
//
// It imports goldmark and internal/instant.
package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const (
	// partBytes is past what an embedding model reads. A longer section is cut between its blocks.
	partBytes = 2000
	// maxPartBytes is where a single block, such as a listing, is cut too.
	maxPartBytes = 16 << 10
)

// Section is the text under one heading, or a part of it.
type Section struct {
	// Headings holds its own heading, after those that it lies under.
	Headings []string
	Body     string
}

// Text is the section as it is remembered.
func (s Section) Text() string {
	return strings.TrimSpace(strings.Join(s.Headings, " > ") + "\n" + s.Body)
}

type heading struct {
	level int
	text  string
}

// Sections returns those of a document, less its front matter and the comments between its
// blocks. Stored ids depend on the result, so a change would replace every imported section.
func Sections(document string) (sections []Section) {
	source := withoutFrontMatter(unixLines(document))
	var trail []heading
	var blocks []string
	finish := func(nextLevel int) {
		var headings []string
		for _, h := range trail {
			if h.saysSomething() {
				headings = append(headings, h.text)
			}
		}
		parts := gather(blocks)
		// A heading with nothing under it is itself what is said.
		if last := len(trail) - 1; parts == nil && last >= 0 && nextLevel <= trail[last].level && trail[last].saysSomething() {
			parts = []string{""}
		}
		for _, body := range parts {
			sections = append(sections, Section{headings, body})
		}
		blocks = nil
	}
	data := []byte(source)
	nodes := outline(data)
	for i, node := range nodes {
		end := len(source)
		if i+1 < len(nodes) {
			end = lineStart(source, nodes[i+1])
		}
		block := source[lineStart(source, node):end]
		switch node := node.(type) {
		case *ast.Heading:
			finish(node.Level)
			trail = slices.DeleteFunc(trail, func(h heading) bool { return h.level >= node.Level })
			trail = append(trail, heading{node.Level, oneLine(string(node.Lines().Value(data)))})
		case *ast.ThematicBreak:
		case *ast.HTMLBlock:
			blocks = append(blocks, comment().ReplaceAllString(block, ""))
		default:
			blocks = append(blocks, block)
		}
	}
	finish(0)
	return sections
}

// outline returns a document's outermost blocks, with each list as its items.
func outline(source []byte) (nodes []ast.Node) {
	document := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source))
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindList {
			nodes = append(nodes, block)
			continue
		}
		for item := block.FirstChild(); item != nil; item = item.NextSibling() {
			nodes = append(nodes, item)
		}
	}
	return nodes
}

func lineStart(source string, node ast.Node) int {
	at := node.Pos()
	// An underlined heading is known only at its underline.
	if node.Kind() == ast.KindHeading && node.Lines().Len() > 0 {
		at = node.Lines().At(0).Start
	}
	return strings.LastIndexByte(source[:min(max(at, 0), len(source))], '\n') + 1
}

// gather joins blocks into parts.
func gather(blocks []string) (parts []string) {
	part := ""
	flush := func() {
		if strings.TrimSpace(part) != "" {
			parts = append(parts, strings.TrimRight(strings.TrimLeft(part, "\n"), " \t\n"))
		}
		part = ""
	}
	for _, block := range blocks {
		if len(part)+len(block) > partBytes {
			flush()
		}
		for len(block) > maxPartBytes {
			cut := cutBefore(block, maxPartBytes)
			part, block = block[:cut], block[cut:]
			flush()
		}
		part += block
	}
	flush()
	return parts
}

// cutBefore returns the last place within a limit that ends a line, or else a word, or else a character.
func cutBefore(text string, limit int) int {
	for _, separator := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(text[:limit], separator); at >= 0 {
			return at + 1
		}
	}
	for limit > 1 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return limit
}

// saysSomething is false for an empty heading, and for a title such as "CLAUDE.md".
func (h heading) saysSomething() bool {
	return h.text != "" && (h.level > 1 || !strings.HasSuffix(h.text, ".md") || strings.Contains(h.text, " "))
}

// unixLines also drops the spaces at the ends of lines, which editors add and remove unasked.
func unixLines(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return strings.Join(lines, "\n")
}

var (
	comment = pattern(`(?s)<!--.*?-->`)
	// frontMatter has only keys, each with its indented lines, items and comments. Other text between two rules is content.
	frontMatter = pattern(`\A---\n(\n*[\w-]+:.*\n(\n*[ \t].*\n|[-#] .*\n)*)+\n*---(\n|\z)`)
)

func withoutFrontMatter(source string) string { return source[len(frontMatter().FindString(source)):] }

// pattern is compiled when it is first used, so that no other command pays for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
