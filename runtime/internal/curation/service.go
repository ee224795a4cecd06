// Package curation is how a person looks after a project's memory: it lists what lasts,
// pins memories, and reads the rules and pins that every session is told.
//
// It may import the packages ingest, reads, replay, users and captured.
package curation

import (
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// Service lists and pins memories. It keeps nothing but what is in the log.
type Service struct {
	Log    log.Log
	Ingest *ingest.Service
	Reads  *reads.Service

	// through is the last offset that pins, rules and records are read up to, and 0 the head.
	through uint64
}

// At returns a service that reads pins, rules and records as they were at a point.
func (s *Service) At(at projection.Point) *Service {
	then := *s
	then.through = reads.Through(at)
	return &then
}
