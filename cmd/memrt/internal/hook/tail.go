package hook

import (
	"bytes"
	"os"
	"syscall"

	"github.com/memrt/memrt/internal/unixpath"
)

// lastLines returns the whole lines in the last bytes of a file that an event points
// to, and whether that is all of it. It reads only a regular file that is not excluded.
func (r Rules) lastLines(path string, maxBytes int64) (lines []byte, whole bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || !unixpath.IsAbs(path) || r.Covering(unixpath.Clean(path)) != "" {
		return nil, false
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, false
	}
	lines = make([]byte, min(info.Size(), maxBytes))
	read, _ := file.ReadAt(lines, info.Size()-int64(len(lines))) // What could be read is enough.
	lines, whole = lines[:read], info.Size() <= maxBytes
	if !whole {
		_, lines, _ = bytes.Cut(lines, []byte("\n"))
	}
	return lines, whole
}
