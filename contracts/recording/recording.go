// Package recording captures what writers really emit, for contract tests. A
// recording is an events file like any other, whose lines also say where they
// came from. docs/reference/contracts.md specifies it.
//
// It imports the runtime and its server, and the binder.
package recording

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime/event"
)

// formatVersion is that of the "recording" member of each line.
const formatVersion = 1

// Limits on an events file.
const (
	maxEvents    = 100_000
	maxFileBytes = 256 << 20
)

// The sources of a recording.
const (
	SourceBuiltin = "builtin"
	SourceStore   = "store"
	SourceCommand = "command"
	SourceTopic   = "topic"
)

// Provenance says where events came from.
type Provenance struct {
	Source string `json:"source"`
	// Writer names the program for SourceCommand, and the topic for SourceTopic.
	Writer string `json:"writer,omitempty"`
	Masked bool   `json:"masked,omitempty"`
}

// Recording is a run of events, in the order of their log.
type Recording struct {
	Entries []Entry
	// Notes tell what a person should know of how it was made. They are not stored.
	Notes []string
	// Fault says why it cannot stand for its writer, or is empty. It is not stored either.
	Fault string
}

// Entry is one event of a recording.
type Entry struct {
	Event event.Event
	// Provenance is zero for an event that was not recorded.
	Provenance Provenance
	// Edited means that the event has changed since it was recorded.
	Edited bool
	// Line is where it begins in its file, or 0.
	Line int

	sampled *sampled
}

// sampled marks an event of a sample that has every form of value which its writer sent.
type sampled struct {
	// Enums are the paths, in events of its type, at which the sample has every value too.
	Enums []string `json:"enums,omitempty"`
}

// Events returns the events alone.
func (r *Recording) Events() []event.Event {
	events := make([]event.Event, len(r.Entries))
	for i, entry := range r.Entries {
		events[i] = entry.Event
	}
	return events
}

// stamp is the "recording" member of a line.
type stamp struct {
	Version int `json:"version"`
	Provenance
	Digest  string   `json:"digest"`
	Sampled *sampled `json:"sampled,omitempty"`
}

// digest shows an edit to an event. Spacing and the order of members do not count.
func digest(e *event.Event) string {
	content := jsontree.Encode([]any{e.Type, e.EntityID, jsontree.Decode(e.Payload), jsontree.Decode(e.Metadata)})
	return fmt.Sprintf("%.6x", sha256.Sum256(content))
}

// Write writes the recording as JSON Lines.
func (r *Recording) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, entry := range r.Entries {
		line := struct {
			event.Event
			Stamp *stamp `json:"recording,omitempty"`
		}{Event: entry.Event}
		if entry.Provenance.Source != "" && !entry.Edited {
			line.Stamp = &stamp{formatVersion, entry.Provenance, digest(&entry.Event), entry.sampled}
		}
		if err := encoder.Encode(line); err != nil {
			return fmt.Errorf("write the recording: %w", err)
		}
	}
	return nil
}

// ReadFile reads an events file, whether or not it was recorded.
func ReadFile(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file)
}

// Read is [ReadFile] for a stream, which errors call by name.
func Read(name string, source io.Reader) (*Recording, error) {
	var data bytes.Buffer
	r := new(Recording)
	for reader := event.NewReader(io.TeeReader(source, &data)); ; {
		e, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if err := e.Normalize(); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", name, reader.Line(), err)
		}
		if len(r.Entries) == maxEvents || data.Len() > maxFileBytes {
			return nil, fmt.Errorf("%s is past the limit of %d events or %d MiB: take a sample with 'memrt contract record'", name, maxEvents, maxFileBytes>>20)
		}
		r.Entries = append(r.Entries, Entry{Event: e, Line: reader.Line()})
	}
	if len(r.Entries) == 0 {
		return nil, fmt.Errorf("%s has no events: make a recording with 'memrt contract record'", name)
	}
	if err := r.readStamps(usertext.NewReader(&data)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r, nil
}

// readStamps goes over the text again for the member that an event.Reader drops.
func (r *Recording) readStamps(text io.Reader) error {
	rest := r.Entries
	for decoder := json.NewDecoder(text); decoder.More(); {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		if value[0] != '[' {
			value = slices.Concat([]byte("["), value, []byte("]"))
		}
		var lines []struct {
			Stamp json.RawMessage `json:"recording"`
		}
		if err := json.Unmarshal(value, &lines); err != nil {
			return err
		}
		for _, line := range lines[:min(len(lines), len(rest))] {
			if err := rest[0].readStamp(line.Stamp); err != nil {
				return err
			}
			rest = rest[1:]
		}
	}
	return nil
}

func (e *Entry) readStamp(data []byte) error {
	var s stamp
	// A member of another form is the writer's own, and no provenance.
	err := json.Unmarshal(data, &s)
	if s.Version > formatVersion {
		return fmt.Errorf("line %d: the recording has format version %d, but this memrt reads up to %d: upgrade it, or record again", e.Line, s.Version, formatVersion)
	}
	if err == nil && s.Version > 0 {
		e.Provenance, e.Edited, e.sampled = s.Provenance, s.Digest != digest(&e.Event), s.Sampled
	}
	return nil
}
