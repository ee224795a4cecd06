package runtime

import "github.com/memrt/memrt/runtime/internal/vfs"

// SetFiles has a store reach its directory through another file system.
func (o *Options) SetFiles(files vfs.FS) { o.files = files }
