package source

import (
	"strings"
	"testing"
)

func TestBinaryIntegerKeys(t *testing.T) {
	const small = "\x00\x00\x00\x00\x00\x00\x00\x2a"
	for _, c := range []struct{ query, key, want string }{
		{"", small, "is binary, not text: " + integerKeyHint},
		{"", "\x00\x00\x00\x00\x00123", "is binary, not text: " + integerKeyHint},
		{"", "\x00\x00\x01\x8f\x58\x7e\x20\x00", "is binary, not text: " + integerKeyHint},
		{"", "\x00\x00\x00\x2a", "is binary, not text: " + integerKeyHint},
		{"", "\x00\x00\x00\x00\x07\x0eorder-7", "Avro or Protobuf: set registry=URL"},
		{"", "\x00\x00\x00\x00\x07\"a\"", "entity a"},
		{"", "order-42", "entity order-42"},
		{"&entity={value.id}", small, "entity 1"},
		{"&key_format=integer", small, "entity 42"},
		{"&key_format=integer&entity=o:{key}", "\xff\xff\xff\xfe", "entity o:-2"},
		{"&key_format=integer", "seven", "is not an integer of 4 or 8 bytes"},
	} {
		m, r := mapping(t, "type=t"+c.query), record(c.key, `{"id":1}`)
		m.DecodeKey(r)
		var got string
		if mapped, refusal := m.Map(orders, r); refusal != nil {
			got = refusal.Reason
		} else {
			got = "entity " + mapped.EntityID
		}
		if !strings.Contains(got, c.want) || mayBeInteger([]byte(c.key)) && strings.Contains(got, "Avro") {
			t.Errorf("%q with %q: got %q, want %q", c.key, c.query, got, c.want)
		}
	}
}
