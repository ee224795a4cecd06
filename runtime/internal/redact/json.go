package redact

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON returns compact JSON without its secrets, and whether it had any. It
// reads strings decoded, and judges a value by its member's name too. Each
// string then passes through trim, unless that is nil. Bad UTF-8 is replaced and
// a repeated name is numbered, so that the log will take the result.
func JSON(data []byte, trim func(string) string) (cleaned []byte, redacted bool, err error) {
	w := walker{trim: trim, out: make([]byte, 0, min(len(data), 64<<10))}
	w.in = jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if _, err := w.value(plain, new(spans)); err != nil {
		return nil, false, err
	}
	if _, err := w.in.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, false, errors.New("there is more after the JSON value")
	}
	return w.out, w.redacted, nil
}

type walker struct {
	in       *jsontext.Decoder
	out      []byte
	trim     func(string) string
	redacted bool
}

// value copies one value, and returns its text if it is a string.
func (w *walker) value(level secrecy, open *spans) (string, error) {
	token, err := w.in.ReadToken()
	if err != nil {
		return "", err
	}
	switch token.Kind() {
	case '{':
		return "", w.object(level)
	case '[':
		return "", w.list(level)
	case '"':
		text := token.String()
		cleaned := open.clean(text)
		if level.hides(cleaned) {
			cleaned = Mark
		}
		w.redacted = w.redacted || cleaned != text
		if w.trim != nil {
			cleaned = w.trim(cleaned)
		}
		w.quote(cleaned)
		return cleaned, nil
	}
	if token.Kind() == '0' && level == certain && len(token.String()) >= leastPINDigits {
		w.redacted = true
		w.quote(Mark)
	} else {
		w.out = append(w.out, token.String()...)
	}
	return "", nil
}

const leastPINDigits = 4

func (w *walker) quote(text string) {
	w.out, _ = jsontext.AppendQuote(w.out, text) // It mends the bad UTF-8 that it complains of.
}

func (w *walker) list(level secrecy) error {
	w.out = append(w.out, '[')
	var open spans
	for first := true; w.in.PeekKind() != ']'; first = false {
		if !first {
			w.out = append(w.out, ',')
		}
		if _, err := w.value(level, &open); err != nil {
			return err
		}
	}
	w.out = append(w.out, ']')
	_, err := w.in.ReadToken()
	return err
}

func (w *walker) object(outer secrecy) error {
	w.out = append(w.out, '{')
	// named is what the object's own name, or a "key" or "name" member, says of the "value" after it.
	seen, named := map[string]bool{}, outer
	for w.in.PeekKind() != '}' {
		token, err := w.in.ReadToken()
		if err != nil {
			return err
		}
		if len(seen) > 0 {
			w.out = append(w.out, ',')
		}
		name := token.String()
		written := Text(name)
		w.redacted = w.redacted || written != name
		for seen[written] {
			written = fmt.Sprintf("%s %d", written, len(seen))
		}
		seen[written] = true
		w.quote(written)
		w.out = append(w.out, ':')
		level := secrecyOf(name)
		if name == "value" || name == "Value" {
			level = named
		}
		text, err := w.value(level, new(spans))
		if err != nil {
			return err
		}
		if name == "key" || name == "name" || name == "Key" || name == "Name" {
			named = secrecyOf(text)
		}
	}
	w.out = append(w.out, '}')
	_, err := w.in.ReadToken()
	return err
}
