// Package sources follows topics that other teams write, and admits their records as
// events, in order of time. Package source maps a record, and has the format of a topic's positions.
//
// It may import the packages source, broker, ingest, eraser, replay, plugins and storage.
package sources

import (
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// Config is what the service is given.
type Config struct {
	Log        *storage.Log
	Ingest     *ingest.Service
	Eraser     *eraser.Service
	Background *background.Group
}

// Service has a follower for each source, and a merger for those that share a tenant.
type Service struct {
	Config
	followers []*sourceFollower
	mergers   []*merger
}
