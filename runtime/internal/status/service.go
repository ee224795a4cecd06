// Package status tells an operator how a store is doing: how far each projection has
// got, what is in hand, the counters, and whether the stored data is whole.
//
// It may import any feature that has a state to tell of.
package status

import (
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/cluster"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/extract"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/sinks"
	"github.com/memrt/memrt/runtime/internal/sources"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/vectors"
)

// Service gathers the state of the other features.
type Service struct {
	Log        *storage.Log
	Engine     *projection.Engine
	Setup      *setup.Service
	Plugins    *plugins.Service
	Eraser     *eraser.Service
	Ingest     *ingest.Service
	Reads      *reads.Service
	Vectors    *vectors.Service
	Agent      *agent.Service
	Extract    *extract.Service
	Spool      *spooler.Service
	Sources    *sources.Service
	Sinks      *sinks.Service
	Cluster    *cluster.Member
	Background *background.Group
	UserNews   *UserNews
}
