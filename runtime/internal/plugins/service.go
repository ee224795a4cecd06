// Package plugins is what an operator or a plugin's author does with plugins and schemas:
// install, upgrade, roll back, inspect, compare, try, and deal with dead letters.
//
// It may import the engine, the registry, and the packages setup, reads, eraser and ingest.
package plugins

import (
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
)

// Service changes the setup, and describes it.
type Service struct {
	Log        log.Log
	Engine     *projection.Engine
	Setup      *setup.Service
	Reads      *reads.Service
	Eraser     *eraser.Service
	Background *background.Group
	// MemoryBytes bounds a module while it is asked for its manifest.
	MemoryBytes uint64

	// underWay is the install that has the admin turn, if any.
	underWay atomic.Pointer[underWay]
}
