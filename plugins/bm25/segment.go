package main

import (
	"github.com/memrt/memrt/plugins/bm25/internal/postings"
	"github.com/memrt/memrt/plugins/bm25/internal/words"
	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/sdk/abi"
)

// segmentFormat begins a segment. Sealed parts follow, each with its variants.
const segmentFormat = 1

type sealedPart struct {
	postings *postings.Part
	variants *words.SealedVariants
}

func readPart(r *abi.Reader) (sealedPart, error) {
	variants := words.ReadVariants(r)
	part, err := postings.Read(r)
	return sealedPart{part, variants}, err
}

// sealPart puts the open part's sealed form in its place, unless it is empty.
func (x *index) sealPart() {
	if x.open.Len() == 0 {
		return
	}
	part, err := readPart(new(abi.NewReader(x.open.AppendTo(x.variants.AppendTo(nil)))))
	if err != nil {
		panic(err) // It has only just been written.
	}
	x.postings.ReplaceLast(part.postings)
	x.variants.Include(part.variants)
	x.folded = append(x.folded, part)
	x.startPart()
}

func (x *index) seal() []byte {
	out := []byte{segmentFormat}
	for _, part := range x.folded {
		out = part.postings.AppendTo(part.variants.AppendTo(out))
	}
	if x.open.Len() > 0 {
		out = x.open.AppendTo(x.variants.AppendTo(out))
	}
	return out
}

func (x *index) load(data []byte) error {
	r, err := segment.Open(data, segmentFormat)
	if err != nil {
		return err
	}
	var parts []sealedPart
	for r.More() {
		part, err := readPart(&r)
		if err != nil {
			return err
		}
		parts = append(parts, part)
	}
	x.sealPart()
	x.folded = nil
	for _, part := range parts {
		x.postings.Append(part.postings)
		x.variants.Include(part.variants)
	}
	return nil
}
