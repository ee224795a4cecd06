package bind

import (
	"bytes"
	"encoding/json"
	"testing"
)

// richRow binds JSON as a row, and returns it with a binder whose table has that schema.
func richRow(t testing.TB) (*Binder, []byte) {
	b, err := New([]byte(manifestAdding(`"tables":[{"name":"t","row":` + richSchema + `}]`)))
	if err != nil {
		t.Fatal(err)
	}
	e := encoder{root: []byte(richPayload)}
	if m := e.value(b.rows[0], e.root); m != nil {
		t.Fatal(m)
	}
	return b, e.out
}

func TestARowsJSONBindsToTheSameRow(t *testing.T) {
	b, row := richRow(t)
	text, m := b.RowJSON(0, row)
	e := encoder{root: text}
	if m != nil || e.value(b.rows[0], text) != nil || !bytes.Equal(e.out, row) {
		t.Errorf("the row became %s, %v", text, m)
	}
	for length := range row {
		if _, m := b.RowJSON(0, row[:length]); m == nil || m.Error() != "row is cut short" {
			t.Errorf("%d bytes of the row gave %v", length, m)
		}
	}
	if _, m := b.RowJSON(0, append(row, 0)); m == nil {
		t.Error("a byte after the row went unseen")
	}
}

func FuzzRow(f *testing.F) {
	b, row := richRow(f)
	for i := range row {
		f.Add(append(append(bytes.Clone(row[:i]), 0xff), row[i+1:]...))
	}
	f.Fuzz(func(t *testing.T, row []byte) {
		if text, m := b.RowJSON(0, row); m == nil && !json.Valid(text) {
			t.Errorf("%q became %s", row, text)
		}
	})
}
