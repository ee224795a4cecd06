// Package graph writes notes, nodes and edges, and reads nodes back.
//
// It may import the packages ingest and reads.
package graph

import (
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
)

const (
	defaultNodes = 10
	maxNodes     = 1000
)

// Service changes and reads the graph.
type Service struct {
	Log    log.Log
	Ingest *ingest.Service
	Reads  *reads.Service
}
