package bind

import (
	"bytes"
	"encoding/json"
	"iter"
)

// The functions in this file walk JSON that is already valid and compact, as
// admission leaves it. On other input they return nonsense, but never panic.

// stringEnd returns the length of the string literal that begins data.
func stringEnd(data []byte) int {
	for i := 1; i < len(data); i++ {
		quote := bytes.IndexByte(data[i:], '"')
		if quote < 0 {
			break
		}
		i += quote
		backslashes := 0
		for data[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
	return len(data)
}

// ValueBytes returns the length of the value that begins data.
func ValueBytes(data []byte) int {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i += stringEnd(data[i:]) - 1
			if depth == 0 {
				return i + 1
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			} else if depth < 0 {
				return i
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	return len(data)
}

// items yields the values of an array.
func items(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !is(array, '[') {
			return
		}
		for rest := array[1:]; len(rest) > 1; {
			end := ValueBytes(rest)
			if !yield(rest[:end]) {
				return
			}
			rest = rest[min(end+1, len(rest)):]
		}
	}
}

// members yields the unquoted names and the values of an object.
func members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		if !is(object, '{') {
			return
		}
		for rest := object[1:]; is(rest, '"'); {
			nameEnd := stringEnd(rest)
			name := unquote(rest[:nameEnd])
			rest = rest[min(nameEnd+1, len(rest)):]
			end := ValueBytes(rest)
			if !yield(name, rest[:end]) {
				return
			}
			rest = rest[min(end+1, len(rest)):]
		}
	}
}

// Member returns the value of one member of an object, or nil.
func Member(object []byte, name string) []byte {
	for key, value := range members(object) {
		if string(key) == name {
			return value
		}
	}
	return nil
}

// StringMember returns a member that is a string, or "".
func StringMember(object []byte, name string) string {
	if value := Member(object, name); is(value, '"') {
		return string(unquote(value))
	}
	return ""
}

func is(value []byte, first byte) bool { return len(value) > 0 && value[0] == first }

// unquote returns the text of a string literal, which may alias it.
func unquote(literal []byte) []byte {
	if len(literal) < 2 {
		return nil
	}
	if bytes.IndexByte(literal, '\\') < 0 {
		return literal[1 : len(literal)-1]
	}
	var text string
	_ = json.Unmarshal(literal, &text) // The literal is valid.
	return []byte(text)
}

// TypeOf names the JSON type of a value as a schema does. It does not tell
// integers from other numbers.
func TypeOf(value []byte) string {
	switch {
	case is(value, '"'):
		return "string"
	case is(value, '{'):
		return "object"
	case is(value, '['):
		return "array"
	case is(value, 't') || is(value, 'f'):
		return "boolean"
	case is(value, 'n'):
		return "null"
	default:
		return "number"
	}
}
