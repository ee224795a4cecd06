// Package samejson compares JSON texts by meaning, with no loss of digits: whatever
// their key order, spacing, escapes and spelling of numbers. No text counts as {}.
//
// It may import package packed.
package samejson

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/memrt/memrt/internal/packed"
)

// Equal reports whether two texts are the same, or are JSON with one meaning.
func Equal(a, b []byte) bool {
	valid := func(text []byte) bool { return len(text) == 0 || json.Valid(text) }
	var n Numbering
	return bytes.Equal(a, b) || valid(a) && valid(b) && n.Of(a) == n.Of(b)
}

// Numbering gives one number to the texts that mean the same. The zero value is empty.
type Numbering struct {
	texts packed.Names // in canonical form
	room  []byte
}

// Of returns the number of a text, which must be valid.
func (n *Numbering) Of(text []byte) uint32 {
	c := canonicalizer{rest: cmp.Or(packed.View(text), "{}"), out: n.room[:0], texts: &n.texts}
	c.value()
	n.room = c.out
	return n.texts.Add(packed.View(c.out))
}
