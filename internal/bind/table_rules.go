package bind

import (
	"fmt"

	"github.com/memrt/memrt/sdk/abi"
)

// TableFault is a plugin's misuse of its tables, which stops it.
type TableFault struct {
	Kind   TableFaultKind
	Reason string
}

func (f *TableFault) Error() string { return f.Reason }

// TableFaultKind sorts the ways to misuse a table.
type TableFaultKind int

// The kinds of [TableFault].
const (
	BadTableCall TableFaultKind = iota
	PastTableLimit
	WriteInQuery
)

func tableFault(kind TableFaultKind, format string, args ...any) error {
	return &TableFault{kind, fmt.Sprintf(format, args...)}
}

// TableRules holds the table calls of one event, or of one query, to the ABI.
// Its errors are each a *[TableFault].
type TableRules struct {
	Declared []abi.Table
	// InHandler is false in a query.
	InHandler bool

	writtenBytes int
}

// CheckRead checks a table's index, and keys that are to be looked for in it.
func (r *TableRules) CheckRead(table uint32, keys ...[]byte) error {
	if uint64(table) >= uint64(len(r.Declared)) {
		return tableFault(BadTableCall, "it used table %d, but has declared %d", table, len(r.Declared))
	}
	for _, key := range keys {
		if len(key) > abi.MaxKeyBytes {
			return tableFault(PastTableLimit, "a key of the table %s is %d bytes, and the limit is %d", r.Declared[table].Name, len(key), abi.MaxKeyBytes)
		}
	}
	return nil
}

// CountWrite checks a put, or a delete if row is nil, and counts it against the event's limit.
func (r *TableRules) CountWrite(table uint32, key, row []byte) error {
	if err := r.CheckRead(table, key); err != nil {
		return err
	}
	name := r.Declared[table].Name
	r.writtenBytes += len(key) + len(row) + abi.WriteOverheadBytes
	switch {
	case !r.InHandler:
		return tableFault(WriteInQuery, "a query cannot write, but it wrote to the table %s: write in a handler", name)
	case len(row) > abi.MaxRowBytes:
		return tableFault(PastTableLimit, "a row of the table %s is %d bytes, and the limit is %d", name, len(row), abi.MaxRowBytes)
	case r.writtenBytes > abi.MaxEventBytes:
		return tableFault(PastTableLimit, "it wrote more than %d MiB to its tables for one event", abi.MaxEventBytes>>20)
	}
	return nil
}

// SeveralOwners is the fault of a query that gets a key which several entities hold.
func (r *TableRules) SeveralOwners(table uint32) error {
	return tableFault(BadTableCall,
		"several entities have a row under the key that it asked the table %s for: put the entity in the key, or scan for them all", r.Declared[table].Name)
}

// Scan is a plugin's request for a page of rows, and that page in the making.
type Scan struct {
	// To is the key after the last, or empty for none. Cursor is empty at first.
	From, To, Cursor []byte
	Descending       bool

	rowsLeft uint32
	rows     []byte
}

// ReadScan checks a request, and makes scan its empty page. The keys alias the request.
func (r *TableRules) ReadScan(scan *Scan, table uint32, request []byte) error {
	fields := abi.NewReader(request)
	scan.rowsLeft, scan.Descending, scan.rows = min(fields.Uint32(), abi.MaxScanRows), fields.Uint32() == 1, scan.rows[:0]
	scan.From, scan.To, scan.Cursor = fields.Bytes(), fields.Bytes(), fields.Bytes()
	if fields.Err() != nil || scan.rowsLeft == 0 {
		return tableFault(BadTableCall, "it asked for a scan that is malformed, or of no rows")
	}
	return r.CheckRead(table, scan.From, scan.To)
}

// Add puts a row on the page, and reports whether there is room for another.
func (s *Scan) Add(key, row []byte) bool {
	s.rows = abi.AppendBytes(abi.AppendBytes(s.rows, key), row)
	s.rowsLeft--
	return s.rowsLeft > 0 && len(s.rows) < abi.MaxScanBytes
}

// AppendPage appends the page as the plugin gets it, with the cursor of the next.
func (s *Scan) AppendPage(dst, cursor []byte) []byte {
	return append(abi.AppendBytes(dst, cursor), s.rows...)
}
