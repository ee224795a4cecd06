// Package delivery chooses what an agent is told at the start of a session and on each
// prompt, and records it, so that nothing is told twice.
//
// It may import the packages recall, curation, reads, replay, vectors, ingest and captured.
package delivery

import (
	"sync"

	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/vectors"
)

// Service writes and records deliveries.
type Service struct {
	Log      log.Log
	Ingest   *ingest.Service
	Reads    *reads.Service
	Curation *curation.Service
	Recall   *recall.Service
	Vectors  *vectors.Service

	// turns keeps two deliveries to one session from repeating each other.
	turns [64]sync.Mutex
}
