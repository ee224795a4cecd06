package kernel

import (
	"fmt"
	"math"
)

// Limits of [PostingsTop].
const (
	MaxParts         = 1 << 16
	MaxPartDocuments = 1 << 16
	// MaxDamping stands in for any damping above it.
	MaxDamping = 1 << 48
)

// ScoreBits is how many bits of a weight, a damping or a score are its fraction.
const ScoreBits = 16

// Part is a run of documents, numbered from 0, with the postings of their terms.
type Part struct {
	// A document's key, usually an offset, is FirstKey and its distance.
	FirstKey  uint64
	Distances []uint32
	// Norms has each document's class of length.
	Norms    []uint8
	Postings []byte
}

// Span is where a term's list of postings lies in those of a part. It may be empty.
type Span struct{ From, To uint32 }

// Search is the arguments of [PostingsTop].
type Search struct {
	Parts []Part
	// Weights has one for each term. With 1 added for each, their sum must fit 32 bits.
	Weights []uint32
	// Spans has a row for each term, with a column for each part.
	Spans []Span
	// Damping is by norm.
	Damping *[256]uint64
	// Allow, unless nil, has the keys that may be found.
	Allow Set
}

// Scored is a document that was found.
type Scored struct{ Key, Score uint64 }

// Posting encodes the next posting of a list, in the low size bytes of a little-endian word. skipped
// counts the documents since the one before, or since the start. repeats is the term's frequency less one.
func Posting(skipped uint16, repeats uint8) (word, size uint32) {
	word, size = uint32(skipped)<<1|uint32(min(repeats, 1)), 1
	if word >= 1<<14 {
		word, size = word&0x7f|word<<1&0x7f00|word>>14<<16|0x8080, 3
	} else if word >= 1<<7 {
		word, size = word&0x7f|word>>7<<8|0x80, 2
	}
	return word | uint32(repeats)<<(8*size%32), size + uint32(min(repeats, 1))
}

// NextPosting decodes the first posting of a list.
func NextPosting(list []byte) (skipped uint32, repeats uint8, rest []byte) {
	word, size := uint32(list[0]), 1
	if word >= 0x80 {
		word, size = word&0x7f|uint32(list[1])<<7, 2
	}
	if word >= 0x80<<7 {
		word, size = word&0x3fff|uint32(list[2])<<14, 3
	}
	if word&1 == 0 {
		return word >> 1, 0, list[size:]
	}
	return word >> 1, list[size], list[size+1:]
}

// PostingsTop fills top with the allowed documents that score highest, the best first, and
// among equals the later. It returns the part that it filled. A posting of frequency f adds
// weight × f / (f + damping) to its document, as in BM25, rounded down, and then 1. A list ends at the
// first posting past its part's documents, so a shorter Norms searches an earlier moment.
func PostingsTop(top []Scored, s *Search) []Scored {
	var total uint64
	for _, weight := range s.Weights {
		total += uint64(weight) + 1
	}
	if len(top) > MaxTop || len(s.Parts) > MaxParts || len(s.Spans) != len(s.Parts)*len(s.Weights) || total > math.MaxUint32 {
		panic(fmt.Sprintf("kernel: %d hits, %d parts, %d spans and %d weights of %d in all do not fit",
			len(top), len(s.Parts), len(s.Spans), len(s.Weights), total))
	}
	for i := range s.Parts {
		if p := &s.Parts[i]; len(p.Norms) > min(len(p.Distances), MaxPartDocuments) {
			panic(fmt.Sprintf("kernel: a part has %d norms and %d distances", len(p.Norms), len(p.Distances)))
		}
	}
	return top[:postingsTop(top, s)]
}
