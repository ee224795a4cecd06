package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call is one simple command of a line.
type call struct {
	// words is never empty, and input has the here-documents.
	words, input []string
}

// callsIn returns every simple command of a parsed line, at any depth.
func callsIn(file *syntax.File, line string) (calls []call) {
	x := expander{line, map[string]string{}}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				x.variables[node.Name.Value] = x.expand(node.Value.Parts)
			}
		case *syntax.Stmt:
			if simple, ok := node.Cmd.(*syntax.CallExpr); ok && len(simple.Args) > 0 {
				calls = append(calls, x.call(simple, node.Redirs))
			}
		}
	}
	return calls
}

// expander gives words their values, as far as the line itself shows them.
type expander struct {
	line      string
	variables map[string]string
}

func (x expander) call(simple *syntax.CallExpr, redirections []*syntax.Redirect) (c call) {
	for _, word := range simple.Args {
		c.words = append(c.words, x.expand(word.Parts))
	}
	// A variable may hold a program and its flags.
	if first := strings.Fields(c.words[0]); len(first) > 1 && !isMemrt(c.words[0]) {
		c.words = append(first, c.words[1:]...)
	}
	for _, r := range redirections {
		if r.Hdoc != nil {
			c.input = append(c.input, x.expand(r.Hdoc.Parts))
		} else if r.Op == syntax.WordHdoc {
			c.input = append(c.input, x.expand(r.Word.Parts))
		}
	}
	return c
}

func (x expander) expand(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(x.expand(part.Parts))
		default:
			text.WriteString(x.guess(part))
		}
		// Variables that double each other must not fill the memory.
		if text.Len() > len(x.line) {
			return unknown
		}
	}
	return text.String()
}

// guess takes an expansion that names memrt for it, as in $MEMRT or $(which memrt).
func (x expander) guess(part syntax.WordPart) string {
	if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil && x.variables[p.Param.Value] != "" {
		return x.variables[p.Param.Value]
	}
	end := min(int(part.End().Offset()), len(x.line))
	if strings.Contains(strings.ToLower(x.line[min(int(part.Pos().Offset()), end):end]), program) {
		return program
	}
	return unknown
}
