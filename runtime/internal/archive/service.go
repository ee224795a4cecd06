// Package archive moves whole logs: export and import, backup and restore, a copy to
// another kind of log, and the repair of a damaged one.
//
// It may import the logs, and the packages storage, eraser, ingest and spooler.
package archive

import (
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// Service exports from an open store, and imports into one.
type Service struct {
	Log    *storage.Log
	Eraser *eraser.Service
	Ingest *ingest.Service
	Spool  *spooler.Service
}
