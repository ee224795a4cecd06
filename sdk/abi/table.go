package abi

// Table declares keyed rows that the host keeps on disk.
type Table struct {
	Name string `json:"name"`
	// Row is the schema of a row's value.
	Row *Schema `json:"row"`
}

// The limits of tables.
const (
	MaxTables   = 64
	MaxKeyBytes = 4 << 10
	MaxRowBytes = 1 << 20
	// MaxEventBytes bounds the keys and rows that one event writes. Each put or delete counts WriteOverheadBytes more.
	MaxEventBytes      = 16 << 20
	WriteOverheadBytes = 64
	// A scan returns at most MaxScanRows rows, and stops once it has passed MaxScanBytes.
	MaxScanRows  = 1024
	MaxScanBytes = 1 << 20
)

// The functions of [HostModule] that reach tables. Every parameter and result is
// an i32, and a table is its index in the manifest.
const (
	// ImportTableGet is (table, key, key_size) -> size. It leaves the row as the
	// pending result, or returns -1 if there is none.
	ImportTableGet = "table_get"
	// ImportTablePut is (table, key, key_size, row, row_size).
	ImportTablePut = "table_put"
	// ImportTableDelete is (table, key, key_size).
	ImportTableDelete = "table_delete"
	// ImportTableScan is (table, scan, scan_size) -> size. A scan is a u32 limit, a
	// u32 that is 1 for descending order, and three bytes: the first key, the key
	// after the last (empty for none), and a cursor (empty at first). It leaves as the pending
	// result the next cursor as bytes (empty at the end), and then each key and row as bytes.
	ImportTableScan = "table_scan"
	// ImportTableResult is (address). It copies the pending result there.
	ImportTableResult = "table_result"
)
