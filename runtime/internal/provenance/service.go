// Package provenance records decisions with the memories that led to them, traces a
// decision or a memory to its sources and its end, and says where a recall loses a memory.
//
// It may import any feature that writes or reads memories.
package provenance

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/delivery"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/vectors"
)

// Service answers why, and why not.
type Service struct {
	Log      log.Log
	Ingest   *ingest.Service
	Reads    *reads.Service
	Recall   *recall.Service
	Vectors  *vectors.Service
	Plugins  *plugins.Service
	Agent    *agent.Service
	Spool    *spooler.Service
	Delivery *delivery.Service
}

// tracer follows events for one answer.
type tracer struct {
	*fate.Tracer
	service *Service
	// ancestorCount counts the sources that have been traced.
	ancestorCount int
}

func (s *Service) trace(ctx context.Context, at projection.Point) (*tracer, error) {
	t, err := fate.Trace(ctx, s.Reads, at)
	return &tracer{Tracer: t, service: s}, err
}
