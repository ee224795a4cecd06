package words

import (
	"encoding/binary"
	"slices"

	"github.com/memrt/memrt/internal/language"
	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/plugins/bm25/internal/dictionary"
	"github.com/memrt/memrt/plugins/internal/segment"
	"github.com/memrt/memrt/sdk/abi"
)

// Variants has what a query's words may stand for beyond their own terms, each with the offset
// from which it counts: the languages of the texts, the stems of a word's spellings, and the
// hashes that begin alike. A text's terms never depend on it. The zero value is empty.
type Variants struct {
	// Offset is that of the text being read.
	Offset uint64

	// firstIn has the offset of the first text in each language, or 0.
	firstIn [language.Thai]uint64
	sealed  []dictionary.Dictionary
	// keys and terms have been noted since the last sealed part. A term is an offset and then a name, as bytes.
	keys  packed.Names
	terms packed.Column[noted]
}

type noted struct {
	encoded []byte
	count   uint32
}

func (v *Variants) noteLanguage(code language.Code) {
	if v.firstIn[code] == 0 {
		v.firstIn[code] = v.Offset
	}
}

// languages returns a bit for each one that had terms of its own at an offset.
func (v *Variants) languages(asOf uint64) (set uint32) {
	for code, first := range &v.firstIn {
		if first != 0 && first <= asOf {
			set |= 1 << code
		}
	}
	return set
}

func (v *Variants) note(key, term string) {
	terms := v.terms.Reach(v.keys.Add(key))
	terms.encoded = abi.AppendBytes(binary.LittleEndian.AppendUint64(terms.encoded, v.Offset), term)
	terms.count++
}

// find returns the distinct terms that a key had at an offset, in order.
func (v *Variants) find(key string, asOf uint64) (found []string) {
	collect := func(terms []byte) {
		for r := abi.NewReader(terms); r.More(); {
			if since, name := r.Uint64(), r.Bytes(); since <= asOf {
				found = append(found, packed.View(name))
			}
		}
	}
	hashed := dictionary.KeyOf(key)
	for i := range v.sealed {
		value := v.sealed[i].Find(hashed)
		collect(v.sealed[i].Values()[value.From:value.To])
	}
	if number := v.keys.Find(key); number != 0 {
		collect(v.terms.At(number).encoded)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// AppendTo appends what has been noted since the last Include, for ReadVariants.
func (v *Variants) AppendTo(out []byte) []byte {
	var data []byte
	values := make([]dictionary.Value, v.terms.Len())
	for number := range values {
		from, terms := uint32(len(data)), v.terms.At(uint32(number))
		data = append(data, terms.encoded...)
		values[number] = dictionary.Value{From: from, To: uint32(len(data)), Count: terms.count}
	}
	return dictionary.Append(segment.Append(out, v.firstIn[:]), &v.keys, values, data)
}

// SealedVariants are those of one part of the index.
type SealedVariants struct {
	firstIn [language.Thai]uint64
	terms   dictionary.Dictionary
}

// ReadVariants takes what AppendTo wrote, and keeps and changes its bytes.
func ReadVariants(r *abi.Reader) *SealedVariants {
	s := new(SealedVariants)
	copy(segment.Bytes(s.firstIn[:]), r.Bytes())
	s.terms = dictionary.Read(r)
	return s
}

// AppendTo undoes ReadVariants.
func (s *SealedVariants) AppendTo(out []byte) []byte {
	return s.terms.AppendTo(segment.Append(out, s.firstIn[:]))
}

// Include adds the variants of the next part, in place of whatever has been noted since the last.
func (v *Variants) Include(next *SealedVariants) {
	for code, first := range &next.firstIn {
		if v.firstIn[code] == 0 {
			v.firstIn[code] = first
		}
	}
	if !next.terms.IsEmpty() {
		v.sealed = append(v.sealed, next.terms)
	}
	v.keys, v.terms = packed.Names{}, packed.Column[noted]{}
}
