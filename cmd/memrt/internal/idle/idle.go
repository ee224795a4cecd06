// Package idle gives a daemon's garbage back to the system when a burst of work ends. Go
// would keep it for minutes, with the compiled plugins that only a collection unmaps.
//
// It imports only the standard library.
package idle

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// rest is how long the process must have been quiet. It outlasts the unloading of unused plugins.
	rest = 8 * time.Second
	// A second in which less than quietBytes is allocated is quiet, and burstBytes are worth a collection.
	quietBytes, burstBytes = 1 << 20, 64 << 20
)

// FreeMemory works until ctx ends.
func FreeMemory(ctx context.Context) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var last, freedAt uint64
	for busyAt, ticks := time.Now(), time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(allocated)
		total := allocated[0].Value.Uint64()
		if total-last >= quietBytes {
			busyAt = time.Now()
		} else if time.Since(busyAt) >= rest && total-freedAt >= burstBytes {
			debug.FreeOSMemory()
			freedAt = total
		}
		last = total
	}
}
