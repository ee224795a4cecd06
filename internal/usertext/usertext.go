// Package usertext turns the bytes of a user's file into text. Such a file is UTF-8,
// or UTF-16 with a byte-order mark, as Windows saves it.
//
// The hook links it, so it imports only golang.org/x/text.
package usertext

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the text of r as UTF-8, with no byte-order mark. Bytes that are
// not UTF-8 pass unchanged, so that a parser can refuse them and name their line.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadFile returns the text of a whole file, as [NewReader] gives it.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(NewReader(file))
}
