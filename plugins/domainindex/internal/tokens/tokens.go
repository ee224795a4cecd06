// Package tokens estimates how many cl100k_base tokens a text has.
//
// The real vocabulary would cost every instance megabytes, and time to load.
// In its place is a Bloom filter of the commonest tokens, used where it lies.
// Cutting a text into those takes a few more pieces than the whole vocabulary
// would, so the estimate errs on the high side.
//
// It imports only the standard library.
package tokens

import _ "embed"

// filter is rebuilt by `go test -run Filter -update`.
//
//go:embed filter.bin
var filter string

const (
	filterBits    = 1 << 19
	filterProbes  = 8
	maxTokenBytes = 16
	emptyHash     = 14695981039346656037
)

// Estimate returns about as many tokens as text has, or more.
func Estimate(text string) int {
	pieces, fragments := 0, 0
	for len(text) > 0 {
		longest, hash := 1, uint64(emptyHash)
		for i := range min(len(text), maxTokenBytes) {
			hash = extend(hash, text[i])
			if known(hash) {
				longest = i + 1
			}
		}
		if longest <= 3 {
			fragments++
		}
		pieces++
		text = text[longest:]
	}
	// In ids and unusual words, taking the longest piece each time beats the
	// merges of the real tokenizer, by less than this.
	return pieces + (fragments+7)/8
}

// extend is a step of FNV-1a.
func extend(hash uint64, next byte) uint64 { return (hash ^ uint64(next)) * 1099511628211 }

// probe returns the place of one of the bits that stand for a hash.
func probe(hash, i uint64) uint64 {
	hash = (hash ^ hash>>29) * 0x9e3779b97f4a7c15
	return (hash>>44 + i*(hash>>24|1)) % filterBits
}

func known(hash uint64) bool {
	for i := range uint64(filterProbes) {
		if bit := probe(hash, i); filter[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}
