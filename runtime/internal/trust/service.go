// Package trust writes claims and ends them: facts, corrections and retractions,
// lessons, approved records, and the policy of whose word settles a dispute.
//
// It may import the packages ingest, reads, replay, graph and captured.
package trust

import (
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// Service stores claims, and guards them from those who may not end them.
type Service struct {
	Log    log.Log
	Ingest *ingest.Service
	Reads  *reads.Service
}
