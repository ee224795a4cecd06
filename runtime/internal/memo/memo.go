// Package memo remembers what a pure function gave for the words that it was last asked
// about, in bounded memory and with no lock.
//
// It imports only the standard library.
package memo

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

const (
	slots        = 1 << 15
	maxWordBytes = 32
)

var seed = maphash.MakeSeed()

// Words is safe for concurrent use, and its zero value is ready.
type Words[V any] struct {
	slots [slots]atomic.Pointer[entry[V]]
}

type entry[V any] struct {
	word  string
	value V
}

// Of returns compute(word). Every call must give the same function.
func (m *Words[V]) Of(word string, compute func(string) V) V {
	if len(word) > maxWordBytes {
		return compute(word)
	}
	slot := &m.slots[maphash.String(seed, word)%slots]
	if known := slot.Load(); known != nil && known.word == word {
		return known.value
	}
	word = strings.Clone(word) // Or else it would keep its whole text in memory.
	fresh := &entry[V]{word, compute(word)}
	slot.Store(fresh)
	return fresh.value
}
