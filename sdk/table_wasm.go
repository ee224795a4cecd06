package sdk

import (
	"slices"
	"unsafe"
)

// The linker keeps these imports only in a plugin that calls them.

//go:wasmimport memrt_v1 table_get
//go:noescape
func hostTableGet(table uint32, key string) int32

//go:wasmimport memrt_v1 table_put
//go:noescape
func hostTablePut(table uint32, key string, row *byte, rowSize uint32)

//go:wasmimport memrt_v1 table_delete
//go:noescape
func hostTableDelete(table uint32, key string)

//go:wasmimport memrt_v1 table_scan
//go:noescape
func hostTableScan(table uint32, scan *byte, scanSize uint32) int32

//go:wasmimport memrt_v1 table_result
//go:noescape
func hostTableResult(address *byte)

// tableHost holds nothing here, where the imports reach the host.
type tableHost struct{}

func (tableHost) get(t *table, key string) (row []byte, found bool) {
	size := hostTableGet(t.index, key)
	if size < 0 {
		return nil, false
	}
	t.buffer = pendingResult(t.buffer, size)
	return t.buffer, true
}

func (tableHost) put(t *table, key string, row []byte) {
	hostTablePut(t.index, key, unsafe.SliceData(row), uint32(len(row)))
}

func (tableHost) delete(t *table, key string) { hostTableDelete(t.index, key) }

func (tableHost) scan(t *table, scan, reuse []byte) (page []byte) {
	return pendingResult(reuse, hostTableScan(t.index, unsafe.SliceData(scan), uint32(len(scan))))
}

func pendingResult(reuse []byte, size int32) []byte {
	result := slices.Grow(reuse[:0], int(size))[:size]
	hostTableResult(unsafe.SliceData(result))
	return result
}
