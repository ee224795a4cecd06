// Package metadata finds the events whose metadata fits some filters. It reads the log
// when a key is first asked about, so whoever never filters pays nothing.
//
// It may import the log, the binder, and the packages scope, rules, days, lastused and fault.
package metadata

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/internal/fault"
)

const (
	maxFilters = 32
	maxChoices = 10_000
)

// Filters keeps to the events whose metadata fits every entry. A key is a member of
// the metadata, or a dotted path to one. Its value is a string, number or boolean to
// equal, or a map with "in" (a list of those), "gte" or "lte" (a number, date or time).
// A list in the metadata fits if any of its items does.
type Filters map[string]any

// UnmarshalJSON keeps every digit of a number.
func (f *Filters) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode((*map[string]any)(f)) != nil {
		return fault.Invalid(`filters must be an object, such as {"topic": "billing"}`)
	}
	return nil
}

// Condition is what one key's value must be.
type Condition struct {
	key string
	// in is nil if any value will do.
	in       []scalar
	gte, lte *bound
}

// Parse refuses a malformed filter by its name. Dates are read in zone.
func Parse(f Filters, zone *time.Location) ([]Condition, error) {
	if len(f) > maxFilters {
		return nil, fault.Invalid("filters has %d keys, past the limit of %d", len(f), maxFilters)
	}
	conditions := make([]Condition, 0, len(f))
	for _, key := range slices.Sorted(maps.Keys(f)) {
		c := Condition{key: key}
		if err := c.parse(f[key], zone); err != nil {
			return nil, fault.Invalid("filters: %.80q %v", key, err)
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

func (c *Condition) parse(given any, zone *time.Location) error {
	raw, err := json.Marshal(given)
	if err != nil {
		return fmt.Errorf("cannot be written as JSON: %w", err)
	} else if c.key == "" {
		return errors.New("is no key: name a member of the metadata")
	}
	if value, ok := scalarOf(raw); ok {
		c.in = []scalar{value}
		return nil
	}
	var operators map[string]json.RawMessage
	if json.Unmarshal(raw, &operators) != nil || len(operators) == 0 {
		return fmt.Errorf(`is %.80s: give a string, a number, true or false, or an object with "in", "gte" or "lte"`, raw)
	}
	for _, name := range slices.Sorted(maps.Keys(operators)) {
		switch operand := operators[name]; name {
		case "in":
			c.in, err = choices(operand)
		case "gte":
			c.gte, err = boundOf(operand, zone, false)
		case "lte":
			c.lte, err = boundOf(operand, zone, true)
		default:
			return fmt.Errorf(`has the unknown operator %.40q: use "in", "gte" or "lte"`, name)
		}
		if err != nil {
			return fmt.Errorf("has %.80s for %q: %w", operators[name], name, err)
		}
	}
	if c.gte != nil && c.lte != nil && (c.gte.isTime != c.lte.isTime || c.gte.instant > c.lte.instant) {
		return errors.New(`has no value from "gte" to "lte": give two numbers or two dates, the lower as "gte"`)
	}
	return nil
}

func choices(list []byte) ([]scalar, error) {
	var items []json.RawMessage
	_ = json.Unmarshal(list, &items) // What is no list has none.
	values := scalarsOf(list)
	if len(items) == 0 || len(items) > maxChoices || len(values) != len(items) {
		return nil, fmt.Errorf("give a list of 1 to %d strings, numbers or booleans", maxChoices)
	}
	return values, nil
}

func (c *Condition) fits(value scalar) bool {
	return (c.in == nil || slices.Contains(c.in, value)) && c.gte.admits(value, 1) && c.lte.admits(value, -1)
}

type kind uint8

const (
	other   kind = iota // a boolean, or a string that is no time
	numeric             // a number
	zoned               // a time with a zone
	clock               // a date, or a time with no zone
)

// scalar is a value as it is compared. Equal values have equal scalars, and none holds its text.
type scalar struct {
	kind kind
	hash uint64
	// order is a number, or a time in microseconds.
	order float64
}

var seed = maphash.MakeSeed()

func scalarOf(raw []byte) (_ scalar, ok bool) {
	if len(raw) == 0 {
		return scalar{}, false
	}
	switch raw[0] {
	case '{', '[', 'n':
		return scalar{}, false
	case 't', 'f':
		return scalar{order: float64(raw[0])}, true
	case '"':
		return scalarOfText(rules.Text(raw)), true
	}
	s := scalar{kind: numeric}
	s.order, _ = strconv.ParseFloat(string(raw), 64) // One out of range is infinite.
	if max(s.order, -s.order) >= 1<<53 {
		s.hash = maphash.Bytes(seed, raw) // A long id has more digits than a float.
	}
	return s, true
}

func scalarOfText(text string) scalar {
	s := scalar{hash: maphash.String(seed, text)}
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return s
	}
	if len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == ' ' {
		text = text[:len(time.DateOnly)] + "T" + text[len(time.DateOnly)+1:]
	}
	if t, err := instant.Parse(text); err == nil {
		s.kind, s.order = zoned, float64(t.UnixMicro())
		return s
	}
	for _, layout := range [...]string{time.DateOnly, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			s.kind, s.order = clock, float64(t.UnixMicro())
			break
		}
	}
	return s
}

// scalarsOf returns a value, or the items of a list.
func scalarsOf(raw []byte) (values []scalar) {
	items := []json.RawMessage{raw}
	if raw[0] == '[' {
		items = nil
		_ = json.Unmarshal(raw, &items) // It is valid.
	}
	for _, item := range items {
		if value, ok := scalarOf(item); ok {
			values = append(values, value)
		}
	}
	return values
}

// bound is a number, or a time both as an instant and as the user's clock shows it.
type bound struct {
	isTime         bool
	instant, clock float64
}

func boundOf(raw []byte, zone *time.Location, last bool) (*bound, error) {
	if value, _ := scalarOf(raw); value.kind == numeric {
		return &bound{instant: value.order}, nil
	}
	text := rules.Text(raw)
	t, err := days.Bound(text, zone, last)
	if err != nil {
		if t, err = time.ParseInLocation("2006-01-02T15:04:05", text, zone); err != nil {
			return nil, errors.New("give a number, a date such as 2024-05-08, or an RFC 3339 time")
		}
	}
	_, seconds := t.In(zone).Zone()
	return &bound{true, float64(t.UnixMicro()), float64(t.UnixMicro() + int64(seconds)*1e6)}, nil
}

// admits reports whether a value is on one side of the bound, which may be nil.
func (b *bound) admits(value scalar, side float64) bool {
	switch {
	case b == nil:
		return true
	case value.kind == other || b.isTime == (value.kind == numeric):
		return false
	case value.kind == clock:
		return side*value.order >= side*b.clock
	default:
		return side*value.order >= side*b.instant
	}
}
