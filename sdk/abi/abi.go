// Package abi is the wire format between the memrt host and a plugin, which
// docs/internals/abi.md specifies byte by byte. Plugin authors use package sdk instead.
//
// It imports only the standard library.
package abi

// Version is the ABI version, which is part of every export's name.
const Version = 1

// The functions that a plugin exports.
const (
	// ExportBuffer is (size i32) -> i32. It returns the address of size bytes,
	// where the host writes the request of the next call.
	ExportBuffer = "memrt_v1_buffer"

	// The three calls are (size i32) -> i64. The argument is the length of the
	// request, and the result is the reply's address<<32 | length.
	ExportDescribe = "memrt_v1_describe"
	ExportApply    = "memrt_v1_apply"
	ExportQuery    = "memrt_v1_query"
)

// HostModule is the import module of the functions that the host offers.
const HostModule = "memrt_v1"
