package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

var errShort = errors.New("it ends too soon")

// AppendJSON writes one value as compact JSON, with unions unwrapped. An error quotes none of the data.
func (s *Schema) AppendJSON(out, data []byte) ([]byte, error) {
	// The registry's serialisers write a whole record of bytes with no length.
	if s.kind == kindBytes && s.Form == logical.Plain {
		return logical.AppendBytes(out, data), nil
	}
	d := decoder{in: data, out: out, limit: logical.LimitFor(data)}
	d.value(s, 0)
	if d.err == nil && len(d.in) > 0 {
		return out, errors.New("it goes on past the end of its value")
	}
	return d.out, d.err
}

// decoder keeps its first error, after which it reads only zeros.
type decoder struct {
	in, out []byte
	limit   logical.Limit
	err     error
}

func (d *decoder) fail(err error) {
	if d.err == nil && err != nil {
		d.in, d.err = nil, err
	}
}

// put takes the result of a writer that can fail.
func (d *decoder) put(out []byte, err error) {
	d.out = out
	d.fail(err)
}

func (d *decoder) long() int64 {
	n, size := binary.Varint(d.in)
	switch {
	case size == 0:
		d.fail(errShort)
	case size < 0:
		d.fail(errors.New("a number is past 64 bits"))
	default:
		d.in = d.in[size:]
		return n
	}
	return 0
}

func (d *decoder) take(size int64) []byte {
	if size < 0 || size > int64(len(d.in)) {
		d.fail(errShort)
		return nil
	}
	taken := d.in[:size]
	d.in = d.in[size:]
	return taken
}

func (d *decoder) bytes() []byte { return d.take(d.long()) }

// index reads the choice of a union's branch or an enum's symbol.
func (d *decoder) index(choices int) (int, bool) {
	i := d.long()
	if i < 0 || i >= int64(choices) {
		d.fail(errors.New("a union or an enum has no such choice"))
	}
	return int(i), d.err == nil
}

func (d *decoder) value(s *Schema, depth int) {
	d.fail(d.limit.Check(d.out, depth))
	switch {
	case d.err != nil:
	case s.kind == kindUnion:
		if i, ok := d.index(len(s.inner)); ok {
			d.value(s.inner[i], depth+1)
		}
	case s.Form == logical.VariableDecimal:
		scale := d.long()
		d.put(logical.AppendDecimal(d.out, d.bytes(), scale))
	case s.kind == kindRecord:
		d.record(s, depth)
	case s.kind == kindArray:
		d.blocks(s, '[', ']', depth)
	case s.kind == kindMap:
		d.blocks(s, '{', '}', depth)
	default:
		d.scalar(s)
	}
}

func (d *decoder) record(s *Schema, depth int) {
	d.out = append(d.out, '{')
	for i := range s.fields {
		if i > 0 {
			d.out = append(d.out, ',')
		}
		d.out = append(d.out, s.fields[i].label...)
		d.value(s.fields[i].schema, depth+1)
		if d.err != nil {
			if _, located := errors.AsType[*fieldError](d.err); !located {
				d.err = &fieldError{s.fields[i].name, d.err}
			}
			return
		}
	}
	d.out = append(d.out, '}')
}

// fieldError names the innermost field that could not be read.
type fieldError struct {
	name  string
	cause error
}

func (e *fieldError) Error() string { return fmt.Sprintf("%v, at the field %.80s", e.cause, e.name) }

func (d *decoder) blocks(s *Schema, open, end byte, depth int) {
	d.out = append(d.out, open)
	start := len(d.out)
	for count := d.long(); count != 0; count = d.long() {
		items := uint64(count)
		if count < 0 {
			items = -items
			d.long() // The block's size in bytes, which is for skipping it.
		}
		for ; items > 0 && d.err == nil; items-- {
			if len(d.out) > start {
				d.out = append(d.out, ',')
			}
			if s.kind == kindMap {
				d.put(logical.AppendString(d.out, d.bytes()))
				d.out = append(d.out, ':')
			}
			d.value(s.inner[0], depth+1)
		}
	}
	d.out = append(d.out, end)
}

func (d *decoder) scalar(s *Schema) {
	switch s.kind {
	case kindBoolean:
		if b := d.take(1); b != nil && b[0] <= 1 {
			d.out = strconv.AppendBool(d.out, b[0] == 1)
		} else {
			d.fail(errors.New("a boolean is neither 0 nor 1"))
		}
	case kindInt, kindLong:
		d.integer(s)
	case kindFloat:
		if b := d.take(4); b != nil {
			d.out = logical.AppendFloat(d.out, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))), 32)
		}
	case kindDouble:
		if b := d.take(8); b != nil {
			d.out = logical.AppendFloat(d.out, math.Float64frombits(binary.LittleEndian.Uint64(b)), 64)
		}
	case kindString:
		d.put(logical.AppendString(d.out, d.bytes()))
	case kindEnum:
		if i, ok := d.index(len(s.symbols)); ok {
			d.put(logical.AppendString(d.out, s.symbols[i]))
		}
	case kindBytes:
		d.binary(s, d.bytes())
	case kindFixed:
		d.binary(s, d.take(int64(s.sizeBytes)))
	default:
		d.out = append(d.out, "null"...)
	}
}

func (d *decoder) integer(s *Schema) {
	n := d.long()
	if s.kind == kindInt && int64(int32(n)) != n {
		d.fail(errors.New("an int is past 32 bits"))
	}
	d.out = s.AppendCount(d.out, n)
}

func (d *decoder) binary(s *Schema, b []byte) {
	if d.err != nil {
		return
	}
	switch s.Form {
	case logical.Decimal:
		d.put(logical.AppendDecimal(d.out, b, s.scale))
	case logical.BigDecimal:
		inner := decoder{in: b}
		unscaled, scale := inner.bytes(), inner.long()
		d.fail(inner.err)
		d.put(logical.AppendDecimal(d.out, unscaled, scale))
	case logical.UUID:
		d.out = fmt.Appendf(d.out, `"%x-%x-%x-%x-%x"`, b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	case logical.Duration:
		part := binary.LittleEndian.Uint32
		d.out = fmt.Appendf(d.out, `{"months":%d,"days":%d,"milliseconds":%d}`, part(b), part(b[4:]), part(b[8:]))
	default:
		d.out = logical.AppendBytes(d.out, b)
	}
}
