package abi

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"
)

// FuzzParse holds Parse to the plainest reading of the format.
func FuzzParse(f *testing.F) {
	query := AppendSection(AppendSection(nil, TagQuery, []byte("total")), TagArguments, []byte{0x0c, 0, 0, 0, 0})
	for _, seed := range [][]byte{nil, query, query[:len(query)-1], AppendSection(AppendSection(nil, 99, []byte("later")), TagResult, nil)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want, rest := map[Tag][]byte{}, data
		for len(rest) >= 8 && uint64(binary.LittleEndian.Uint32(rest[4:])) <= uint64(len(rest)-8) {
			end := 8 + int(binary.LittleEndian.Uint32(rest[4:]))
			want[Tag(binary.LittleEndian.Uint32(rest))], rest = rest[8:end], rest[end:]
		}
		message, err := Parse(data)
		if errors.Is(err, ErrMalformed) != (len(rest) > 0) {
			t.Fatalf("got %v, with %d bytes left over", err, len(rest))
		}
		for tag := TagManifest; tag < tagCount && err == nil; tag++ {
			if got := message.Section(tag); !bytes.Equal(got, want[tag]) || (got == nil) != (want[tag] == nil) {
				t.Fatalf("section %d is %#v, want %#v", tag, got, want[tag])
			}
		}
	})
}
