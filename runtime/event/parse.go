package event

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/instant"
)

// Parse reads one event's JSON. Unlike encoding/json it refuses what it would
// have to guess at: a repeated member, invalid UTF-8, a time with no zone. A
// refusal is an [*Error] that names the field. A field that the envelope has no
// place for is kept in the metadata, under [ExtraFields], unless it looks like a
// known one misspelt.
func Parse(data []byte) (Event, error) {
	var e Event
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	if token, err := decoder.ReadToken(); err != nil {
		return e, syntaxError("", err)
	} else if token.Kind() != '{' {
		return e, invalid("", "an event must be a JSON object")
	}
	var unknown string
	extra := map[string]json.RawMessage{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return e, syntaxError("", err)
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return e, syntaxError("", err)
		}
		known, err := e.set(name, value)
		switch {
		case err != nil:
			return e, invalid(name, "%v", err)
		case known:
			continue
		case misspelt(name) != "":
			return e, invalid(name, "is not a field of an event, and would have no effect: did you mean %q?", misspelt(name))
		case value.Kind() == '{':
			unknown = name
		}
		extra[name] = json.RawMessage(slices.Clone(value))
	}
	_, _ = decoder.ReadToken() // The closing brace, which PeekKind has seen.
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return e, invalid("", "there is more after the event's closing brace")
	}
	if e.Payload == nil && unknown != "" {
		return e, invalid("payload", "is missing, and %.80q is not a field of an event: rename it, or it would be no part of the payload", unknown)
	}
	if e.Offset != 0 && !e.RecordedAt.IsZero() {
		delete(extra, "version") // A page of events adds it, and it is no part of the event.
	}
	err := e.keep(extra)
	return e, err
}

// misspelt returns the optional field that a name was probably meant to be, or
// "". Leaving out a required one is refused anyway.
func misspelt(name string) string {
	sorted := func(s string) string {
		letters := []byte(strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(s)))
		slices.Sort(letters)
		return string(letters)
	}
	for spelling, field := range spellings {
		if len(name) <= len(spelling)+1 && sorted(name) == sorted(spelling) {
			return field
		}
	}
	return ""
}

// spellings holds names that stand for a field, in any case and order of letters.
var spellings = map[string]string{
	"tenant_id": "tenant_id", "tenant": "tenant_id", "timestamp": "timestamp", "expected_offset": "expected_offset",
	"metadata": "metadata", "meta": "metadata", "payload": "payload", "expected_version": "expected_version",
}

// set fills one field from its JSON, where null leaves it empty.
func (e *Event) set(name string, value jsontext.Value) (known bool, err error) {
	if value.Kind() == 'n' {
		return true, nil
	}
	switch name {
	case "id":
		e.ID, err = parseString(value)
	case "event_type":
		e.Type, err = parseString(value)
	case "entity_id":
		e.EntityID, err = parseString(value)
	case "tenant_id":
		e.TenantID, err = parseString(value)
	case "timestamp":
		e.Timestamp, err = parseTime(value)
	case "valid_from":
		e.ValidFrom, known = parseValidity(value)
		return known, nil
	case "valid_to":
		e.ValidTo, known = parseValidity(value)
		return known, nil
	case "recorded_at":
		e.RecordedAt, err = parseTime(value)
	case "payload":
		e.Payload = json.RawMessage(slices.Clone(value))
	case "metadata":
		e.Metadata = json.RawMessage(slices.Clone(value))
	case "stamp":
		if json.Unmarshal(value, &e.Stamp) != nil {
			err = errors.New("is the runtime's to set, and is not in its form: remove it")
		}
	case "offset":
		e.Offset, err = parseOffset(value)
	case "expected_offset":
		e.ExpectedOffset = new(uint64)
		*e.ExpectedOffset, err = parseOffset(value)
	case "expected_version":
		e.ExpectedVersion = new(uint64)
		*e.ExpectedVersion, err = parseOffset(value)
	default:
		return isFileMark(name, value), nil
	}
	return true, err
}

func parseString(value jsontext.Value) (string, error) {
	if value.Kind() != '"' {
		return "", errors.New("must be a string")
	}
	text, err := jsontext.AppendUnquote(nil, value)
	return string(text), err
}

func parseOffset(value jsontext.Value) (uint64, error) {
	offset, err := strconv.ParseUint(string(value), 10, 64)
	if err != nil {
		return 0, errors.New("must be a whole number, 0 or more")
	}
	return offset, nil
}

func parseTime(value jsontext.Value) (time.Time, error) {
	text, _ := parseString(value)
	t, err := instant.Parse(text)
	if err != nil {
		return t, fmt.Errorf("is %.80s, not an RFC 3339 time with a zone, such as \"2024-05-08T13:56:00Z\"", value)
	}
	return t, nil
}

// parseValidity takes only a time. Any other way to say it is kept as an extra field.
func parseValidity(value jsontext.Value) (_ time.Time, ok bool) {
	t, err := parseTime(value)
	if err != nil || t.Equal(instant.Earliest) || !storable(t) {
		return time.Time{}, false
	}
	return t, true
}

func invalid(field, format string, args ...any) *Error {
	return &Error{Kind: ErrInvalid, Field: field, Reason: fmt.Sprintf(format, args...)}
}

// syntaxError names the place, within the field root, where JSON is malformed.
func syntaxError(root string, err error) *Error {
	const maxSteps = 8
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) {
		return invalid(root, "%s: %v", subject(root, "is not valid JSON"), err)
	}
	path := root
	steps := slices.Collect(syntax.JSONPointer.Tokens())
	for _, step := range steps[:min(len(steps), maxSteps)] {
		path = strings.TrimPrefix(fmt.Sprintf("%s.%.80s", path, step), ".")
	}
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return invalid(path, "is given twice")
	case len(steps) > MaxDepth:
		return tooDeep(cmp.Or(root, steps[0]))
	default:
		return invalid(path, "%s: %v", subject(path, "is not valid JSON"), syntax.Err)
	}
}

func subject(field, predicate string) string {
	if field == "" {
		return "the event " + predicate
	}
	return predicate
}
