package examples_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// TestManualRuns follows each page as a reader would. Those in internals/ are
// left out, since their commands are this repository's own tests and benchmarks.
func TestManualRuns(t *testing.T) {
	t.Parallel()
	for _, p := range readPages(t) {
		runs := slices.ContainsFunc(p.blocks, func(b block) bool { return b.needs == "" && len(b.steps()) > 0 })
		if !runs || strings.HasPrefix(p.path, "docs/internals/") {
			continue
		}
		t.Run(p.path, func(t *testing.T) {
			t.Parallel()
			term := newTerminal(t)
			for _, b := range p.blocks {
				if b.file != "" {
					file := filepath.Join(term.shell.Dir, b.file)
					must(t, os.MkdirAll(filepath.Dir(file), 0o700))
					must(t, os.WriteFile(file, []byte(b.text), 0o600))
				}
				if b.needs == "" {
					for _, s := range b.steps() {
						term.run(s.command, s.output...)
					}
				}
			}
		})
	}
}

// TestCommandsExist covers what TestManualRuns cannot run, and the commands and
// flags that the prose names.
func TestCommandsExist(t *testing.T) {
	t.Parallel()
	root := commandTree(t)
	for _, p := range readPages(t) {
		var calls [][]string
		for _, b := range p.blocks {
			for _, s := range b.steps() {
				calls = append(calls, shellCalls(t, s.command)...)
			}
		}
		for _, span := range p.spans() {
			calls = append(calls, strings.Fields(span))
			if flag := flagName.FindString(span); flag != "" && !root.anyHas(flag) {
				t.Errorf("%s: no command has the flag %s", p.path, flag)
			}
		}
		for _, words := range calls {
			if len(words) == 0 || words[0] != "memrt" {
				continue
			}
			if err := root.check(words[1:]); err != nil {
				t.Errorf("%s: %s: %v", p.path, strings.Join(words, " "), err)
			}
		}
	}
}

// shellCalls returns the words of each call in a script. What follows "--" is a
// call of its own. A word that is quoted or expanded comes out empty.
func shellCalls(t *testing.T, script string) (calls [][]string) {
	t.Helper()
	for node := range syntax.Preorder(parseShell(t, script)) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, word := range call.Args {
			if word.Lit() == "--" {
				calls, words = append(calls, words), nil
			} else {
				words = append(words, word.Lit())
			}
		}
		calls = append(calls, words)
	}
	return calls
}

var (
	link        = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	pages := readPages(t)
	linked := map[string]bool{"README.md": true}
	for _, p := range pages {
		for _, match := range link.FindAllStringSubmatch(p.prose, -1) {
			target, anchor := p.path, match[2]
			if strings.HasPrefix(match[1], "https://") {
				continue
			}
			if match[1] != "" {
				target = path.Join(path.Dir(p.path), match[1])
				linked[target] = true
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(anchors(readPage(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", p.path, target, anchor)
			}
		}
	}
	for _, p := range pages {
		if !linked[p.path] {
			t.Errorf("no page links to %s", p.path)
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(p page) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

// The manual stays short enough to read from start to end. What a reader
// would only look up belongs in docs/reference.
func TestManualIsShort(t *testing.T) {
	t.Parallel()
	const maxWords = 8_700
	pages, err := fs.Glob(repository, "docs/*.md")
	must(t, err)
	words := 0
	for _, name := range append(pages, "README.md") {
		if name == "docs/figures.md" { // Its tables are for look-up.
			continue
		}
		text, err := fs.ReadFile(repository, name)
		must(t, err)
		words += len(strings.Fields(string(text)))
	}
	if words > maxWords {
		t.Errorf("the manual has %d words, and may have %d: move details to docs/reference", words, maxWords)
	}
}
