// Package recall finds the events that bear on a question. It asks the arms, has package
// rank fuse their answers, and reads the hits back: as a list, with what surrounds one
// of them, or as text for a prompt.
//
// It may import the packages reads, vectors, fate, captured and rank.
package recall

import (
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/vectors"
	"github.com/memrt/memrt/runtime/provider"
)

// Service answers questions.
type Service struct {
	Log        log.Log
	Setup      *setup.Service
	Reads      *reads.Service
	Vectors    *vectors.Service
	Background *background.Group
	// Reranker may be nil.
	Reranker provider.Reranker
}
