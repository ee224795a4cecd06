// Package summed gives a stored JSON object a checksum as its last member, so that
// the file is still JSON, and damage that leaves it well formed is noticed.
//
// It imports only the standard library.
package summed

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"
)

const endingBytes = len(`,"crc":"01234567"}` + "\n")

func ending(body []byte) []byte {
	return fmt.Appendf(nil, `,"crc":"%08x"}`+"\n", crc32.ChecksumIEEE(body))
}

// Object adds the checksum to an encoded object that has at least one member.
func Object(object []byte) []byte {
	body := object[:bytes.LastIndexByte(object, '}')]
	return slices.Concat(body, ending(body))
}

// Intact reports whether data is what [Object] returned.
func Intact(data []byte) bool {
	end := len(data) - endingBytes
	return end > 0 && bytes.Equal(data[end:], ending(data[:end]))
}
