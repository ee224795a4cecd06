package foreign

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/event"
)

// EachObject visits the JSON objects of a text that begins on the given line:
// one to a line, pretty-printed, or in arrays. An object is a part of the text.
func EachObject(text []byte, line int, visit func(object []byte, line int) error) error {
	decoder, counted := jsontext.NewDecoder(bytes.NewBuffer(text), halfPairs), 0
	lineAt := func(offset int) int {
		offset = min(max(offset, counted), len(text))
		line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
		return line
	}
	for {
		var object []byte
		var err error
		if kind := decoder.PeekKind(); kind == ']' || kind == '[' && decoder.StackDepth() == 0 {
			_, err = decoder.ReadToken()
		} else {
			object, err = decoder.ReadValue()
		}
		end := int(decoder.InputOffset())
		start := end - len(object)
		switch syntax, bad := errors.AsType[*jsontext.SyntacticError](err); {
		case bad:
			return &event.LineError{Line: lineAt(int(syntax.ByteOffset)), Err: explainSyntax(syntax, text)}
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case object == nil:
		case !utf8.Valid(object):
			return &event.LineError{Line: lineAt(start + validBytes(object)), Err: errEncoding}
		case object[0] != '{':
			return &event.LineError{Line: lineAt(start), Err: fmt.Errorf("expected a JSON object, but found %.40q", object)}
		default:
			if err := visit(text[start:end], lineAt(start)); err != nil {
				return atLine(err, line)
			}
		}
	}
}

// halfPairs takes half of a surrogate pair, which JavaScript writes when it cuts a string, for U+FFFD.
var halfPairs = jsontext.AllowInvalidUTF8(true)

// validBytes returns how much of a text is UTF-8.
func validBytes(text []byte) (at int) {
	for at < len(text) {
		char, size := utf8.DecodeRune(text[at:])
		if char == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	return at
}

// atLine gives an error a line, unless it has one.
func atLine(err error, line int) error {
	if _, placed := errors.AsType[*event.LineError](err); placed {
		return err
	}
	return &event.LineError{Line: line, Err: err}
}

var errEncoding = errors.New("the text is not valid UTF-8: save the file as UTF-8")

func explainSyntax(fault *jsontext.SyntacticError, text []byte) error {
	switch char, size := utf8.DecodeRune(text[min(int(fault.ByteOffset), len(text)):]); {
	case errors.Is(fault, io.ErrUnexpectedEOF):
		return errors.New("the file is truncated: it ends in the middle of an object or array")
	case char == utf8.RuneError && size == 1:
		return errEncoding
	}
	return fmt.Errorf("the text is not valid JSON: %w", fault.Err)
}

// unmarshal is json.Unmarshal, with an error that speaks of the file.
func unmarshal(object []byte, into any) error {
	err := json.Unmarshal(object, into, halfPairs)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		field := strings.ReplaceAll(strings.TrimPrefix(string(wrong.JSONPointer), "/"), "/", ".")
		found := map[jsontext.Kind]string{'"': "this string", '0': "this number", '[': "a list", '{': "an object", 't': "true", 'f': "false"}
		return fmt.Errorf("%.80s cannot be %s", field, found[wrong.JSONKind])
	}
	return err
}

// withMember adds a member to an object, which may be absent, and keeps the rest as it is.
func withMember(object jsontext.Value, name string, value any) ([]byte, error) {
	added, err := json.Marshal(map[string]any{name: value})
	if err != nil || len(object) == 0 {
		return added, err
	}
	members := bytes.TrimSpace(object[1 : len(object)-1])
	if len(members) == 0 {
		return added, nil
	}
	return fmt.Appendf(nil, "{%s,%s", members, added[1:]), nil
}

// withoutMembers returns an object less some members, and keeps the others' values as they are.
func withoutMembers(object []byte, names []string) ([]byte, error) {
	var members map[string]jsontext.Value
	if err := unmarshal(object, &members); err != nil {
		return nil, err
	}
	for _, name := range names {
		delete(members, name)
	}
	return json.Marshal(members, json.Deterministic(true), jsontext.PreserveRawStrings(true))
}
