package schemaregistry

import (
	"encoding/binary"
	"fmt"

	"github.com/memrt/memrt/runtime/internal/source"
)

// The headers that name a schema in place of a prefix.
const keyHeader, valueHeader = "__key_schema_id", "__value_schema_id"

// schemaID is a first byte of 0 and a number of four bytes, or a 1 and a GUID.
type schemaID string

var idBytes = []int{1 + 4, 1 + 16}

func cutID(data []byte) (id schemaID, rest []byte, ok bool) {
	if len(data) == 0 || int(data[0]) >= len(idBytes) || len(data) < idBytes[data[0]] {
		return "", nil, false
	}
	size := idBytes[data[0]]
	return schemaID(data[:size]), data[size:], true
}

func (id schemaID) String() string {
	b := []byte(id[1:])
	if id[0] == 0 {
		return fmt.Sprint(binary.BigEndian.Uint32(b))
	}
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// isPossible is false for a negative id, which a registry takes for a wrong path and not for an unknown schema.
func (id schemaID) isPossible() bool { return id[0] != 0 || id[1] < 0x80 }

func (id schemaID) path() string {
	if id[0] == 0 {
		return "schemas/ids/" + id.String()
	}
	return "schemas/guids/" + id.String()
}

// frame is a key or a value, and the schema that it names.
type frame struct {
	id schemaID
	// header is what follows the id in a header, and nil for an id before the data.
	header, data []byte
}

func frameOf(r *source.Record, headerName string, data []byte) (f frame, ok bool) {
	if data == nil {
		return f, false
	}
	if f.id, f.header, ok = cutID(r.Header(headerName)); ok {
		f.data = data
		return f, true
	}
	// Only a header has a GUID. An older registry has no route for one, so the source would wait at any binary key.
	f.id, f.data, ok = cutID(data)
	return f, ok && f.id[0] == 0
}
