// Package echo takes memrt's own output out of captured text. A copy of a memory
// that was captured again would outlive that memory's erasure.
//
// Output comes back in pieces: cut at either end, quoted line by line, or escaped
// inside JSON. So each piece is known by its own form. A hook links this package,
// so it uses no regexp, and imports only the standard library.
package echo

import "strings"

// Mark stands in the place of what was taken out.
const Mark = "[recalled]"

// Strip returns text without memrt's output. Text that only speaks of it stays.
func Strip(text string) string {
	stripped := text
	for _, find := range []finder{wholeBlock, quotedMemory, blockHead, blockTail, indexLine, printedHit, exportedMemory, jsonAnswer} {
		stripped = replace(stripped, find)
	}
	return stripped
}

// A finder returns the first span of one form of output, or an end of 0.
type finder func(text string) (start, end int)

func replace(text string, find finder) string {
	start, end := find(text)
	if end == 0 {
		return text
	}
	var out strings.Builder
	for first := true; end > 0; first = false {
		// Neighbours share a mark.
		if first || strings.TrimSpace(text[:start]) != "" {
			out.WriteString(text[:start] + Mark)
		}
		text = text[end:]
		start, end = find(text)
	}
	return out.String() + text
}

// each yields the places of a part in a text.
func each(text, part string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(part) {
			next := strings.Index(text[at:], part)
			at += next
			if next < 0 || !yield(at) {
				return
			}
		}
	}
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func lineEnd(text string, at int) int {
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(text)
}

// nextLine returns the line after the one that ends at end.
func nextLine(text string, end int) (line string, ok bool) {
	if end == len(text) {
		return "", false
	}
	return text[end+1 : lineEnd(text, end+1)], true
}

// undecorated drops what a quotation, a diff or a listing puts before a line.
func undecorated(line string) string {
	return strings.TrimSpace(strings.TrimLeft(line, " \t>#+|/*:0123456789→│⎿"))
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// fits reports whether text begins like a pattern in which 0 is any digit.
func fits(text, pattern string) bool {
	if len(text) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		if text[i] != pattern[i] && (pattern[i] != '0' || text[i] < '0' || text[i] > '9') {
			return false
		}
	}
	return true
}
