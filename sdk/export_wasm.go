package sdk

import (
	"runtime/debug"
	"unsafe"

	"github.com/memrt/memrt/sdk/abi"
)

// The host reads and writes these between calls, so they must stay reachable.
var request, reply []byte

// keptRequestBytes is the largest request buffer that is reused. A larger one
// would weigh on every checkpoint for the sake of one large event.
const keptRequestBytes = 1 << 20

// spareRequestBytes bounds the room that a buffer has for a larger request. It is
// lost where the plugin keeps the buffer, as it may a segment.
const spareRequestBytes = 32 << 10

//go:wasmexport memrt_v1_buffer
func exportBuffer(size uint32) unsafe.Pointer {
	if uint32(cap(request)) < size || request == nil || cap(request) > keptRequestBytes {
		request = make([]byte, size, max(size+min(size/4, spareRequestBytes), 1024))
	}
	request = request[:size]
	return unsafe.Pointer(unsafe.SliceData(request))
}

//go:wasmexport memrt_v1_describe
func exportDescribe(size uint32) uint64 { return serve(abi.ExportDescribe, size) }

//go:wasmexport memrt_v1_apply
func exportApply(size uint32) uint64 {
	if hasTables() {
		return serve(abi.ExportApply, size)
	}
	appliedBytes += uint64(size)
	if appliedBytes <= rangeBytes && exported != nil && exported.manifest.Segments {
		debug.SetGCPercent(rangeCollectorPercent)
	} else {
		debug.SetGCPercent(collectorPercent)
	}
	defer holdCollector()
	location := serve(abi.ExportApply, size)
	if message, _ := abi.Parse(request); message.Section(abi.TagSegment) != nil {
		request = nil // The plugin may have kept the segment.
	}
	clear(request) // The events' text would be a fifth of what a small tenant holds.
	return location
}

//go:wasmexport memrt_v1_query
func exportQuery(size uint32) uint64 { return serve(abi.ExportQuery, size) }

func serve(export string, size uint32) uint64 {
	reply = exported.Call(export, request[:size])
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(reply))))<<32 | uint64(len(reply))
}

// collectorPercent is below Go's default because linear memory never shrinks,
// and all of it goes into a checkpoint.
const collectorPercent = 50

// Most instances of a plugin with segments fold one range, and are dropped. At
// rangeCollectorPercent a small heap gets that far with no collection.
const rangeCollectorPercent, rangeBytes = 300, 4 << 20

// appliedBytes counts those of the requests to apply.
var appliedBytes uint64

// holdCollector finishes any collection under way and starts no other until
// the next batch. A query's garbage goes with its view, so collecting it would
// only add to the query's latency.
func holdCollector() { debug.SetGCPercent(-1) }

// tablesCollectorPercent lets most batches and queries end before a collection begins.
const tablesCollectorPercent = 200

// prepareCollector sets the collector for the first call. With tables it is never held:
// no checkpoint holds the memory, and a query may scan more rows than would fit in it.
func prepareCollector() {
	holdCollector()
	if hasTables() {
		debug.SetGCPercent(tablesCollectorPercent)
	}
}

func hasTables() bool { return exported != nil && len(exported.manifest.Tables) > 0 }
