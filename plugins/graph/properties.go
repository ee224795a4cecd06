package main

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/internal/rules"
)

// properties is a node's properties as a run of length-prefixed names and
// values, in which a later value overrides an earlier one. An update appends,
// and the run is rewritten when it has doubled, so an update costs its own
// size and not the node's.
type properties struct {
	run            []byte
	rewrittenBytes int
}

func newProperties(values map[string]json.RawMessage) properties {
	size := 0
	for name, value := range values {
		size += len(name) + len(value) + 3
	}
	run := appendValues(make([]byte, 0, size), values)
	return properties{run: run, rewrittenBytes: len(run)}
}

func (p *properties) merge(values map[string]json.RawMessage) {
	const slackBytes = 256
	p.run = appendValues(p.run, values)
	if len(p.run) > 2*p.rewrittenBytes+slackBytes {
		*p = newProperties(p.values())
	}
}

func appendValues(run []byte, values map[string]json.RawMessage) []byte {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		run = append(binary.AppendUvarint(run, uint64(len(name))), name...)
		run = append(binary.AppendUvarint(run, uint64(len(values[name]))), values[name]...)
	}
	return run
}

// values returns the merged properties, without those that are null.
func (p *properties) values() map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for rest := p.run; len(rest) > 0; {
		var name, value []byte
		name, rest = cutPrefixed(rest)
		value, rest = cutPrefixed(rest)
		if string(value) == "null" {
			delete(values, string(name))
		} else {
			values[packed.View(name)] = value
		}
	}
	return values
}

// text returns a property that is a string and not blank, and otherwise "". It
// is called for every node, so it decodes nothing unless there is an escape.
func (p *properties) text(property string) string {
	var found []byte
	for rest := p.run; len(rest) > 0; {
		var name, value []byte
		name, rest = cutPrefixed(rest)
		value, rest = cutPrefixed(rest)
		if string(name) == property {
			found = value
		}
	}
	if text := rules.Text(found); strings.TrimSpace(text) != "" {
		return text
	}
	return ""
}

func cutPrefixed(run []byte) (item, rest []byte) {
	size, prefix := binary.Uvarint(run)
	return run[prefix:][:size], run[prefix:][size:]
}
