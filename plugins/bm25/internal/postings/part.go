package postings

import (
	"encoding/binary"

	"github.com/memrt/memrt/plugins/bm25/internal/dictionary"
	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/sdk/abi"
	"github.com/memrt/memrt/sdk/kernel"
)

// Part indexes a run of documents, which it numbers from 0. Their keys are their offsets.
type Part struct {
	kernel.Part
	// lengths has, for each document, the words of the part up to its end.
	lengths []uint32
	maxNorm uint8
	// lists finds the postings of a sealed part, and builder those of one that grows.
	lists   dictionary.Dictionary
	builder *Builder

	// first and lengthBefore count the documents and words of the parts before it.
	first        uint32
	lengthBefore uint64
}

// Len returns the number of documents.
func (p *Part) Len() uint32 { return uint32(len(p.Norms)) }

// lengthOf counts the words of the first so many documents.
func (p *Part) lengthOf(documents uint32) uint64 {
	if documents == 0 {
		return 0
	}
	return uint64(p.lengths[documents-1])
}

func (p *Part) find(term dictionary.Key) dictionary.Value {
	if p.builder != nil {
		return p.builder.find(term.Name)
	}
	return p.lists.Find(term)
}

// countBefore counts the postings of a list among the first so many documents.
func (p *Part) countBefore(list dictionary.Value, documents uint32) (count uint32) {
	if documents == p.Len() {
		return list.Count
	}
	for rest, next := p.Postings[list.From:list.To], uint32(0); len(rest) > 0; count++ {
		var skipped uint32
		skipped, _, rest = kernel.NextPosting(rest)
		next += skipped + 1
		if next > documents {
			break
		}
	}
	return count
}

// AppendTo appends the part in its sealed form, which Read takes.
func (p *Part) AppendTo(out []byte) []byte {
	out = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(out, p.FirstKey), uint32(p.maxNorm))
	out = abi.AppendBytes(segment.AppendRising(segment.AppendRising(out, p.Distances), p.lengths), p.Norms)
	if p.builder != nil {
		return p.builder.appendLists(out)
	}
	return p.lists.AppendTo(out)
}

// Read takes a sealed part, and keeps and changes its bytes.
func Read(r *abi.Reader) (*Part, error) {
	p := new(Part)
	p.FirstKey, p.maxNorm = r.Uint64(), uint8(r.Uint32())
	p.Distances, p.lengths, p.Norms = segment.Rising[uint32](r.Bytes()), segment.Rising[uint32](r.Bytes()), r.Bytes()
	p.lists = dictionary.Read(r)
	p.Postings = p.lists.Values()
	if r.Err() != nil || p.Len() == 0 || len(p.Distances) != len(p.Norms) || len(p.lengths) != len(p.Norms) {
		return nil, segment.ErrDamaged
	}
	return p, nil
}
