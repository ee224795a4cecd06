package segment

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unsafe"

	"github.com/segmentio/asm/base64"
)

// A packed field is a list of pieces. Each begins with a uvarint of a number,
// its kind, and whether it is the last. No piece refers to another record, so
// each record is still read, erased and salvaged alone.
type pieceKind uint64

const (
	plainPiece  pieceKind = iota // so many bytes follow
	phrasePiece                  // the phrase of that number
	hexPiece                     // so many bytes follow, which stand for their hex in lower case
	base64Piece                  // so many bytes follow, which stand for their base64
)

const (
	// leastRunBytes is the shortest run of base64's characters that is packed.
	leastRunBytes = 32
	// A field of several pieces has to be copied when it is read, so it is packed
	// only if that saves one part in leastSaving.
	leastSaving = 8
)

// digits has a bit for each of the two alphabets that a byte is in.
var digits = func() (table [256]uint8) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" {
		table[c] |= base64Digit
	}
	for _, c := range "0123456789abcdef" {
		table[c] |= hexDigit
	}
	return table
}()

const (
	base64Digit = 1 << iota
	hexDigit
)

func appendPiece(out []byte, kind pieceKind, number int, last bool) []byte {
	header := uint64(number)<<3 | uint64(kind)<<1
	if last {
		header |= 1
	}
	return binary.AppendUvarint(out, header)
}

func appendPlain(out, text []byte, last bool) []byte {
	return append(appendPiece(out, plainPiece, len(text), last), text...)
}

func appendPackedName(out []byte, name string) []byte {
	text := unsafe.Slice(unsafe.StringData(name), len(name))
	if len(text) > 0 {
		if number, found := phraseAt(text); found && len(phrases[number]) == len(text) {
			return appendPiece(out, phrasePiece, number, true)
		}
	}
	return appendPacked(out, text)
}

// appendPacked leaves a text plain unless it has a run. So prose costs a glance
// to write, and nothing to read.
func appendPacked(out, text []byte) []byte {
	start, end, kind := nextRun(text)
	if start == len(text) {
		return appendPlain(out, text, true)
	}
	packed, usedPhrases := out, uint64(0)
	for rest := text; len(rest) > 0; start, end, kind = nextRun(rest) {
		packed = appendPhrases(packed, rest[:start], start == len(rest), &usedPhrases)
		if start < end {
			packed = appendRun(packed, kind, rest[start:end], end == len(rest))
		}
		rest = rest[end:]
	}
	if len(packed)-len(out) > len(text)-len(text)/leastSaving {
		return appendPlain(packed[:len(out)], text, true)
	}
	return packed
}

// nextRun finds the first long run of base64's characters, cut to whole groups
// of four. If there is none, it is empty and at the end of the text.
func nextRun(text []byte) (start, end int, kind pieceKind) {
	// A run that begins at start must reach that far, so the search goes back from there.
	for end = leastRunBytes; end <= len(text); end = start + leastRunBytes {
		at, alphabets := end, uint8(base64Digit|hexDigit)
		for at > start && digits[text[at-1]] != 0 {
			at--
			alphabets &= digits[text[at]]
		}
		if at > start {
			start = at
			continue
		}
		for ; end+4 <= len(text); end += 4 {
			group := text[end : end+4 : end+4]
			common := digits[group[0]] & digits[group[1]] & digits[group[2]] & digits[group[3]]
			if common == 0 {
				break
			}
			alphabets &= common
		}
		if alphabets&hexDigit != 0 {
			return start, end, hexPiece
		}
		return start, end, base64Piece
	}
	return len(text), len(text), plainPiece
}

// appendRun cannot fail to decode: the run is whole groups of its alphabet.
func appendRun(out []byte, kind pieceKind, run []byte, last bool) []byte {
	if kind == hexPiece {
		out, _ = hex.AppendDecode(appendPiece(out, kind, len(run)/2, last), run)
		return out
	}
	size := len(run) / 4 * 3
	out = slices.Grow(appendPiece(out, kind, size, last), size)
	_, _ = base64.StdEncoding.Decode(out[len(out):len(out)+size], run)
	return out[:len(out)+size]
}

// appendPhrases uses each phrase once in a field, so no small record is a huge event.
func appendPhrases(out, text []byte, last bool, used *uint64) []byte {
	for at := 0; at < len(text); {
		number, found := phraseAt(text[at:])
		if !found || *used&(1<<number) != 0 {
			at++
			continue
		}
		if at > 0 {
			out = appendPlain(out, text[:at], false)
		}
		*used |= 1 << number
		text, at = text[at+len(phrases[number]):], 0
		out = appendPiece(out, phrasePiece, number, last && len(text) == 0)
	}
	if len(text) > 0 {
		out = appendPlain(out, text, last)
	}
	return out
}

func (d *decoder) piece() (kind pieceKind, number uint64, last bool) {
	header := d.uvarint()
	return pieceKind(header >> 1 & 3), header >> 3, header&1 != 0 || d.failed
}

// packedName returns likely itself, if that is the name. id is the event's.
func (d *decoder) packedName(likely, id string) string {
	ahead := *d
	kind, number, last := ahead.piece()
	if kind == phrasePiece && last && number < uint64(len(phrases)) {
		*d = ahead
		if number == phraseOfID {
			return id
		}
		return phrases[number]
	}
	if text := d.packed(); string(text) != likely {
		return string(text)
	}
	return likely
}

// packed returns a plain field where it lies. It unpacks any other into new memory.
func (d *decoder) packed() []byte {
	ahead := *d
	if kind, number, last := ahead.piece(); kind == plainPiece && last {
		*d = ahead
		return d.take(number)
	}
	ahead = *d
	size := ahead.unpackedSize()
	if ahead.failed {
		d.fail()
		return nil
	}
	text := make([]byte, 0, size)
	for {
		kind, number, last := d.piece()
		switch kind {
		case plainPiece:
			text = append(text, d.take(number)...)
		case phrasePiece:
			text = append(text, phrases[number]...)
		case hexPiece:
			text = hex.AppendEncode(text, d.take(number))
		case base64Piece:
			at := len(text)
			text = text[:at+int(number)/3*4]
			base64.StdEncoding.Encode(text[at:], d.take(number))
		}
		if last {
			return text
		}
	}
}

// unpackedSize consumes a field, and checks it.
func (d *decoder) unpackedSize() (size int) {
	for {
		kind, number, last := d.piece()
		switch {
		case kind == plainPiece:
			size += len(d.take(number))
		case kind == phrasePiece && number < uint64(len(phrases)):
			size += len(phrases[number])
		case kind == hexPiece:
			size += 2 * len(d.take(number))
		case kind == base64Piece && number%3 == 0:
			size += len(d.take(number)) / 3 * 4
		default:
			d.fail()
		}
		if size > maxFrameBytes {
			d.fail()
		}
		if last {
			return size
		}
	}
}
