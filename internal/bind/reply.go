package bind

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/memrt/memrt/sdk/abi"
)

// Refusal is a plugin's own, well-formed error: it rejects an event, a query's
// arguments or its own declaration. Any other error from reading a reply means
// that the plugin broke the ABI.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// maxRefusalBytes bounds what is kept of a plugin's error.
const maxRefusalBytes = 2048

func parseReply(reply []byte) (abi.Message, error) {
	message, err := abi.Parse(reply)
	if err != nil {
		return message, fmt.Errorf("its reply is not a run of sections: %w", err)
	}
	if text := message.Section(abi.TagError); text != nil {
		text = text[:min(len(text), maxRefusalBytes)]
		return message, Refusal(cmp.Or(strings.ToValidUTF8(string(text), "\uFFFD"), "it gave no reason"))
	}
	return message, nil
}

// SectionReply returns one section of a reply, which must have it.
func SectionReply(reply []byte, tag abi.Tag) ([]byte, error) {
	message, err := parseReply(reply)
	if err == nil && message.Section(tag) == nil {
		err = fmt.Errorf("its reply lacks the section %d", tag)
	}
	return message.Section(tag), err
}

// JSONReply returns the JSON in one section of a reply.
func JSONReply(reply []byte, tag abi.Tag) ([]byte, error) { return JSONReplyBy(json.Valid, reply, tag) }

// JSONReplyBy is JSONReply with a faster json.Valid than this package may import.
func JSONReplyBy(valid func([]byte) bool, reply []byte, tag abi.Tag) ([]byte, error) {
	message, err := parseReply(reply)
	if err != nil {
		return nil, err
	}
	content := message.Section(tag)
	if !valid(content) || !utf8.Valid(content) {
		return nil, errors.New("its reply does not hold valid JSON")
	}
	return content, nil
}

// ApplyReply returns how many of the records sent were folded. If that is not
// all of them, the error is the Refusal of the next one.
func ApplyReply(reply []byte, sent int) (int, error) {
	message, err := parseReply(reply)
	var refusal Refusal
	if err != nil && !errors.As(err, &refusal) {
		return 0, err
	}
	count := message.Section(abi.TagApplied)
	if len(count) != 4 {
		return 0, errors.New("its reply does not say how many events it folded")
	}
	applied := int(binary.LittleEndian.Uint32(count))
	if applied > sent || (applied < sent) != (err != nil) {
		return 0, fmt.Errorf("its reply claims %d of %d events, which does not agree with its error section", applied, sent)
	}
	return applied, err
}
