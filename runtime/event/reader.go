package event

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/usertext"
)

// Reader streams events from JSON text: one to a line, pretty-printed, run
// together, or in arrays. The text is UTF-8, or UTF-16 with a byte-order mark.
// It holds one event in memory at a time.
type Reader struct {
	window  *window
	decoder *jsontext.Decoder
	line    int
	text    []byte
	err     error
}

// LineError says where in its input a [Reader] met a bad event.
type LineError struct {
	// Line is the one on which the event begins, from 1.
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the cause, which is an [*Error] unless the input could not be read.
func (e *LineError) Unwrap() error { return e.Err }

// NewReader returns a Reader of the events in r.
func NewReader(r io.Reader) *Reader {
	w := &window{source: usertext.NewReader(r), line: 1}
	// The decoder only finds where events end. Parse judges what is in them.
	return &Reader{window: w, decoder: jsontext.NewDecoder(w, jsontext.AllowDuplicateNames(true))}
}

// Read returns the next event as soon as its last byte has arrived. The error
// is [io.EOF] at the end and a [*LineError] otherwise, and later calls repeat it.
func (r *Reader) Read() (Event, error) {
	if r.err != nil {
		return Event{}, r.err
	}
	e, err := r.next()
	if err != nil && err != io.EOF { //nolint:errorlint // Only a bare EOF is a clean end.
		err = &LineError{Line: r.line, Err: err}
	}
	r.err = err
	return e, err
}

// Line returns the line on which the event last read begins, from 1.
func (r *Reader) Line() int { return r.line }

// Text returns the JSON of the event last read. It is valid until the next Read.
func (r *Reader) Text() []byte { return r.text }

func (r *Reader) next() (Event, error) {
	if err := r.enterEvent(); err != nil {
		return Event{}, err
	}
	outside := r.decoder.StackDepth() - 1
	for r.decoder.StackDepth() > outside {
		if _, err := r.decoder.ReadToken(); err != nil {
			return Event{}, r.explain(err, outside)
		}
		if r.decoder.StackDepth()-outside-1 > MaxDepth {
			field, _, _ := strings.Cut(fieldAt(r.decoder.StackPointer(), outside), ".")
			return Event{}, tooDeep(field)
		}
	}
	r.text = r.window.take(r.decoder.InputOffset())
	return Parse(r.text)
}

// enterEvent reads up to and including the brace that opens the next event.
func (r *Reader) enterEvent() error {
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			r.line = r.window.lineAt(faultOffset(err))
			return r.explain(err, r.decoder.StackDepth())
		}
		r.window.take(r.decoder.InputOffset() - 1)
		r.line = r.window.line
		switch kind := token.Kind(); {
		case kind == '{':
			return nil
		case kind == ']', kind == '[' && r.decoder.StackDepth() == 1:
		default:
			return invalid("", `expected an event, which is a JSON object such as {"event_type": ...}, but found %.40s`, token)
		}
	}
}

// explain words a fault of the decoder, which was outside arrays deep at the
// event's start.
func (r *Reader) explain(err error, outside int) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, errWindowFull):
		return &Error{Kind: ErrTooLarge, Reason: fmt.Sprintf("the event is larger than the limit of %d MiB", MaxBytes>>20)}
	case !errors.As(err, &syntax):
		return cmp.Or(errors.Unwrap(err), err) // The input's own error, or its end.
	}
	fault := &Error{Kind: ErrInvalid, Field: fieldAt(syntax.JSONPointer, outside)}
	where := ""
	if line := r.window.lineAt(syntax.ByteOffset); line != r.line {
		where = fmt.Sprintf(" at line %d", line)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		fault.Field, fault.Reason = "", "the input ends in the middle of an event or array"
		return fault
	case r.window.badEncodingAt(syntax.ByteOffset):
		fault.Reason = "is not valid UTF-8" + where + ": save the file as UTF-8"
	default:
		fault.Reason = fmt.Sprintf("is not valid JSON%s: %v", where, syntax.Err)
	}
	if fault.Field == "" {
		fault.Reason = "the input " + fault.Reason
	}
	return fault
}

// faultOffset returns where in the text a fault is, or zero if it has no place.
func faultOffset(err error) int64 {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntax.ByteOffset
	}
	return 0
}

// fieldAt turns a pointer from the root of the input into a path in the event.
func fieldAt(pointer jsontext.Pointer, outside int) string {
	names := slices.Collect(pointer.Tokens())
	return fmt.Sprintf("%.200s", strings.Join(names[min(outside, len(names)):], "."))
}
