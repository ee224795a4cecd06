package segment

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	formatVersion = 2
	// packedVersion is the first whose records have packed fields.
	packedVersion = 2
)

// Every file begins with a block: a preamble whose layout no version may
// change, a body, and the body's checksum.
const (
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

func beginBlock(magic string) []byte { return beginBlockOf(magic, formatVersion) }

func beginBlockOf(magic string, version uint32) []byte {
	block := le.AppendUint32([]byte(magic), version)
	return le.AppendUint32(block, checksum(block))
}

// versionOf takes a block that has passed its checks.
func versionOf(block []byte) uint32 { return le.Uint32(block[magicBytes:]) }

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
