package sandbox

import (
	"fmt"
	"os"
	"sync"

	"github.com/memrt/memrt/runtime/internal/room"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	// unfiledBytes is what an engine's instances may hold before new overlays go to its file.
	unfiledBytes = 128 << 20
	// maxFiledBlocks bounds the file at 2 GiB.
	maxFiledBlocks = 2 << 30 / blockBytes
	// The file cannot give way to the log as other caches do, so it grows only on a disk with this much to spare.
	filingSpareBytes = 1 << 30
)

// overlayFile keeps overlays in blocks of a file with no name. The system then
// decides which stay in RAM, and reading one back costs far less than folding its events again.
type overlayFile struct {
	mu sync.Mutex
	// file is nil while no block is in use.
	file   *os.File
	blocks uint32
	free   []uint32
}

// filed is some bytes in an overlayFile. Its zero value holds none.
type filed struct {
	in     *overlayFile
	blocks []uint32
	size   int
}

// put stores content, unless it returns the zero value.
func (f *overlayFile) put(dir string, content []byte) filed {
	stored := filed{f, f.take(dir, (len(content)+blockBytes-1)/blockBytes), len(content)}
	if stored.blocks == nil || stored.transfer(content, f.file.WriteAt) != nil {
		stored.free()
	}
	return stored
}

func (f *overlayFile) take(dir string, count int) []uint32 {
	f.mu.Lock()
	defer f.mu.Unlock()
	fresh := uint32(max(0, count-len(f.free)))
	if dir == "" || count == 0 || fresh > 0 && (f.blocks+fresh > maxFiledBlocks || !room.Spares(vfs.OS(), dir, filingSpareBytes)) {
		return nil
	}
	if f.file == nil {
		fd, err := createUnnamed(dir)
		if err != nil {
			return nil
		}
		f.file = os.NewFile(uintptr(fd), "overlays")
	}
	kept := len(f.free) - (count - int(fresh))
	blocks := append(make([]uint32, 0, count), f.free[kept:]...)
	for f.free = f.free[:kept]; len(blocks) < count; f.blocks++ {
		blocks = append(blocks, f.blocks)
	}
	return blocks
}

// transfer reads or writes each run of consecutive blocks.
func (s *filed) transfer(content []byte, move func([]byte, int64) (int, error)) error {
	for first, end := 0, 1; first < len(s.blocks); first, end = end, end+1 {
		for end < len(s.blocks) && s.blocks[end] == s.blocks[end-1]+1 {
			end++
		}
		if _, err := move(content[first*blockBytes:min(end*blockBytes, len(content))], int64(s.blocks[first])*blockBytes); err != nil {
			return fmt.Errorf("the file of idle tenants' memory: %w", err)
		}
	}
	return nil
}

// read fills a buffer of the content's size.
func (s *filed) read(to []byte) error { return s.transfer(to, s.in.file.ReadAt) }

// free wipes the blocks and gives them back. The file is closed with its last.
func (s *filed) free() {
	if f := s.in; s.blocks != nil {
		_ = s.transfer(make([]byte, s.size), f.file.WriteAt) // What cannot be wiped goes when the file is closed.
		f.mu.Lock()
		defer f.mu.Unlock()
		f.free = append(f.free, s.blocks...)
		if len(f.free) == int(f.blocks) {
			_ = f.file.Close() // Nothing in it is wanted.
			f.file, f.blocks, f.free = nil, 0, nil
		}
	}
	*s = filed{}
}
