// Package exportfile is the format of an export in JSON Lines. Every line is an
// event, so that any tool can read it. The first and the last have one more
// member, by which a file that has lost lines is told from a whole one.
//
// It imports runtime and runtime/event.
package exportfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

const format = 1

type mark struct {
	// Format is on the first line.
	Format int `json:"format,omitempty"`
	// Events is on the last, and counts the lines.
	Events int `json:"events,omitempty"`
}

type line struct {
	event.Event
	Mark mark `json:"memrt_export,omitzero"`
}

// Write gives each line of an export to encode.
func Write(encode func(any) error, events iter.Seq2[event.Event, error]) error {
	held, count := line{Mark: mark{Format: format}}, 0
	for e, err := range events {
		if err == nil && count > 0 {
			err = encode(held)
			held.Mark = mark{}
		}
		if err != nil {
			return err
		}
		held.Event = e
		count++
	}
	if count == 0 {
		return nil
	}
	held.Mark.Events = count
	return encode(held)
}

// Read yields the events of one export or of several in a row, checked. Only the
// end of the sequence says that none is missing. A file with no marks passes.
func Read(r io.Reader) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		var seen tally
		for reader := event.NewReader(r); ; {
			e, err := reader.Read()
			if errors.Is(err, io.EOF) {
				if seen.open {
					yield(event.Event{}, seen.cutShort())
				}
				return
			}
			if err == nil {
				if err = errors.Join(runtime.CheckExported(&e), seen.add(reader.Text())); err != nil {
					err = &event.LineError{Line: reader.Line(), Err: err}
				}
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// A tally follows the marks of a file.
type tally struct {
	// events counts from the last first line, and open means that its last is yet to come.
	events int
	open   bool
}

const remedy = "export or copy it again, or remove the member \"" + event.ExportMark + "\" if lines were left out on purpose"

func (t *tally) add(text []byte) error {
	m, err := markOf(text)
	if err != nil || m.Format > format {
		return errors.New("the export is in a format that this memrt does not know: upgrade memrt")
	}
	if m.Format != 0 {
		if t.open {
			return t.cutShort()
		}
		*t = tally{open: true}
	}
	t.events++
	if m.Events > t.events {
		return fmt.Errorf("the export had %d events, and has lost %d of them: %s", m.Events, m.Events-t.events, remedy)
	}
	t.open = t.open && m.Events == 0
	return nil
}

func markOf(text []byte) (m mark, err error) {
	if !bytes.Contains(text, []byte(event.ExportMark)) {
		return m, nil
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil || members[event.ExportMark] == nil {
		return m, err
	}
	err = json.Unmarshal(members[event.ExportMark], &m)
	return m, err
}

func (t *tally) cutShort() error {
	return fmt.Errorf("the export is cut short, and lacks whatever followed its event number %d: %s", t.events, remedy)
}

// Join yields the events of several exports in a row, and counts them as it goes.
func Join(parts []iter.Seq2[event.Event, error], counted *int) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for _, part := range parts {
			for e, err := range part {
				*counted++
				if !yield(e, err) {
					return
				}
			}
		}
	}
}
