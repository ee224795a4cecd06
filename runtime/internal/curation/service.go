// Package curation is how a person looks after a project's memory: it lists what lasts,
// pins memories, and reads the rules and pins that every session is told.
//
// It may import the packages ingest, reads, replay and captured.
package curation

import (
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// Service lists and pins memories. It keeps nothing but what is in the log.
type Service struct {
	Log    log.Log
	Ingest *ingest.Service
	Reads  *reads.Service
}
