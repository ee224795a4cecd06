package source

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// condition is one value of the setting filter.
type condition struct {
	selector
	// values are those that pass. With none, any does, so long as it is there.
	values  []string
	negated bool
}

var conditionForm = regexp.MustCompile(`(?s)^(!?)(\{[^{}]*\})(?:\s*(==?|!=)\s*(.+))?$`)

func parseCondition(text string) (c condition, _ error) {
	parts := conditionForm.FindStringSubmatch(text)
	if parts == nil || parts[1] != "" && parts[3] != "" {
		return c, errors.New("is not like {value.status}=paid|sent, {value.status}!=test, {value.email} or !{value.email}")
	}
	var ok bool
	if c.selector, ok = parseSelector(parts[2]); !ok {
		return c, fmt.Errorf("has %s, which is not %s", parts[2], selectors)
	}
	if strings.ContainsAny(parts[4], `{}"'`) {
		return c, errors.New("compares with text that has a brace or a quotation mark: write the bare text, as in {value.status}=paid")
	}
	if parts[3] != "" {
		c.values = strings.Split(parts[4], "|")
	}
	c.negated = parts[1] != "" || parts[3] == "!="
	return c, nil
}

// readsValue reports whether a selector needs the record's value.
func (s selector) readsValue() bool { return s.root == "value" || s.root == "payload" }

// passes judges a record by the conditions that read its value, or by the others.
// Those come first, so that a record of another kind is never a dead letter.
func (m *Mapping) passes(in *scope, byValue bool) (bool, *Refusal) {
	for _, c := range m.filters {
		if c.readsValue() != byValue {
			continue
		}
		text, cause := c.read(in)
		holds := text != "" || cause != "" && cause != absent
		if c.values != nil {
			if cause != "" && cause != absent {
				return false, refuse("the setting filter reads %s, which %s", c.text, cause)
			}
			holds = slices.Contains(c.values, text)
		}
		if holds == c.negated {
			return false, nil
		}
	}
	return true, nil
}
