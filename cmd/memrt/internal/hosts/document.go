package hosts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// emptyDocument is what a missing or blank JSON file stands for.
const emptyDocument = "{}\n"

// document is JSON text that is edited in place, so that order, spacing and the
// spelling of numbers survive. An edit voids every node found before it.
type document struct {
	// text has spaces where written has comments.
	text, written []byte
	// cutsComment means that an edit has taken a comment with it.
	cutsComment bool
}

// node is a value in a document.
type node struct {
	name string
	// start is that of the name, or of the value in an array.
	start, value, end int
}

// The text is copied and never decoded, so a string cut in mid-character does no harm.
var lenient = jsontext.AllowInvalidUTF8(true)

// blankComments puts spaces in the place of comments, so that every offset holds.
func blankComments(text []byte) []byte {
	stringOrComment := regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//[^\r\n]*|(?s:/\*.*?\*/)`)
	blanked := bytes.Clone(text)
	for _, span := range stringOrComment.FindAllIndex(text, -1) {
		for i := span[0]; i < span[1] && text[span[0]] == '/'; i++ {
			if text[i] != '\n' {
				blanked[i] = ' '
			}
		}
	}
	return blanked
}

// parseDocument takes comments only if the file's host does.
func parseDocument(written []byte, comments bool) (*document, error) {
	if len(bytes.TrimSpace(written)) == 0 {
		written = []byte(emptyDocument)
	}
	text, refused := written, "comments, trailing commas or repeated keys"
	if comments {
		text, refused = blankComments(written), "trailing commas or repeated keys"
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(text), lenient)
	value, err := decoder.ReadValue()
	if err != nil {
		offset := len(text)
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = min(offset, int(syntax.ByteOffset)), syntax.Err
		}
		return nil, fmt.Errorf("line %d is not plain JSON, which has no %s: %w", 1+bytes.Count(text[:offset], []byte("\n")), refused, err)
	}
	if value.Kind() != '{' {
		return nil, errors.New("the file must hold a JSON object")
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more text after the file's JSON object")
	}
	return &document{text: text, written: written}, nil
}

func (d *document) root() node {
	start := bytes.IndexByte(d.text, '{')
	return node{start: start, value: start, end: bytes.LastIndexByte(d.text, '}') + 1}
}

// children returns the members or elements of a node, and none of a scalar.
func (d *document) children(parent node) []node {
	kind := d.text[parent.value]
	if kind != '{' && kind != '[' {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(d.text[parent.value:parent.end]), lenient)
	next := func() (start, end int) {
		value, _ := decoder.ReadValue() // The whole text has been checked.
		end = parent.value + int(decoder.InputOffset())
		return end - len(value), end
	}
	var found []node
	_, _ = decoder.ReadToken()
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var child node
		child.start, child.end = next()
		child.value = child.start
		if kind == '{' {
			_ = json.Unmarshal(d.text[child.start:child.end], &child.name)
			child.value, child.end = next()
		}
		found = append(found, child)
	}
	return found
}

// find follows a path of member names and element indexes.
func (d *document) find(path ...any) (node, bool) {
	at := d.root()
	for _, step := range path {
		children := d.children(at)
		i, isIndex := step.(int)
		if !isIndex {
			i = slices.IndexFunc(children, func(child node) bool { return child.name == step })
		}
		if i < 0 || i >= len(children) {
			return node{}, false
		}
		at = children[i]
	}
	return at, true
}

// count returns how many children the value at a path has.
func (d *document) count(path ...any) int {
	if at, ok := d.find(path...); ok {
		return len(d.children(at))
	}
	return 0
}

// get returns the value at a path, or zero if it is missing or of another type.
func get[T any](d *document, path ...any) (value T) {
	if at, ok := d.find(path...); ok && json.Unmarshal(d.text[at.value:at.end], &value) != nil {
		return *new(T)
	}
	return value
}

// ensure makes an empty object or array at a path, unless one is there.
func (d *document) ensure(empty string, path ...any) error {
	at, ok := d.find(path...)
	if !ok {
		d.set(json.RawMessage(empty), path...)
	} else if d.text[at.value] != empty[0] {
		return fmt.Errorf("%q must be like %s, as its host expects", at.name, empty)
	}
	return nil
}

// set replaces the value at a path, or adds it last to its parent, which must exist.
func (d *document) set(value any, path ...any) {
	if at, ok := d.find(path...); ok {
		d.splice(at.value, at.end, d.render(value, d.indentAt(at.start)))
		return
	}
	parent, _ := d.find(path[:len(path)-1]...)
	label := ""
	if name, ok := path[len(path)-1].(string); ok {
		label = d.render(name, "") + ": "
	}
	outer, newline := d.indentAt(parent.start), lineBreak(d.text)
	indent := outer + d.indentUnit()
	entry := newline + indent + label + d.render(value, indent)
	if siblings := d.children(parent); len(siblings) > 0 {
		end := siblings[len(siblings)-1].end
		d.splice(end, end, ","+entry)
	} else {
		d.splice(parent.value+1, parent.end-1, entry+newline+outer)
	}
}

// remove takes out the value at a path, and undoes the set that added it.
func (d *document) remove(path ...any) {
	at, _ := d.find(path...)
	parent, _ := d.find(path[:len(path)-1]...)
	siblings := d.children(parent)
	switch i := slices.Index(siblings, at); {
	case len(siblings) == 1:
		d.splice(parent.value+1, parent.end-1, "")
	case i == 0:
		d.splice(at.start, siblings[1].start, "")
	default:
		d.splice(siblings[i-1].end, at.end, "")
	}
}

// prune removes the value at a path if nothing is left in it.
func (d *document) prune(path ...any) bool {
	empty := d.count(path...) == 0
	if empty {
		d.remove(path...)
	}
	return empty
}

func (d *document) splice(from, to int, text string) {
	d.cutsComment = d.cutsComment || !bytes.Equal(d.text[from:to], d.written[from:to])
	d.text = slices.Concat(d.text[:from], []byte(text), d.text[to:])
	d.written = slices.Concat(d.written[:from], []byte(text), d.written[to:])
}

func (d *document) render(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, d.indentUnit())
	_ = encoder.Encode(value) // It is made of strings and numbers.
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", lineBreak(d.text))
}

// indentAt returns the indent of the line that holds an offset.
func (d *document) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *document) indentUnit() string {
	if first, ok := d.find(0); ok && d.indentAt(first.start) != "" {
		return d.indentAt(first.start)
	}
	return "  "
}

// editJSON returns the text that it was given if the edit changes nothing.
func editJSON(text []byte, comments bool, edit func(*document) error) ([]byte, error) {
	d, err := parseDocument(text, comments)
	if err != nil {
		return nil, err
	}
	before := d.written
	if err := edit(d); err != nil || bytes.Equal(before, d.written) {
		return text, err
	}
	if d.cutsComment {
		return nil, errors.New("the change would remove a comment in hooks or mcpServers: move the comment above them")
	}
	return d.written, nil
}
