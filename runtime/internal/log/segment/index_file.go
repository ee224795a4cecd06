package segment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

const indexMagic = "memrtidx"

var errStaleIndex = errors.New("the index does not match its segment")

// An indexFile holds the rows of a segment's frames, up to some point that was
// durable when the file was written.
type indexFile struct {
	coveredBytes, lastFrameAt int64
	fingerprint               []byte
	sections                  map[string]section
}

// fingerprint identifies a segment's content up to the frame at a position. A
// copy of a log that went its own way has the same files with other frames.
func (l *Log) fingerprint(s *segment, lastFrameAt int64) ([]byte, error) {
	header := make([]byte, frameHeaderBytes)
	err := s.readAt(header, lastFrameAt)
	return slices.Concat(l.identity.id[:], header), err
}

// saveIndex writes the index of a durable segment. It is a cache, so a failure
// only costs time at the next Open.
func (l *Log) saveIndex(s *segment) {
	var err error
	if s.sizeBytes == segmentHeaderBytes {
		err = l.options.FS.Remove(s.indexPath())
	} else {
		err = l.writeIndex(s)
	}
	if err != nil {
		l.options.Logger.Warn("could not save a log index", "file", s.indexPath(), "error", err)
		return
	}
	s.indexedBytes = s.sizeBytes
}

func (l *Log) writeIndex(s *segment) error {
	fingerprint, err := l.fingerprint(s, s.lastFrameAt)
	if err != nil {
		return err
	}
	block := le.AppendUint32(le.AppendUint32(beginBlock(indexMagic), uint32(s.sizeBytes)), uint32(s.lastFrameAt))
	block = append(block, fingerprint...)
	sections := l.index.sectionsIn(s)
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		sec := sections[name]
		block = binary.AppendUvarint(appendTime(appendBytes(block, name), sec.recordedAt), uint64(len(sec.types)))
		for _, eventType := range sec.types {
			block = appendBytes(block, eventType)
		}
		block = appendBytes(block, sec.data)
	}
	return vfs.ReplaceCache(l.options.FS, s.indexPath(), endBlock(block))
}

// readIndex returns the index of a segment whose file has the given size.
func (l *Log) readIndex(s *segment, fileBytes int64) (indexFile, error) {
	x, err := l.decodeIndex(s)
	if err != nil {
		return indexFile{}, err
	}
	if x.coveredBytes > fileBytes {
		return indexFile{}, errStaleIndex
	}
	fingerprint, err := l.fingerprint(s, x.lastFrameAt)
	if err != nil {
		return indexFile{}, err
	}
	if !bytes.Equal(x.fingerprint, fingerprint) {
		return indexFile{}, errStaleIndex
	}
	return x, nil
}

// decodeIndex reads an index file without a look at its segment.
func (l *Log) decodeIndex(s *segment) (indexFile, error) {
	block, err := vfs.ReadFile(l.options.FS, s.indexPath())
	if err != nil {
		return indexFile{}, err
	}
	body, err := blockBody(s.indexPath(), indexMagic, block)
	if err != nil {
		// Not wrapped: a bad cache needs neither a backup nor an upgrade.
		return indexFile{}, errors.New("the index fails its checksum or has another version")
	}
	d := decoder{data: body}
	x := indexFile{coveredBytes: int64(d.uint32()), lastFrameAt: int64(d.uint32()), sections: map[string]section{}}
	x.fingerprint = d.take(idBytes + frameHeaderBytes)
	if x.lastFrameAt < segmentHeaderBytes || x.lastFrameAt+frameHeaderBytes > x.coveredBytes {
		return indexFile{}, errStaleIndex
	}
	for d.more() {
		name, sec := string(d.bytes()), section{segment: s, recordedAt: d.time()}
		for n := d.uvarint(); n > 0 && !d.failed; n-- {
			sec.types = append(sec.types, string(d.bytes()))
		}
		sec.data = d.bytes()
		if !sec.wellFormed(x.coveredBytes) {
			return indexFile{}, errStaleIndex
		}
		x.sections[name] = sec
	}
	return x, nil
}

// wellFormed checks what readers take for granted.
func (s *section) wellFormed(coveredBytes int64) bool {
	if len(s.data) == 0 || len(s.data)%rowBytes != 0 {
		return false
	}
	var lastOffset uint64
	var lastEnd int64
	for number := range s.end() {
		r := s.row(number)
		if r.offset() <= lastOffset || r.at() < lastEnd || int64(r.typeNumber()) >= int64(len(s.types)) {
			return false
		}
		lastOffset, lastEnd = r.offset(), r.end()
	}
	return lastEnd <= coveredBytes
}
