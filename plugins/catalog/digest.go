package main

import (
	"encoding/binary"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/segment"
)

// kind says how an event is cataloged.
type kind byte

const (
	plainKind kind = iota
	messageKind
	nodeCreatedKind
	nodeUpdatedKind
	vectorKind
	edgeKind
	deleteKind
	claimKind
	authorityKind
	followerKind
)

// digest is all that the catalog takes from an event. Its text is not kept.
type digest struct {
	kind             kind
	hasText, foreign bool
	offset           uint64
	seconds, nanos   int64
	id               string
	// idAt is where in its records the id was read.
	idAt uint32
	context
	// moved says that the context is not that of the digest before.
	moved bool
	// name is a message's speaker, or the type of a node that is created.
	name string
	// read has the ends of an edge, or what is particular to a claim.
	read      rules.Event
	authority rules.Authority
}

// context is what events in a row mostly share.
type context struct {
	eventType, entityID string
	// stated is the scope in the event's metadata.
	stated [rules.Keys]string
}

// The first byte of a digest has its kind below these bits. Then come the differences of its
// offset and time from those of the digest before, its id, a context that has moved, and what its kind has.
const (
	hasTextBit = 0x10 << iota
	foreignBit
	movedBit
)

func kindOf(first byte) kind { return kind(first % hasTextBit) }

func bitIf(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

// appendAfter appends the digest, for a reader that has last read before.
func (d *digest) appendAfter(out []byte, before *digest) []byte {
	moved := d.context != before.context
	out = append(out, byte(d.kind)|bitIf(d.hasText, hasTextBit)|bitIf(d.foreign, foreignBit)|bitIf(moved, movedBit))
	out = binary.AppendUvarint(out, d.offset-before.offset)
	out = binary.AppendVarint(binary.AppendVarint(out, d.seconds-before.seconds), d.nanos-before.nanos)
	out = segment.AppendText(out, d.id)
	if moved {
		out = appendTexts(appendTexts(out, d.eventType, d.entityID), d.stated[:]...)
	}
	switch read := &d.read; d.kind {
	case messageKind, nodeCreatedKind:
		out = segment.AppendText(out, d.name)
	case edgeKind:
		out = appendTexts(out, read.Source, read.Target)
	case claimKind:
		out = appendTexts(out, read.Key, read.Supersedes, read.Stamp.Standing, read.Stamp.Source, read.Stamp.Route)
		out = segment.AppendText(segment.AppendText(segment.AppendText(out, read.Project), read.Value), segment.Bytes(read.Also))
	case authorityKind:
		out = appendList(appendList(segment.AppendText(out, d.authority.Domain), d.authority.Sources), d.authority.Keys)
	}
	return out
}

func appendTexts(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = segment.AppendText(out, text)
	}
	return out
}

func appendList(out []byte, texts []string) []byte {
	return appendTexts(binary.AppendUvarint(out, uint64(len(texts))), texts...)
}

// readNext turns the digest into the one after it, whose strings lie in the records.
func (d *digest) readNext(r *segment.Records) {
	first := r.Byte()
	d.kind, d.hasText, d.foreign, d.moved = kindOf(first), first&hasTextBit != 0, first&foreignBit != 0, first&movedBit != 0
	d.offset += r.Uint()
	d.seconds += r.Int()
	d.nanos += r.Int()
	d.idAt = r.At()
	d.id = r.Text()
	if d.moved {
		d.eventType, d.entityID = r.Text(), r.Text()
		for key := range d.stated {
			d.stated[key] = r.Text()
		}
	}
	switch d.kind {
	case plainKind:
	case messageKind:
		d.name = r.Text()
	default:
		d.readChange(r)
	}
}

func (d *digest) readChange(r *segment.Records) {
	d.read = rules.Event{Link: rules.Link{Type: d.eventType, EntityID: d.entityID}, ID: d.id, Offset: d.offset}
	switch read := &d.read; d.kind {
	case nodeCreatedKind:
		d.name = r.Text()
	case edgeKind:
		read.Source, read.Target = r.Text(), r.Text()
	case claimKind:
		read.Key, read.Supersedes, read.Stamp = r.Text(), r.Text(), rules.Stamp{Standing: r.Text(), Source: r.Text(), Route: r.Text()}
		read.Project, read.Value, read.Also = r.Bytes(), r.Bytes(), segment.Rows[uint64](r.Bytes())
	case authorityKind:
		d.authority = rules.Authority{Format: rules.AuthorityFormat, Domain: r.Text(), Sources: readList(r), Keys: readList(r)}
	}
}

func readList(r *segment.Records) []string {
	texts := make([]string, r.Uint())
	for i := range texts {
		texts[i] = r.Text()
	}
	return texts
}
