// Package backup is the format of a backup: one Zstandard stream of JSON Lines,
// with a header, the events, and a trailer that vouches for them.
//
// It may import runtime/event and package fault.
package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
)

const (
	format = 1
	// maxLineBytes holds the largest event, with its names escaped.
	maxLineBytes = 2 * event.MaxBytes
)

type header struct {
	Format  int       `json:"memrt_backup"`
	BegunAt time.Time `json:"begun_at"`
}

// The trailer has the SHA-256 of all the lines before it.
type trailer struct {
	SHA256 string `json:"memrt_backup_end"`
}

// Write writes a backup. The system tenant's events have no tenant_id.
func Write(w io.Writer, events iter.Seq2[event.Event, error]) error {
	compressor, err := zstd.NewWriter(w)
	if err != nil {
		return err
	}
	defer compressor.Close()
	sum := sha256.New()
	encoder := json.NewEncoder(io.MultiWriter(compressor, sum))
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(header{format, time.Now().UTC()}); err != nil {
		return err
	}
	for e, err := range events {
		if err == nil {
			err = encoder.Encode(e)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(encoder.Encode(trailer{hex.EncodeToString(sum.Sum(nil))}), compressor.Close())
}

// Read yields a backup's events. None can be relied on until the sequence has
// ended without an error. One that is the file's fault is an event.ErrInvalid.
func Read(r io.Reader) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		if err := read(r, yield); err != nil {
			yield(event.Event{}, err)
		}
	}
}

func read(r io.Reader, yield func(event.Event, error) bool) error {
	decompressor, err := zstd.NewReader(r)
	if err != nil {
		return err
	}
	defer decompressor.Close()
	lines, sum := bufio.NewScanner(decompressor), sha256.New()
	lines.Buffer(nil, maxLineBytes)
	if err := readHeader(lines); err != nil {
		return err
	}
	for count := 0; ; count++ {
		sum.Write(lines.Bytes())
		sum.Write([]byte("\n"))
		if !lines.Scan() || lines.Err() != nil {
			return broken(lines.Err(), count)
		}
		if bytes.HasPrefix(lines.Bytes(), []byte(`{"memrt_backup_end"`)) {
			var t trailer
			if json.Unmarshal(lines.Bytes(), &t) != nil || t.SHA256 != hex.EncodeToString(sum.Sum(nil)) || lines.Scan() {
				return broken(errors.New("its checksum is wrong"), count)
			} else if lines.Err() != nil {
				return broken(lines.Err(), count)
			}
			return nil
		}
		e, err := event.Parse(lines.Bytes())
		if err != nil {
			return broken(err, count)
		}
		if !yield(e, nil) {
			return nil
		}
	}
}

func readHeader(lines *bufio.Scanner) error {
	var h header
	found := lines.Scan() && json.Unmarshal(lines.Bytes(), &h) == nil && h.Format > 0
	switch err := lines.Err(); {
	case err != nil && !errors.Is(err, zstd.ErrMagicMismatch):
		return broken(err, 0)
	case !found:
		return fault.Invalid("this is not a backup that `memrt backup` made; `memrt import` takes an export")
	case h.Format != format:
		return fault.Invalid("the backup has format version %d, and this memrt reads version %d: upgrade memrt", h.Format, format)
	}
	return nil
}

func broken(cause error, events int) error {
	if cause == nil || errors.Is(cause, io.ErrUnexpectedEOF) {
		return fault.Invalid("the backup is truncated: it ends after %d events, before its trailer; copy it again, or use another", events)
	}
	return fault.Invalid("the backup is damaged after %d events (%v); copy it again, or use another", events, cause)
}
