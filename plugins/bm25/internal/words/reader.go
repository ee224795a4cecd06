package words

import (
	"encoding/binary"
	"math/bits"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/internal/packed"
)

const (
	// windowBytes are read at the start of each word.
	windowBytes = 16
	batchTerms  = 256

	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// Reader gives the terms that Splitter.Split and Lexicon.Add would for English, in the
// same order. Calls and turns of a loop are dear in the sandbox, so it reads a
// short plain word eight letters at a time, as the lexicon keeps it.
type Reader struct {
	lexicon  *Lexicon
	splitter Splitter
	addToken Sink
	padded   []byte
	word     [maxShortBytes]byte

	emit   func([]Term)
	batch  [batchTerms]Term
	count  uint   // of terms in batch
	length uint32 // of the text being read
	// untold is that text until its language is known, which is then code.
	untold string
	code   language.Code
}

// NewReader returns a reader that adds words to lexicon and passes their terms
// to emit, in batches that are valid only during the call.
func NewReader(lexicon *Lexicon, emit func([]Term)) *Reader {
	r := &Reader{lexicon: lexicon, emit: emit}
	r.addToken = func(token string, kind Kind) {
		r.push(lexicon.Add(token), kind)
		if r.count == batchTerms {
			r.flush()
		}
	}
	return r
}

// Read emits the terms of text, and returns its length in words, less stop words.
func (r *Reader) Read(text string) uint32 {
	r.untold, r.code = text, language.English
	r.readEnglish(text)
	if code := r.code; code != language.English {
		r.length, r.code = 0, language.English
		r.readIn(code, text)
	}
	return r.length
}

// readEnglish emits nothing if the text turns out to be in another language.
func (r *Reader) readEnglish(text string) {
	r.length, r.splitter.emit = 0, r.addToken
	text = r.splitter.fold(text)
	r.padded = append(append(r.padded[:0], text...), make([]byte, windowBytes)...) // zeros are pauses
	for i := r.shortWords(0); i < len(text); {
		i = r.shortWords(r.splitter.next(text, i))
	}
	r.flush()
	r.splitter.release()
	if cap(r.padded) > keepBytes {
		r.padded = nil
	}
}

// shortWords reads short words of ASCII letters, in lower case but for the
// first, from i on. It returns where a word of another sort begins, if any.
func (r *Reader) shortWords(i int) int {
	for text := r.padded; i < len(text)-windowBytes; i++ {
		window := (*[windowBytes]byte)(text[i:])
		if classes[window[0]]&inWord == 0 {
			continue
		}
		head, rest := binary.LittleEndian.Uint64(window[:])|('a'-'A'), uint64(0)
		size := lowerPrefix(head)
		if size < 8 {
			head = firstBytes(head, size)
		} else {
			rest = uint64(binary.LittleEndian.Uint32(window[8:]))
			size += lowerPrefix(rest)
			rest = firstBytes(rest, size-8)
		}
		if after := window[size%windowBytes]; classes[after] != pause && !closes(after, window[(size+1)%windowBytes]) {
			break
		}
		term := r.lexicon.short.find(head, uint32(rest)).term
		if term == 0 {
			term = r.learn(head, uint32(rest), size)
		}
		r.push(term, Word)
		if r.count == batchTerms {
			r.flush()
		}
		i += int(size)
	}
	return i
}

// lowerPrefix returns how many of eight bytes, lowest first, are a to z.
func lowerPrefix(eight uint64) uint {
	low := eight &^ highBits
	fromA, pastZ := low+(0x80-'a')*eachByte, low+(0x80-'z'-1)*eachByte
	return uint(bits.TrailingZeros64((^fromA|pastZ|eight)&highBits)) / 8
}

// firstBytes keeps the lowest count bytes, which are fewer than eight.
func firstBytes(eight uint64, count uint) uint64 { return eight & (1<<(8*count%64) - 1) }

// closes reports whether c is punctuation that adds nothing to the word before
// it and joins it to no other. A "#" may be that of C#.
func closes(c, next byte) bool { return classes[c]&inWord == 0 && c != '#' && classes[next] == pause }

// learn adds a short word that is new to the lexicon.
func (r *Reader) learn(head uint64, rest uint32, size uint) Term {
	binary.LittleEndian.PutUint64(r.word[:], head)
	binary.LittleEndian.PutUint32(r.word[8:], rest)
	word := packed.View(r.word[:size])
	term := r.lexicon.terms.Add(r.lexicon.stemmer.stem(word))
	r.lexicon.short.add(slot{head, rest, term})
	return term
}

// push leaves flushing to its callers, to be small enough to inline.
func (r *Reader) push(term Term, kind Kind) {
	r.batch[r.count%batchTerms] = term
	r.count++
	if kind == Word && term > r.lexicon.stops {
		r.length++
	}
}

func (r *Reader) flush() {
	if r.untold != "" {
		r.untold, r.code = "", r.languageOf(r.untold)
	}
	if r.code == language.English {
		r.emit(r.batch[:r.count])
	}
	r.count = 0
}
