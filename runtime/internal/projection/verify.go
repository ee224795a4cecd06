package projection

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/memrt/memrt/runtime/internal/sandbox"
)

// Verify checks the checksums of every image and segment, and of the table store. It
// returns how many images and segments there are, and what is wrong with any of it.
func (e *Engine) Verify(ctx context.Context) (count int, problems []string, err error) {
	err = walk(e.FS, e.Dir, fileDepth, func(path string) error {
		if c, ok := parseCheckpoint(filepath.Base(path)); !ok || c.suffix == rowsSuffix {
			return nil
		}
		count++
		if err := withFile(e.FS, path, checkFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, fmt.Sprintf("%s: %v; no event is lost, and `memrt plugin rebuild` replaces it", path, err))
		}
		return ctx.Err()
	})
	if err != nil {
		return count, problems, err
	}
	life := e.tables.life()
	damage, err := e.tables.Verify(ctx)
	for _, problem := range damage {
		problems = append(problems, problem+"; no event is lost, and the tables are now folded again")
	}
	// The first of those are the store's notes, of damage that it has mended already.
	if len(damage) > len(e.tables.Notes()) && err == nil {
		err = e.discardTables(life, errors.New(damage[len(damage)-1]))
	}
	return count, problems, err
}

func checkFile(r io.Reader) error {
	r = bufio.NewReaderSize(r, bufferBytes)
	h, err := readHeader(r)
	switch {
	case err != nil:
		return err
	case h.Segment != nil:
		_, err = readSegment(h, r)
		return err
	}
	return sandbox.CheckImage(r)
}

// Decode returns all that an image or a segment holds, uncompressed, so that it can be searched.
func Decode(content []byte) ([]byte, error) {
	r := bytes.NewReader(content)
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if h.Segment == nil {
		plain := bytes.NewBuffer(h.encode())
		err := sandbox.DecodeImage(plain, r)
		return plain.Bytes(), err
	}
	s, err := readSegment(h, r)
	if err != nil {
		return nil, err
	}
	return slices.Concat(h.encode(), s.content()), nil
}
