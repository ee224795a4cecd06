package bind

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/memrt/memrt/sdk/abi"
)

// RowJSON returns a row of a table as compact JSON, or says where it breaks the
// table's schema. Bytes in a string that are not UTF-8 become U+FFFD.
func (b *Binder) RowJSON(table int, row []byte) ([]byte, *Mismatch) {
	d := decoder{in: abi.NewReader(row), out: make([]byte, 0, 2*len(row))}
	m := d.value(b.rows[table], d.in.Kind())
	switch {
	case d.in.Err() != nil:
		m = mismatch("is cut short")
	case m == nil && d.in.More():
		m = mismatch("has bytes after its value")
	case m == nil:
		// Ranges, choices and required members are the encoder's to check.
		m = (&Checker{b.rows[table]}).Check(d.out)
	}
	if m != nil {
		return nil, m.within("row")
	}
	return d.out, nil
}

// decoder turns values in the wire format back into JSON.
type decoder struct {
	in  abi.Reader
	out []byte
}

func (s *shape) takes(kind abi.Kind) bool {
	return kind == s.kind || kind == abi.Null && s.nullable || kind == abi.False && s.kind == abi.True || kind == abi.Uint && s.kind == abi.Int
}

func (d *decoder) value(s *shape, kind abi.Kind) *Mismatch {
	if !s.takes(kind) {
		return mismatch("is a value of kind %d, where its schema has kind %d", kind, s.kind)
	}
	switch kind {
	case abi.Null:
		d.out = append(d.out, "null"...)
	case abi.False, abi.True:
		d.out = strconv.AppendBool(d.out, kind == abi.True)
	case abi.Int:
		d.out = strconv.AppendInt(d.out, int64(d.in.Uint64()), 10)
	case abi.Uint:
		d.out = strconv.AppendUint(d.out, d.in.Uint64(), 10)
	case abi.Float:
		return d.float(d.in.Float64())
	case abi.String:
		d.text(d.in.Bytes())
	case abi.Bytes:
		d.out = append(base64.StdEncoding.AppendEncode(append(d.out, '"'), d.in.Bytes()), '"')
	case abi.Time:
		d.out = append(d.in.Time().AppendFormat(append(d.out, '"'), time.RFC3339Nano), '"')
	case abi.List, abi.Map:
		return d.items(s)
	case abi.Object:
		return d.object(s)
	default:
		return d.raw(d.in.Bytes())
	}
	return nil
}

func (d *decoder) float(f float64) *Mismatch {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return mismatch("is not a finite number")
	}
	text, _ := json.Marshal(f) // It is finite.
	d.out = append(d.out, text...)
	return nil
}

func (d *decoder) text(text []byte) {
	if !slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c == '"' || c == '\\' }) && utf8.Valid(text) {
		d.out = append(append(append(d.out, '"'), text...), '"')
		return
	}
	quoted, _ := json.Marshal(string(text)) // Every string has a JSON form.
	d.out = append(d.out, quoted...)
}

func (d *decoder) raw(text []byte) *Mismatch {
	out := bytes.NewBuffer(d.out)
	if json.Compact(out, text) != nil || !utf8.Valid(text) {
		return mismatch("is not valid JSON")
	}
	d.out = out.Bytes()
	return nil
}

func (d *decoder) items(s *shape) *Mismatch {
	brackets := "[]"
	if s.kind == abi.Map {
		brackets = "{}"
	}
	d.out = append(d.out, brackets[0])
	for i := range d.in.Uint32() {
		if i > 0 {
			d.out = append(d.out, ',')
		}
		var name []byte
		if s.kind == abi.Map {
			name = d.in.Bytes()
			d.member(name)
		}
		switch m := d.value(s.item, d.in.Kind()); {
		case m != nil && s.kind == abi.Map:
			return m.within(clip(name))
		case m != nil:
			return m.within(fmt.Sprintf("[%d]", i))
		}
	}
	d.out = append(d.out, brackets[1])
	return nil
}

func (d *decoder) member(name []byte) {
	d.text(name)
	d.out = append(d.out, ':')
}

func (d *decoder) object(s *shape) *Mismatch {
	if count := d.in.Uint32(); uint64(count) != uint64(len(s.properties)) {
		return mismatch("has %d values, where its schema has %d properties", count, len(s.properties))
	}
	d.out = append(d.out, '{')
	start := len(d.out)
	for _, p := range s.properties {
		kind := d.in.Kind()
		if kind == abi.Absent {
			continue
		}
		if len(d.out) > start {
			d.out = append(d.out, ',')
		}
		d.member([]byte(p.name))
		if m := d.value(p.shape, kind); m != nil {
			return m.within(p.name)
		}
	}
	d.out = append(d.out, '}')
	return nil
}
