package segment

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// A record is one event. It has a checksum of its own, so that it can be read
// without its frame.
const recordHeaderBytes = checksumBytes + 4

// The optional fields that may end a record. A reader skips a tag that it does
// not know.
const (
	tagTimestamp = 1 // absent if equal to recorded_at
	tagMetadata  = 2
	tagStamp     = 3
	tagPosition  = 4
	tagValidity  = 5
)

// packs reports whether the segment's records have packed fields.
func (s *segment) packs() bool { return s.version >= packedVersion }

// recordChecksum is salted wherever records are packed. A writer can then put
// any bytes in the file, and a salvage must not take those for a record.
func (s *segment) recordChecksum(data []byte) uint32 {
	if s.packs() {
		return crc32.Update(s.salt, castagnoli, data)
	}
	return checksum(data)
}

func (s *segment) appendFields(out []byte, e *event.Event) []byte {
	if !s.packs() {
		return appendBytes(appendBytes(appendBytes(appendBytes(out, e.ID), e.Type), e.EntityID), e.Payload)
	}
	out = appendPackedName(appendPackedName(out, e.ID), e.Type)
	if e.EntityID == e.ID {
		out = appendPiece(out, phrasePiece, phraseOfID, true)
	} else {
		out = appendPackedName(out, e.EntityID)
	}
	return appendPacked(out, e.Payload)
}

func (s *segment) decodeFields(d *decoder, e *event.Event, withPayload bool) {
	if !s.packs() {
		e.ID, e.Type, e.EntityID, e.Payload = string(d.bytes()), d.text(e.Type), d.text(e.EntityID), d.bytes()
		return
	}
	e.ID = d.packedName("", "")
	e.Type, e.EntityID = d.packedName(e.Type, ""), d.packedName(e.EntityID, e.ID)
	if withPayload {
		e.Payload = d.packed()
	} else {
		d.unpackedSize()
	}
}

func (s *segment) appendRecord(out []byte, e *event.Event) []byte {
	start := len(out)
	out = append(out, make([]byte, recordHeaderBytes)...)
	out = appendTime(binary.AppendUvarint(out, e.Offset), e.RecordedAt)
	out = s.appendFields(out, e)
	if !e.Timestamp.Equal(e.RecordedAt) {
		var value [2 * binary.MaxVarintLen64]byte
		out = appendBytes(append(out, tagTimestamp), appendTime(value[:0], e.Timestamp))
	}
	if len(e.Metadata) > 0 {
		out = appendBytes(append(out, tagMetadata), e.Metadata)
	}
	if stamp := &e.Stamp; *stamp != (event.Stamp{}) {
		var value [128]byte
		fields := appendBytes(appendBytes(value[:0], string(stamp.Standing)), stamp.Source)
		out = appendBytes(append(out, tagStamp), appendBytes(appendBytes(fields, stamp.Writer), stamp.Route))
	}
	if e.Position != 0 {
		var value [binary.MaxVarintLen64]byte
		out = appendBytes(append(out, tagPosition), binary.AppendUvarint(value[:0], e.Position))
	}
	if !e.ValidFrom.IsZero() || !e.ValidTo.IsZero() {
		out = appendBytes(append(out, tagValidity), appendTime(appendTime(nil, e.ValidFrom), e.ValidTo))
	}
	record := out[start:]
	le.PutUint32(record[checksumBytes:], uint32(len(record)-recordHeaderBytes))
	s.signRecord(record)
	return out
}

// signRecord writes a record's checksum.
func (s *segment) signRecord(record []byte) {
	le.PutUint32(record, s.recordChecksum(record[checksumBytes:]))
}

// decodeRecord decodes the record that data begins with, and returns its size,
// or 0 if it fails its checks. The event's JSON may point into data. A name that
// e already has right is kept, which saves an allocation.
func (s *segment) decodeRecord(data []byte, e *event.Event) (sizeBytes int) {
	return s.parseRecord(data, e, true)
}

// scanRecord is decodeRecord for one who needs the payload checked, but not unpacked.
func (s *segment) scanRecord(data []byte, e *event.Event) (sizeBytes int) {
	return s.parseRecord(data, e, false)
}

func (s *segment) parseRecord(data []byte, e *event.Event, withPayload bool) (sizeBytes int) {
	outer := decoder{data: data}
	sum := outer.uint32()
	d := decoder{data: outer.take(uint64(outer.uint32()))}
	sizeBytes = recordHeaderBytes + len(d.data)
	if outer.failed || sum != s.recordChecksum(data[checksumBytes:sizeBytes]) {
		return 0
	}
	e.Offset, e.RecordedAt = d.uvarint(), d.time()
	s.decodeFields(&d, e, withPayload)
	stamp := e.Stamp
	e.Timestamp, e.Metadata, e.Stamp, e.Position = e.RecordedAt, nil, event.Stamp{}, 0
	e.ValidFrom, e.ValidTo = time.Time{}, time.Time{}
	if len(e.Payload) == 0 {
		e.Payload = nil // An empty json.RawMessage does not marshal.
	}
	for d.more() {
		tag, value := d.uvarint(), decoder{data: d.bytes()}
		switch tag {
		case tagTimestamp:
			e.Timestamp = value.time()
		case tagMetadata:
			e.Metadata = value.data
		case tagStamp:
			e.Stamp = event.Stamp{
				Standing: event.Standing(value.text(string(stamp.Standing))), Source: value.text(stamp.Source),
				Writer: value.text(stamp.Writer), Route: value.text(stamp.Route),
			}
		case tagPosition:
			e.Position = value.uvarint()
		case tagValidity:
			e.ValidFrom, e.ValidTo = value.time(), value.time()
		}
		if value.failed {
			return 0
		}
	}
	if d.failed {
		return 0
	}
	return sizeBytes
}
