// Package argument checks the arguments that several built-in queries share.
//
// It imports only the standard library.
package argument

import (
	"fmt"
	"slices"
)

// Range is the values that a whole-number argument may have.
type Range struct {
	Name              string
	Min, Max, Default int
}

// Read returns the given value, or the default if there is none.
func (r Range) Read(given *int) (int, error) {
	switch {
	case given == nil:
		return r.Default, nil
	case *given < r.Min || *given > r.Max:
		return 0, fmt.Errorf("%s is %d: give a number from %d to %d, or leave it out for %d", r.Name, *given, r.Min, r.Max, r.Default)
	}
	return *given, nil
}

// Given returns an optional value, or the zero value.
func Given[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}

// Projects is the argument by which a query keeps to some projects. The empty
// name stands for the events that have none, and nil for every event.
type Projects []string

// Has reports whether the query may tell of a project.
func (p Projects) Has(project string) bool { return p == nil || slices.Contains(p, project) }
