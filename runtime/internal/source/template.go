package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/memrt/memrt/internal/bind"
)

// template is text with selectors in braces, such as "order:{value.id}".
type template []selector

// selector is a piece of a template. With no root, its text is a constant.
type selector struct {
	text, root string
	// path is a header's name, or the steps into the key or the value.
	path []string
}

var (
	templatePiece = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[^{}]+|.`)
	// unbraced is a constant that was surely meant to be a selector.
	unbraced = regexp.MustCompile(`^(key$|(key|value|header|path)[.:]|\$[.{])`)
	pointer  = strings.NewReplacer("~1", "/", "~0", "~")
)

const selectors = "{key}, {key.PATH}, {value.PATH}, {payload.PATH}, {header.NAME}, {topic}, {partition}, {offset} or {timestamp}"

func parseTemplate(text string) (t template, _ error) {
	if unbraced.MatchString(text) {
		return nil, fmt.Errorf("would be taken as it stands: to read from the record, write %s", selectors)
	}
	for _, piece := range templatePiece.FindAllString(text, -1) {
		switch {
		case piece == "{{" || piece == "}}":
			t = append(t, selector{text: piece[:1]})
		case piece == "{" || piece == "}":
			return nil, errors.New("has a brace with no partner: write {{ or }} for the brace itself")
		case piece[0] != '{':
			t = append(t, selector{text: piece})
		default:
			s, ok := parseSelector(piece)
			if !ok {
				return nil, fmt.Errorf("has %s, which is not %s", piece, selectors)
			}
			t = append(t, s)
		}
	}
	return t, nil
}

func parseSelector(piece string) (s selector, ok bool) {
	s.text, s.root = piece, piece[1:len(piece)-1]
	i := strings.IndexAny(s.root, "./")
	if i < 0 {
		return s, slices.Contains([]string{"key", "value", "topic", "partition", "offset", "timestamp"}, s.root)
	}
	separator, rest := s.root[i:i+1], s.root[i+1:]
	s.root = s.root[:i]
	if s.root == "header" {
		s.path = []string{rest}
		return s, rest != ""
	}
	for step := range strings.SplitSeq(rest, separator) {
		if separator == "/" {
			step = pointer.Replace(step)
		}
		s.path = append(s.path, step)
	}
	return s, (s.root == "key" || s.readsValue()) && !slices.Contains(s.path, "")
}

// constant returns the template's text, if it reads nothing from a record.
func (t template) constant() (text string, ok bool) {
	for _, s := range t {
		if s.root != "" {
			return "", false
		}
		text += s.text
	}
	return text, true
}

// scope is what selectors read.
type scope struct {
	*Record
	topic Topic
	// document is the value as compact JSON, or nil if it is not JSON.
	document []byte
	// payload is that of the event, once it is known.
	payload []byte
	// key is a change's key as JSON, or nil.
	key []byte
	// deletes means that the record is a change which deletes its row.
	deletes bool
}

// absent is the cause of a selector that finds nothing, or null, or empty text.
const absent = "is absent or empty"

// expand fills a template in. A failure is the selector and its cause.
func (t template) expand(in *scope) (text, failed, cause string) {
	for _, s := range t {
		piece, cause := s.read(in)
		if cause == "" && piece == "" {
			cause = absent
		}
		if cause != "" {
			return "", s.text, cause
		}
		text += piece
	}
	return text, "", ""
}

func (s selector) read(in *scope) (text, cause string) {
	switch s.root {
	case "topic":
		return in.topic.Name, ""
	case "partition":
		return strconv.Itoa(in.Partition), ""
	case "offset":
		return strconv.FormatInt(in.Offset, 10), ""
	case "timestamp":
		if in.Time.IsZero() {
			return "", absent
		}
		return in.Time.UTC().Format(time.RFC3339Nano), ""
	case "header":
		return plainText(in.Header(s.path[0]))
	case "value":
		return scalar(descend(in.document, s.path))
	case "payload":
		return scalar(descend(in.payload, s.path))
	case "key":
		return s.readKey(in)
	default:
		return s.text, ""
	}
}

// plainText refuses bytes such as a binary integer's, which would make a name that nobody can type.
func plainText(data []byte) (text, cause string) {
	if isBinary(data) {
		return "", "is binary, not text"
	}
	return string(data), ""
}

func isBinary(data []byte) bool {
	return !utf8.Valid(data) || bytes.ContainsFunc(data, unicode.IsControl)
}

// descend returns the value at a path in compact JSON, or nil.
func descend(value []byte, path []string) []byte {
	for _, step := range path {
		if len(value) == 0 || value[0] != '[' {
			value = bind.Member(value, step)
			continue
		}
		var items []json.RawMessage
		index, err := strconv.Atoi(step)
		if err != nil || json.Unmarshal(value, &items) != nil || index < 0 || index >= len(items) {
			return nil
		}
		value = items[index]
	}
	return value
}

// scalar spells a string, a number or a boolean. A number keeps every digit.
func scalar(value []byte) (text, cause string) {
	switch {
	case isUnset(value):
		return "", absent
	case value[0] == '{' || value[0] == '[':
		return "", "is an object or an array, not a string or a number"
	case value[0] == '"':
		return unquote(value), ""
	default:
		return string(value), ""
	}
}

func unquote(literal []byte) string {
	if bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : len(literal)-1])
	}
	var text string
	_ = json.Unmarshal(literal, &text) // The document is valid.
	return text
}

func isUnset(value []byte) bool { return len(value) == 0 || string(value) == "null" }

func isObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }
