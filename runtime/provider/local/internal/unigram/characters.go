package unigram

import (
	"encoding/binary"
	"errors"
	"iter"
	"strings"

	"github.com/rivo/uniseg"
)

// maxClusterBytes is the longest grapheme cluster that tokenizers replaces whole.
const maxClusterBytes = 5

// characterMap is SentencePiece's precompiled normaliser: a double-array trie in
// the format of darts-clone, whose values point at texts that end in a zero byte.
type characterMap struct {
	units        []uint32
	replacements string
}

// readCharacterMap reads the trie's length in bytes, the trie, and the texts.
func readCharacterMap(data []byte) (m characterMap, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return m, errors.New("its precompiled_charsmap is cut short")
	}
	m.units = make([]uint32, binary.LittleEndian.Uint32(data)/4)
	size, err := binary.Decode(data[4:], binary.LittleEndian, m.units)
	m.replacements = string(data[4+size:])
	return m, err
}

// normalise yields the characters of text, each cluster or else each character replaced.
func (m *characterMap) normalise(text string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		all := func(text string) bool {
			for _, c := range text {
				if !yield(c) {
					return false
				}
			}
			return true
		}
		for cluster, rest, state := "", text, -1; rest != ""; {
			cluster, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
			if replacement, found := m.replace(cluster); found && len(cluster) <= maxClusterBytes {
				if !all(replacement) {
					return
				}
				continue
			}
			for _, c := range cluster {
				if replacement, _ := m.replace(string(c)); !all(replacement) {
					return
				}
			}
		}
	}
}

// replace returns what stands for the shortest prefix of text that the trie has, or else text.
func (m *characterMap) replace(text string) (_ string, found bool) {
	const leaf, label, value = 1 << 8, 1<<31 | 0xff, 1<<31 - 1
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	at := offset(m.unit(0))
	for i := 0; i < len(text) && text[i] != 0; i++ {
		at ^= uint32(text[i])
		unit := m.unit(at)
		if unit&label != uint32(text[i]) {
			break
		}
		at ^= offset(unit)
		if unit&leaf != 0 {
			replacement, _, _ := strings.Cut(m.replacements[min(int(m.unit(at)&value), len(m.replacements)):], "\x00")
			return replacement, true
		}
	}
	return text, false
}

// unit is zero, which matches nothing, outside a damaged trie.
func (m *characterMap) unit(at uint32) uint32 {
	if int(at) >= len(m.units) {
		return 0
	}
	return m.units[at]
}
