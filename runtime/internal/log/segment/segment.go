package segment

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	segmentMagic       = "memrtseg"
	segmentSuffix      = ".seg"
	indexSuffix        = ".idx"
	stemFormat         = "%08d-%08x"
	segmentHeaderBytes = preambleBytes + idBytes + 4 + 4 + checksumBytes
)

// A segment is one file of frames.
type segment struct {
	number uint32
	// salt is random. It tells this file from any other with its number, and
	// keeps bytes inside an event from passing for a frame.
	salt uint32
	// version is that of its records. A new frame goes only in a segment of the latest.
	version uint32
	stem    string // the path less its suffix
	file    vfs.File
	// replaced is set before the file is closed for a copy to take its place.
	replaced *atomic.Bool

	// sizeBytes is where the last frame ends, and lastFrameAt where it begins.
	sizeBytes, lastFrameAt int64
	// indexedBytes is how much of the segment its index file covers.
	indexedBytes int64
	// obstacles is by tenant, and guarded by purgeMu.
	obstacles map[string]*obstacle
}

func newSalt() uint32 {
	var salt [4]byte
	rand.Read(salt[:])
	return le.Uint32(salt[:])
}

func (l *Log) newSegment(number, salt uint32) *segment {
	return &segment{
		number: number, salt: salt, version: formatVersion, replaced: new(atomic.Bool), stem: filepath.Join(l.dir, fmt.Sprintf(stemFormat, number, salt)),
		sizeBytes: segmentHeaderBytes, indexedBytes: segmentHeaderBytes, obstacles: map[string]*obstacle{},
	}
}

func (s *segment) path() string      { return s.stem + segmentSuffix }
func (s *segment) indexPath() string { return s.stem + indexSuffix }

func (s *segment) damage(at int64, reason string) error { return &damage{s.path(), at, reason} }

func (s *segment) header(logID [idBytes]byte) []byte {
	block := append(beginBlockOf(segmentMagic, s.version), logID[:]...)
	return endBlock(le.AppendUint32(le.AppendUint32(block, s.number), s.salt))
}

func (s *segment) open(fsys vfs.FS) (err error) {
	s.file, err = fsys.Open(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return s.damage(0, "the manifest lists this segment, but the file is missing")
	}
	return err
}

// check returns the size of the file, once it has seen that this is the right
// file and that it reaches as far as it must. It learns the version.
func (s *segment) check(logID [idBytes]byte, wantBytes int64) (fileBytes int64, err error) {
	header := make([]byte, segmentHeaderBytes)
	if err := s.readAt(header, 0); err != nil {
		return 0, err
	}
	if _, err := blockBody(s.path(), segmentMagic, header); err != nil {
		return 0, err
	}
	s.version = versionOf(header)
	if !bytes.Equal(header, s.header(logID)) {
		return 0, s.damage(preambleBytes, "the header is that of another segment or log")
	}
	if fileBytes, err = s.file.Size(); err == nil && fileBytes < wantBytes {
		err = s.damage(fileBytes, fmt.Sprintf("the file ends there, but %d bytes were stored", wantBytes))
	}
	return fileBytes, err
}

// readAt reads bytes that must be there.
func (s *segment) readAt(buffer []byte, at int64) error {
	n, err := s.file.ReadAt(buffer, at)
	switch {
	case errors.Is(err, io.EOF):
		return s.damage(at+int64(n), "the file is cut short")
	case errors.Is(err, fs.ErrClosed) && s.replaced.Load():
		return errReplaced
	case errors.Is(err, fs.ErrClosed):
		return errClosed
	}
	return err
}
