// Package foreign turns the files of other memory systems into events, and tells
// which system a file is from. The same file always gives the same events, with
// the same ids, less those that have expired since.
//
// It may import runtime/event, internal/instant and internal/usertext.
package foreign

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime/event"
)

// MaxBytes bounds a file's text. It is converted in memory, since its events
// must be put in order and may refer to later lines.
const MaxBytes = 256 << 20

// Record is an event, and the line that it was made from.
type Record struct {
	event.Event
	Line int
	// User is whose memory it is, and Changed means that it may have had another text. Only mem0's have them.
	User    string
	Changed bool
}

// Converted is a whole file as events, in the order to append them.
type Converted struct {
	Records []Record
	// Warnings say what the user would not expect of the result.
	Warnings []string
}

// Convert reads a file of the format [AllSource], [MCPMemory] or [Mem0], which may be
// gzipped. A fault that has a place is an [*event.LineError].
func Convert(format Format, r io.Reader) (Converted, error) {
	text, err := readText(r)
	if err != nil {
		return Converted{}, err
	}
	converted, err := converters[format](text)
	if err != nil {
		return Converted{}, err
	}
	if len(converted.Records) == 0 {
		return Converted{}, errors.New("it holds nothing to import")
	}
	converted.Records, err = distinct(converted.Records)
	return converted, err
}

var converters = map[Format]func(text []byte) (Converted, error){AllSource: convertAllSource, MCPMemory: convertMCPMemory, Mem0: convertMem0}

var gzipMagic = []byte{0x1f, 0x8b}

// decoded returns a file's text as UTF-8.
func decoded(r io.Reader) (text io.Reader, gzipped bool, err error) {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(len(gzipMagic)) // The next read meets its error again.
	text, gzipped = buffered, bytes.Equal(magic, gzipMagic)
	if gzipped {
		text, err = gzip.NewReader(buffered)
	}
	return usertext.NewReader(text), gzipped, err
}

func readText(r io.Reader) (text []byte, err error) {
	r, gzipped, err := decoded(r)
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(r, MaxBytes+1))
	}
	switch {
	case err != nil && gzipped:
		return nil, fmt.Errorf("the gzip file is truncated or damaged: %w", err)
	case len(text) > MaxBytes:
		return nil, fmt.Errorf("its text is larger than the limit of %d MiB: import it in parts, the oldest first", MaxBytes>>20)
	}
	return text, err
}

// distinct normalises the events, and leaves out repeats.
func distinct(records []Record) ([]Record, error) {
	type key struct{ tenant, user, id string }
	kept, seen := records[:0], make(map[key]int, len(records))
	for _, r := range records {
		if err := r.Normalize(); err != nil {
			return nil, &event.LineError{Line: r.Line, Err: err}
		}
		if i, repeat := seen[key{r.TenantID, r.User, r.ID}]; !repeat {
			seen[key{r.TenantID, r.User, r.ID}], kept = len(kept), append(kept, r)
		} else if !r.Repeats(&kept[i].Event) {
			return nil, &event.LineError{Line: r.Line, Err: fmt.Errorf("the id %.80q is also that of another event, on line %d", r.ID, kept[i].Line)}
		}
	}
	return kept, nil
}

// digest makes an id from what identifies a thing. Stored ids depend on it, so a
// change would make a repeated import store everything again.
func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
