package datatest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/memrt/memrt/runtime/internal/log/segment"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/tables/tablestest"
)

// Kind says what a file is for.
type Kind string

// The kinds of file.
const (
	Log           Kind = "log"
	Mirror        Kind = "mirror of Kafka"
	LogIndex      Kind = "index of the log"
	Image         Kind = "image"
	Segment       Kind = "segment of a plugin"
	Unfinished    Kind = "image or segment being written"
	Table         Kind = "table"
	TableManifest Kind = "manifest of the tables"
	Spool         Kind = "spool"
	Backup        Kind = "backup"
	// Record is any of the small files that are stored as they are.
	Record Kind = "record"
)

type format struct {
	kind Kind
	path *regexp.Regexp
	// decode returns what a search of the bytes would miss.
	decode func(path string, content []byte) ([]byte, error)
}

func named(expression string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + expression + `)(?:\.tmp)?$`)
}

const (
	logs    = `(?:log|log\.new|damaged/\w+/log|kafka/[^/]+)/`
	plugins = `projections/[^/]+\.[0-9a-f]{16}/`
)

var formats = []format{
	{Mirror, named(`kafka/[^/]+/[^/]+\.seg`), decodeLog},
	{Log, named(logs + `[^/]+\.seg`), decodeLog},
	{LogIndex, named(logs + `(?:[^/]+\.idx|manifest|heads)`), asItIs},
	{Image, named(plugins + `\w+/\d+\.ckpt`), decodeCheckpoint},
	{Segment, named(plugins + `\w+/[\d-]+\.part`), decodeCheckpoint},
	{Unfinished, named(plugins + `\w+/\w+\.tmp`), decodeCheckpoint},
	{Table, named(`projections/tables/\d+\.sst`), decodeTable},
	{TableManifest, named(`projections/tables/MANIFEST-\d+`), tablestest.Decode},
	{Record, named(`projections/tables/\d+\.log`), decodeJournal},
	{Record, named(`projections/tables/(?:FORMAT|SCRUB|SEAL|LOCK|OPTIONS-\d+|marker\.[^/]+|temporary\.\d+\.dbtmp)`), asItIs},
	{Record, named(plugins + `(?:edition|\w+/[\d-]+\.rows)`), asItIs},
	{Spool, named(`(?:spool|outbox/[^/]+)/(?:(?:waiting|partial|rejected|faults|projects)/[^/]+|watched|starting|failed|daemon\.log)`), asItIs},
	{Record, named(`log|lock|erasing(?:\.\d+)?|warm\.json|run/daemon\.log|capture\.(?:json|lock)|kafka/origin\.json|places/\w+/[^/]+`), asItIs},
	{Backup, named(`[^/]+\.zst`), decodeStream},
}

func asItIs(string, []byte) ([]byte, error) { return nil, nil }

// decodeLog unpacks the fields that a record may pack.
func decodeLog(path string, content []byte) (plain []byte, _ error) {
	events, err := segment.SalvageFile(path, content)
	for _, e := range events {
		plain = fmt.Appendf(plain, "%s\n%s\n%s\n%s\n", e.ID, e.Type, e.EntityID, e.Payload)
	}
	return plain, err
}

// decodeJournal reads pebble's write-ahead log, which is in a manifest's format, and should stay empty.
func decodeJournal(_ string, content []byte) ([]byte, error) {
	return tablestest.Decode("MANIFEST-", content)
}

// decodeStream returns as much of a Zstandard stream as can be read.
func decodeStream(_ string, content []byte) ([]byte, error) {
	r, err := zstd.NewReader(bytes.NewReader(content), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func decodeCheckpoint(path string, content []byte) ([]byte, error) {
	const streamMagic = "\x28\xb5\x2f\xfd"
	plain, damage := projection.Decode(content)
	for rest := content; damage != nil; rest = rest[1:] {
		at := bytes.Index(rest, []byte(streamMagic))
		if at < 0 {
			break
		}
		rest = rest[at:]
		saved, _ := decodeStream(path, rest) // It ends where the damage is.
		plain = append(plain, saved...)
	}
	return plain, damage
}

// decodeTable saves the first blocks of a file that lacks its end. Pebble ends a block with
// a byte for its compression, and a checksum of both, by which the end is known.
func decodeTable(path string, content []byte) ([]byte, error) {
	plain, damage := tablestest.Decode(path, content)
	castagnoli, start, sum := crc32.MakeTable(crc32.Castagnoli), 0, uint32(0)
	for at := 0; damage != nil && at+5 <= len(content); at++ {
		sum = crc32.Update(sum, castagnoli, content[at:at+1])
		if (sum>>15|sum<<17)+0xa282ead8 == binary.LittleEndian.Uint32(content[at+1:]) {
			block, _ := snappy.Decode(nil, content[start:at]) // One that is not compressed is searched as it is.
			plain, start, sum = append(plain, block...), at+5, 0
			at += 4
		}
	}
	return plain, damage
}
