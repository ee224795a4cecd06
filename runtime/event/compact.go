package event

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unicode/utf8"
)

// plainlyCompact reports whether data is a JSON value that is valid and compact
// as it stands. Most are, and this sees it in a fifth of the time that formatting
// takes. It also says no to whatever is rare, so only a yes means anything.
func plainlyCompact(data []byte) bool {
	return skipValue(data, 0, 0) == len(data) && utf8.Valid(data)
}

// unsure is past any data. The skip functions return it in place of the
// position after what they skip.
const unsure = math.MaxInt / 2

func skipValue(data []byte, at, depth int) int {
	if at >= len(data) || depth == MaxDepth {
		return unsure
	}
	switch data[at] {
	case '"':
		end, _ := skipString(data, at)
		return end
	case '{':
		return skipObject(data, at, depth+1)
	case '[':
		return skipArray(data, at, depth+1)
	case 't':
		return skipWord(data, at, "true")
	case 'f':
		return skipWord(data, at, "false")
	case 'n':
		return skipWord(data, at, "null")
	}
	return skipNumber(data, at)
}

func has(data []byte, at int, c byte) bool { return at < len(data) && data[at] == c }

func skipWord(data []byte, at int, word string) int {
	if at > len(data) || !bytes.HasPrefix(data[at:], []byte(word)) {
		return unsure
	}
	return at + len(word)
}

// skipObject is unsure of many members, or of an escape in a name, where finding a repeat takes more.
func skipObject(data []byte, at, depth int) int {
	if has(data, at+1, '}') {
		return at + 2
	}
	var names [16][]byte
	for count := 0; count < len(names) && has(data, at+1, '"'); count++ {
		end, escaped := skipString(data, at+1)
		if escaped || !has(data, end, ':') {
			return unsure
		}
		names[count] = data[at+1 : end]
		for _, earlier := range names[:count] {
			if bytes.Equal(earlier, names[count]) {
				return unsure
			}
		}
		at = skipValue(data, end+1, depth)
		if !has(data, at, ',') {
			return skipWord(data, at, "}")
		}
	}
	return unsure
}

func skipArray(data []byte, at, depth int) int {
	if has(data, at+1, ']') {
		return at + 2
	}
	for {
		at = skipValue(data, at+1, depth)
		if !has(data, at, ',') {
			return skipWord(data, at, "]")
		}
	}
}

func skipString(data []byte, at int) (end int, escaped bool) {
	for at = skipText(data, at+1); has(data, at, '\\'); escaped = true {
		at = skipText(data, skipEscape(data, at))
	}
	if !has(data, at, '"') {
		return unsure, escaped
	}
	return at + 1, escaped
}

// skipText stops at a quote, a backslash or a control character. It tests eight
// bytes at once: a subtraction borrows from the top bit of the first that is one.
func skipText(data []byte, at int) int {
	const each = 0x0101010101010101
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		borrows := ((word ^ '"'*each) - each) | ((word ^ '\\'*each) - each) | (word - ' '*each)
		if found := borrows &^ word & (0x80 * each); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(data) && data[at] >= ' ' && data[at] != '"' && data[at] != '\\' {
		at++
	}
	return at
}

// skipEscape is unsure of a surrogate, which must be half of a pair.
func skipEscape(data []byte, at int) int {
	if at+1 < len(data) && bytes.IndexByte([]byte(`"\/bfnrt`), data[at+1]) >= 0 {
		return at + 2
	}
	if has(data, at+1, 'u') && at+6 <= len(data) {
		if code, err := strconv.ParseUint(string(data[at+2:at+6]), 16, 16); err == nil && utf8.ValidRune(rune(code)) {
			return at + 6
		}
	}
	return unsure
}

func skipNumber(data []byte, at int) int {
	if has(data, at, '-') {
		at++
	}
	if has(data, at, '0') {
		at++
	} else {
		at = skipDigits(data, at)
	}
	if has(data, at, '.') {
		at = skipDigits(data, at+1)
	}
	if has(data, at, 'e') || has(data, at, 'E') {
		at++
		if has(data, at, '+') || has(data, at, '-') {
			at++
		}
		at = skipDigits(data, at)
	}
	return at
}

func skipDigits(data []byte, from int) int {
	at := from
	for at < len(data) && '0' <= data[at] && data[at] <= '9' {
		at++
	}
	if at == from {
		return unsure
	}
	return at
}
