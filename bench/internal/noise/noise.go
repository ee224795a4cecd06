// Package noise makes text with no repeats to compress, for a plugin and for the check
// of its answers. It imports only the standard library.
package noise

import (
	"encoding/binary"
	"math/rand/v2"
)

// Text returns at least so many random letters and signs that JSON need not escape.
func Text(seed uint64, bytes int) string {
	random, text := rand.NewPCG(seed, 0), make([]byte, 0, bytes+8)
	for len(text) < bytes {
		// Each byte is from @ to O, or from ` to o.
		text = binary.LittleEndian.AppendUint64(text, random.Uint64()&0x2f2f2f2f2f2f2f2f|0x4040404040404040)
	}
	return string(text)
}
