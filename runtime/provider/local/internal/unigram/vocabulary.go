package unigram

import (
	"hash/maphash"
	"math/bits"
)

// vocabulary finds a piece's token. Its table fits the processor's cache, and so
// fills several times as fast as a map of a quarter of a million strings.
type vocabulary struct {
	pieces []string // by token
	seed   maphash.Seed
	// slots holds each token plus one, at or after its piece's hash.
	slots []int32
}

func newVocabulary(pieces []string) vocabulary {
	v := vocabulary{pieces, maphash.MakeSeed(), make([]int32, 2<<bits.Len(uint(len(pieces))))}
	mask := uint64(len(v.slots) - 1)
	for token, piece := range pieces {
		at := maphash.String(v.seed, piece)
		for v.slots[at&mask] != 0 {
			at++
		}
		v.slots[at&mask] = int32(token) + 1
	}
	return v
}

func (v *vocabulary) find(piece []byte) (token int32, known bool) {
	mask := uint64(len(v.slots) - 1)
	for at := maphash.Bytes(v.seed, piece); v.slots[at&mask] != 0; at++ {
		if token := v.slots[at&mask] - 1; v.pieces[token] == string(piece) {
			return token, true
		}
	}
	return 0, false
}
