package source

import (
	"bytes"
	"encoding/binary"
	"strconv"
)

// integerKeys is the key_format of Kafka's own serialisers of integers. Nothing in such a key
// tells it from one in a registry's framing, which also begins with a zero.
const integerKeys = "integer"

const integerKeyHint = "if it is a binary integer, set key_format=" + integerKeys

func mayBeInteger(key []byte) bool { return len(key) == 4 || len(key) == 8 }

// DecodeKey makes JSON of a record's key, if the mapping says that keys are binary integers.
func (m *Mapping) DecodeKey(r *Record) {
	switch {
	case !m.integerKeys || len(r.Key) == 0:
	case len(r.Key) == 4:
		r.Key, r.KeyDecoded = strconv.AppendInt(nil, int64(int32(binary.BigEndian.Uint32(r.Key))), 10), true
	case len(r.Key) == 8:
		r.Key, r.KeyDecoded = strconv.AppendInt(nil, int64(binary.BigEndian.Uint64(r.Key)), 10), true
	default:
		r.KeyRefusal = refuse("is not an integer of 4 or 8 bytes")
	}
}

func (s selector) readKey(in *scope) (text, cause string) {
	key := in.key
	if key == nil && in.KeyDecoded {
		key = in.Key
	}
	switch {
	case in.KeyRefusal == nil && key != nil && len(s.path) == 0:
		return spellKey(key)
	case in.KeyRefusal == nil && key != nil:
		return scalar(descend(key, s.path))
	}
	text, cause = s.readRawKey(in.Record)
	if cause != "" && cause != absent && mayBeInteger(in.Key) && isBinary(in.Key) {
		cause += ": " + integerKeyHint
	}
	return text, cause
}

func (s selector) readRawKey(r *Record) (text, cause string) {
	const because = "cannot be read, because the key "
	switch {
	case r.KeyRefusal != nil:
		return "", because + r.KeyRefusal.Reason
	case len(r.Key) == 0 || len(s.path) == 0 && !framed(r.Key):
		return plainText(r.Key)
	}
	document, refusal := parseJSON(r.Key)
	switch {
	// The last three bytes of an integer may happen to be JSON, such as 123. No schema has the id 0.
	case mayBeInteger(r.Key) && isBinary(r.Key) && (refusal != nil || bytes.HasPrefix(r.Key, make([]byte, frameBytes))):
		return "", "is binary, not text"
	case refusal == nil:
		return scalar(descend(document, s.path))
	default:
		return "", because + refusal.Reason
	}
}
