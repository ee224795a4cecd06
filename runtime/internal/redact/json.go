package redact

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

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
	// vault is what the collections that it is inside say of their members.
	vault secrecy
}

// value copies one value, and returns its text unless it is an object or a list.
func (w *walker) value(level secrecy, open *spans) (string, error) {
	token, err := w.in.ReadToken()
	if err != nil {
		return "", err
	}
	level = max(level, w.vault)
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
	if level.hidesToken(token.Kind(), token.String()) {
		w.redacted = true
		w.quote(Mark)
	} else {
		w.out = append(w.out, token.String()...)
	}
	return token.String(), nil
}

// hidesToken is hides for JSON, where a number may be a PIN.
func (s secrecy) hidesToken(kind jsontext.Kind, text string) bool {
	const leastPINDigits = 4
	return kind == '"' && s.hides(text) || kind == '0' && s == certain && len(text) >= leastPINDigits
}

func (w *walker) quote(text string) {
	w.out, _ = jsontext.AppendQuote(w.out, text) // It mends the bad UTF-8 that it complains of.
}

func (w *walker) list(level secrecy) error {
	w.out = append(w.out, '[')
	var open spans
	option := plain
	for first := true; w.in.PeekKind() != ']'; first = false {
		if !first {
			w.out = append(w.out, ',')
		}
		text, err := w.value(max(level, option), &open)
		if err != nil {
			return err
		}
		option = optionOf(text)
	}
	w.out = append(w.out, ']')
	_, err := w.in.ReadToken()
	return err
}

func (w *walker) object(outer secrecy) error {
	w.out = append(w.out, '{')
	// named is what the object's own name, or a "key" or "name" member, says of its "value".
	seen, named := map[string]bool{}, outer
	var earlier copied
	for w.in.PeekKind() != '}' {
		name, err := w.name(seen)
		if err != nil {
			return err
		}
		level, isValue, vault := secrecyOf(name), strings.EqualFold(name, "value"), w.vault
		kind := w.in.PeekKind()
		if kind == '{' || kind == '[' {
			w.vault = max(vault, vaultOf(name))
			if isValue {
				level = named
			}
		}
		start := len(w.out)
		text, err := w.value(level, new(spans))
		if err != nil {
			return err
		}
		w.vault = vault
		switch {
		case isValue:
			earlier = copied{kind, text, start, len(w.out)}
		case isLabel(name):
			named = max(named, secrecyOf(text))
		default:
			continue
		}
		if named.hidesToken(earlier.kind, earlier.text) && !isSentence(earlier.text) && string(w.out[earlier.start:earlier.end]) != quotedMark {
			w.out = slices.Replace(w.out, earlier.start, earlier.end, []byte(quotedMark)...)
			w.redacted, earlier = true, copied{}
		}
	}
	w.out = append(w.out, '}')
	_, err := w.in.ReadToken()
	return err
}

const quotedMark = `"` + Mark + `"`

// isSentence tells a fact about a secret, such as "it is rotated in May", from the secret.
func isSentence(text string) bool {
	const leastWords, mostPassphraseWords = 4, 6
	words := strings.Fields(fold(ahead(text, 0)))
	return len(words) >= leastWords && isPhrase(ahead(text, 0)) &&
		(len(words) > mostPassphraseWords && has(text, func(c byte) bool { return c == '.' || c == ',' || isUpper(c) }) ||
			slices.ContainsFunc(words, func(word string) bool {
				return vocabulary().roles[word] == links || vocabulary().roles[word] == qualifies
			}))
}

// copied is a value and its place in the output, where a later name may yet hide it.
type copied struct {
	kind       jsontext.Kind
	text       string
	start, end int
}

// name copies a member's name, and returns it as it came.
func (w *walker) name(seen map[string]bool) (string, error) {
	token, err := w.in.ReadToken()
	if err != nil {
		return "", err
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
	return name, nil
}
