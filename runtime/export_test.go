package runtime

import (
	"github.com/memrt/memrt/runtime/internal/hosting"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// Hosted has the calls that a server makes.
func (s *Store) Hosted() hosting.Store { return hosted{s} }

// SetFiles has a store reach its directory through another file system.
func (o *Options) SetFiles(files vfs.FS) { o.files = files }

// OnFiles returns options for a store in memory, on a file system that a test can crash.
func OnFiles(o Options, files *vfs.Mem, segmentBytes int64) Options {
	o.InMemory, o.files, o.segmentBytes = true, files, segmentBytes
	return o
}
