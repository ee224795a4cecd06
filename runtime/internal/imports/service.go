// Package imports decides what an import of a user's files adds to a store that is in use:
// which turns of a history are new, and which notes a Markdown file adds or replaces.
//
// It may import the packages ingest, spooler, curation, graph, captured and markdown.
package imports

import (
	"github.com/memrt/memrt/runtime/internal/curation"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/spooler"
)

// Service holds what is imported against what is stored.
type Service struct {
	Log      log.Log
	Ingest   *ingest.Service
	Spool    *spooler.Service
	Curation *curation.Service
}
