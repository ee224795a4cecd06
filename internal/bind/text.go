package bind

import (
	"bytes"
	"slices"
)

// The events of a node, whose recall text is that of its merged properties.
const (
	nodeCreated = "prime.node.created"
	nodeUpdated = "prime.node.updated"
	nodeDeleted = "prime.node.deleted"
)

// NodeTypes returns the event types that [Node.Fold] heeds.
func NodeTypes() []string { return []string{nodeCreated, nodeUpdated, nodeDeleted} }

// NeedsHistory reports whether an event's recall text depends on the earlier
// events of its entity. If so, fold them all into a [Node].
func NeedsHistory(eventType string) bool { return eventType == nodeUpdated }

// Text is [Texts.Of] where no plugin gives any.
func Text(eventType string, payload []byte) string {
	switch eventType {
	case "agent.message.recorded":
		return labelled(StringMember(payload, "speaker"), StringMember(payload, "text"))
	case "agent.memory.observed", "agent.memory.corrected":
		key := StringMember(payload, "key")
		if key == "text" && eventType == "agent.memory.corrected" {
			key = "" // It is the new text of a note or a message.
		}
		return labelled(key, spell(Member(payload, "value")))
	case "agent.memory.retracted":
		return memberStrings(payload, "reason")
	case "agent.decision.recorded":
		return memberStrings(payload, "action")
	case "agent.run.started", "agent.run.completed", "agent.run.failed":
		return memberStrings(payload, "step", "error", "text")
	case "agent.tool.observed":
		return labelled(StringMember(payload, "tool"), memberStrings(payload, "input", "output"))
	case nodeCreated:
		return memberStrings(payload, "properties")
	case "prime.edge.created":
		if text := memberStrings(payload, "properties"); text != "" {
			return labelled(StringMember(payload, "relation"), text)
		}
		return ""
	case nodeUpdated, nodeDeleted, "prime.edge.deleted":
		return ""
	default:
		return StringMember(payload, "text")
	}
}

func labelled(label, text string) string {
	if label == "" || text == "" {
		return label + text
	}
	return label + ": " + text
}

// spell writes a fact's value, whose numbers and member names mean something too.
func spell(value []byte) string {
	if is(value, '"') {
		return string(unquote(value))
	}
	return string(plainStrings(value))
}

// plainStrings returns JSON with the escapes in its strings undone, so that a
// word after "\n" is still that word.
func plainStrings(value []byte) []byte {
	var out []byte
	for {
		start := bytes.IndexByte(value, '"')
		if start < 0 {
			return append(out, value...)
		}
		end := start + stringEnd(value[start:])
		out = append(append(append(out, value[:start+1]...), unquote(value[start:end])...), '"')
		value = value[end:]
	}
}

// memberStrings returns the strings anywhere in some members, a line each.
func memberStrings(object []byte, names ...string) string {
	var text []byte
	for _, name := range names {
		text = appendStrings(text, Member(object, name))
	}
	return string(text)
}

func appendStrings(text, value []byte) []byte {
	for {
		start := bytes.IndexByte(value, '"')
		if start < 0 {
			return text
		}
		end := start + stringEnd(value[start:])
		if isName := is(value[end:], ':'); !isName && end-start > len(`""`) {
			if len(text) > 0 {
				text = append(text, '\n')
			}
			text = append(text, unquote(value[start:end])...)
		}
		value = value[end:]
	}
}

// Node merges the events of one node. Its zero value is a node not yet created.
type Node struct {
	// places is nil while the node does not exist.
	places map[string]int
	// properties are in the order of their arrival. One that was removed has no text.
	properties []nodeProperty
	// text has the lines of the first properties, as many as joined. Those that are added extend it.
	text   []byte
	joined int
}

type nodeProperty struct{ name, text string }

// Fold applies an event: a create replaces the properties, and an update sets
// those it names, where null removes one.
func (n *Node) Fold(eventType string, payload []byte) {
	switch {
	case eventType == nodeDeleted:
		*n = Node{}
		return
	case eventType == nodeCreated:
		*n = Node{places: map[string]int{}}
	case eventType != nodeUpdated || n.places == nil:
		return
	}
	for name, value := range members(Member(payload, "properties")) {
		n.set(nodeProperty{string(name), string(appendStrings(nil, value))})
	}
	if len(n.properties) > 2*len(n.places) {
		n.properties = slices.DeleteFunc(n.properties, func(p nodeProperty) bool { return p.text == "" })
		for place, p := range n.properties {
			n.places[p.name] = place
		}
		n.text, n.joined = n.text[:0], 0
	}
}

func (n *Node) set(p nodeProperty) {
	if place, known := n.places[p.name]; known {
		n.properties[place], n.text, n.joined = p, n.text[:0], 0
	} else if p.text != "" {
		n.places[p.name], n.properties = len(n.properties), append(n.properties, p)
	}
	if p.text == "" {
		delete(n.places, p.name)
	}
}

// Text returns every string in the properties, in the order of their arrival.
func (n *Node) Text() string {
	for _, p := range n.properties[n.joined:] {
		if p.text != "" && len(n.text) > 0 {
			n.text = append(n.text, '\n')
		}
		n.text = append(n.text, p.text...)
	}
	n.joined = len(n.properties)
	return string(n.text)
}
