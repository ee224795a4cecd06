package plainjson

import "strconv"

// Reader reads valid JSON whose layout is known in advance, many times sooner than
// encoding/json. At any other layout it fails, and the caller turns to that package.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader returns a reader at the start of data.
func NewReader(data []byte) *Reader { return &Reader{rest: data} }

// Done reports whether everything was read, and was as expected.
func (r *Reader) Done() bool { return !r.failed && len(r.rest) == 0 }

// Accept passes a text if it comes next, and reports whether it did.
func (r *Reader) Accept(text string) bool {
	if r.failed || len(r.rest) < len(text) || string(r.rest[:len(text)]) != text {
		return false
	}
	r.rest = r.rest[len(text):]
	return true
}

// Expect passes a text that must come next.
func (r *Reader) Expect(text string) { r.failed = !r.Accept(text) }

// List calls item at each value of an array.
func (r *Reader) List(item func()) {
	r.Expect("[")
	for first := true; !r.failed && !r.acceptByte(']'); first = false {
		r.failed = !first && !r.acceptByte(',')
		item()
	}
}

func (r *Reader) acceptByte(b byte) bool {
	if len(r.rest) == 0 || r.rest[0] != b {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

// Uint reads a whole number from zero to most, of up to 19 digits.
func (r *Reader) Uint(most uint64) (n uint64) {
	const maxDigits = 19
	i := 0
	for ; i < len(r.rest) && r.rest[i]-'0' <= 9; i++ {
		n = 10*n + uint64(r.rest[i]-'0')
	}
	r.rest, r.failed = r.rest[i:], r.failed || i == 0 || i > maxDigits || n > most
	return n
}

// Float reads a number that has no exponent.
func (r *Reader) Float() float64 {
	i := 0
	for i < len(r.rest) && (r.rest[i]-'0' <= 9 || r.rest[i] == '.' || r.rest[i] == '-') {
		i++
	}
	n, err := strconv.ParseFloat(string(r.rest[:i]), 64)
	r.rest, r.failed = r.rest[i:], r.failed || err != nil
	return n
}
