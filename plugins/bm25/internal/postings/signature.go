package postings

// signature is a Bloom filter of a document's terms. Its lowest byte is the
// document's norm, and the next the most repeats of any of those terms. So one
// miss of the cache bounds the document's score, mostly to the very figure.
type signature struct{ low, high uint64 }

const (
	repeatsShift = 8
	filterShift  = 16
)

// mark has the places of the three bits that stand for a term. The zero value is no term's.
type mark struct {
	low  uint8
	high [2]uint8
}

// markOf takes the hash of a term's name, so that a term has one mark in every part.
func markOf(hash uint64) mark {
	return mark{uint8(filterShift + hash&0xffff*(64-filterShift)>>16), [2]uint8{uint8(hash>>16) % 64, uint8(hash>>24) % 64}}
}

func (m *mark) signature() signature {
	return signature{1 << (m.low % 64), 1<<(m.high[0]%64) | 1<<(m.high[1]%64)}
}

func (s signature) norm() uint8    { return uint8(s.low) }
func (s signature) repeats() uint8 { return uint8(s.low >> repeatsShift) }

// mayHold is false only if the document lacks the term.
func (s signature) mayHold(term signature) bool { return term.low&^s.low|term.high&^s.high == 0 }
