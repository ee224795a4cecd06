package abi

import (
	"encoding/binary"
	"errors"
)

// Tag says what a section holds. A request or a reply is a run of sections,
// and its reader skips the tags that it does not know.
type Tag uint32

// The sections of ABI version 1.
const (
	// TagManifest answers describe with the [Manifest] as JSON.
	TagManifest Tag = 1
	// TagEvents carries the records of an apply, each behind its length.
	TagEvents Tag = 2
	// TagApplied answers apply with the number of records folded, as a u32.
	TagApplied Tag = 3
	// TagError says in UTF-8 why a call, or the first record not folded, failed.
	TagError Tag = 4
	// TagQuery names the query to run.
	TagQuery Tag = 5
	// TagArguments carries a query's arguments as one value.
	TagArguments Tag = 6
	// TagAllow carries the offsets that a query may return, as a portable
	// 64-bit Roaring bitmap.
	TagAllow Tag = 7
	// TagResult answers a query with JSON.
	TagResult Tag = 8
	// TagSeal asks an apply, in place of events, for a segment. It is empty.
	TagSeal Tag = 9
	// TagSegment answers TagSeal with all that the plugin has folded. In an
	// apply, in place of events, it hands a segment back to be loaded.
	TagSegment Tag = 10
	// TagAsOf carries the last offset that a query's answer may depend on, as a u64.
	TagAsOf Tag = 11

	tagCount = 12
)

// ErrMalformed means that bytes do not follow the wire format.
var ErrMalformed = errors.New("malformed message")

// Message holds the known sections of a request or a reply.
type Message struct {
	sections [tagCount][]byte
}

// Section returns a section's content, or nil if the message has none.
func (m *Message) Section(tag Tag) []byte { return m.sections[tag] }

// Parse splits data into sections, which alias it.
func Parse(data []byte) (Message, error) {
	var m Message
	r := NewReader(data)
	for r.More() {
		tag, content := r.Uint32(), r.Bytes()
		if tag < tagCount {
			m.sections[tag] = content
		}
	}
	return m, r.Err()
}

// AppendSection appends one section to a message.
func AppendSection(message []byte, tag Tag, content []byte) []byte {
	return AppendBytes(binary.LittleEndian.AppendUint32(message, uint32(tag)), content)
}
