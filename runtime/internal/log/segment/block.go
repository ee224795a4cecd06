package segment

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/memrt/memrt/runtime/internal/log"
)

// Every file begins with a block: a preamble whose layout no version may
// change, a body, and the body's checksum.
const (
	formatVersion = 1
	magicBytes    = 8
	checksumBytes = 4
	preambleBytes = magicBytes + 4 + checksumBytes
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// A damage is stored data that fails its checks.
type damage struct {
	path   string
	at     int64
	reason string
}

func (d *damage) Error() string {
	return fmt.Sprintf("%s is damaged at byte offset %d: %s; restore the log from a backup, or run `memrt repair`", d.path, d.at, d.reason)
}

func (d *damage) Unwrap() error { return log.ErrDamaged }

func beginBlock(magic string) []byte {
	block := le.AppendUint32([]byte(magic), formatVersion)
	return le.AppendUint32(block, checksum(block))
}

func endBlock(block []byte) []byte {
	return le.AppendUint32(block, checksum(block[preambleBytes:]))
}

// blockBody checks a block. The preamble has its own checksum so that a flipped
// bit is not taken for a newer version.
func blockBody(path, magic string, block []byte) ([]byte, error) {
	if len(block) < preambleBytes {
		return nil, &damage{path, int64(len(block)), "the file ends inside its header"}
	}
	d := decoder{data: block}
	foundMagic, version, sum := string(d.take(magicBytes)), d.uint32(), d.uint32()
	if foundMagic != magic || sum != checksum(block[:preambleBytes-checksumBytes]) {
		return nil, &damage{path, 0, "the header fails its checksum"}
	}
	if version > formatVersion {
		return nil, fmt.Errorf("%s has a %w: version %d, and this memrt reads up to version %d; upgrade memrt",
			path, ErrNewerFormat, version, formatVersion)
	}
	end := len(d.data) - checksumBytes
	if end < 0 || le.Uint32(d.data[end:]) != checksum(d.data[:end]) {
		return nil, &damage{path, preambleBytes, "the block fails its checksum"}
	}
	return d.data[:end], nil
}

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

func (d *decoder) time() time.Time {
	seconds, n := binary.Varint(d.data)
	if n <= 0 {
		d.fail()
		return time.Time{}
	}
	d.data = d.data[n:]
	return time.Unix(seconds, int64(d.uvarint())).UTC()
}
