package segment

import (
	"encoding/binary"
	"time"
)

func appendBytes[T ~string | ~[]byte](out []byte, value T) []byte {
	return append(binary.AppendUvarint(out, uint64(len(value))), value...)
}

func appendTime(out []byte, t time.Time) []byte {
	return binary.AppendUvarint(binary.AppendVarint(out, t.Unix()), uint64(t.Nanosecond()))
}

// A decoder consumes data. Past an overrun it is failed and yields zeros, so a
// caller checks once, at the end.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) more() bool { return len(d.data) > 0 }

func (d *decoder) fail() { d.data, d.failed = nil, true }

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.data)) {
		d.fail()
		return nil
	}
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) uint32() uint32 {
	if taken := d.take(4); taken != nil {
		return le.Uint32(taken)
	}
	return 0
}

func (d *decoder) uvarint() uint64 {
	value, n := binary.Uvarint(d.data)
	if n <= 0 {
		d.fail()
		return 0
	}
	d.data = d.data[n:]
	return value
}

func (d *decoder) bytes() []byte { return d.take(d.uvarint()) }

// text returns likely itself, if that is the text.
func (d *decoder) text(likely string) string {
	if text := d.bytes(); string(text) != likely {
		return string(text)
	}
	return likely
}

func (d *decoder) time() time.Time {
	seconds, n := binary.Varint(d.data)
	if n <= 0 {
		d.fail()
		return time.Time{}
	}
	d.data = d.data[n:]
	return time.Unix(seconds, int64(d.uvarint())).UTC()
}
