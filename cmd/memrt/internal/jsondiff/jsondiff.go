// Package jsondiff finds the smallest parts in which two JSON values differ.
//
// It imports only the standard library.
package jsondiff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Change is one such part. Its values are plain ones, with every digit of their numbers.
type Change struct {
	Path          string
	Before, After any
}

// Absent stands for a member or an item that one side lacks.
type Absent struct{}

// Compare compares the JSON of two values, which must be able to be encoded.
func Compare(before, after any) []Change { return compare(nil, "", plain(before), plain(after)) }

func plain(typed any) (value any) {
	data, _ := json.Marshal(typed)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // It has just been encoded.
	return value
}

func compare(changes []Change, path string, before, after any) []Change {
	left, right := members(before), members(after)
	if left == nil || reflect.TypeOf(before) != reflect.TypeOf(after) {
		if reflect.DeepEqual(before, after) {
			return changes
		}
		return append(changes, Change{strings.TrimPrefix(path, "."), before, after})
	}
	for step := range left {
		if _, ok := right[step]; !ok {
			right[step] = Absent{}
		}
	}
	for _, step := range slices.SortedFunc(maps.Keys(right), compareSteps) {
		was, ok := left[step]
		if !ok {
			was = Absent{}
		}
		changes = compare(changes, path+step, was, right[step])
	}
	return changes
}

// members keys the parts of an object or an array by their step in a path.
func members(value any) map[string]any {
	parts := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			parts["."+name] = member
		}
	case []any:
		for i, item := range value {
			parts[fmt.Sprintf("[%d]", i)] = item
		}
	default:
		return nil
	}
	return parts
}

// compareSteps orders names by their text, and indexes by their value.
func compareSteps(a, b string) int {
	if a[0] == '[' && len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}
