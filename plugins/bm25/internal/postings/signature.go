package postings

// signature is a Bloom filter of a document's terms. Its lowest byte is the
// document's norm, and the next the most repeats of any of those terms. So one
// miss of the cache bounds the document's score, mostly to the very figure.
type signature struct{ low, high uint64 }

const (
	repeatsShift = 8
	filterShift  = 16
)

// signatureOf returns the three bits that stand for a term.
func signatureOf(term uint32) signature {
	hash := uint64(term) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0xff51afd7ed558ccd
	return signature{
		low:  1 << ((filterShift + hash>>36&0xffff*(64-filterShift)>>16) % 64),
		high: 1<<(hash>>58) | 1<<(hash>>52%64),
	}
}

func (s signature) norm() uint8    { return uint8(s.low) }
func (s signature) repeats() uint8 { return uint8(s.low >> repeatsShift) }

// mayHold is false only if the document lacks the term.
func (s signature) mayHold(term signature) bool { return term.low&^s.low|term.high&^s.high == 0 }
