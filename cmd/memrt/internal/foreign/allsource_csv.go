package foreign

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/event"
)

// csvColumns is the header that AllSource's export_events writes.
var csvColumns = []string{"event_id", "event_type", "entity_id", "timestamp", "payload"}

func isCSV(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(text, []byte(`"`)), []byte(csvColumns[0]))
}

func (a *allSource) addCSV(text []byte) error {
	rows := csv.NewReader(bytes.NewReader(text))
	if header, err := rows.Read(); err != nil || !slices.Equal(header, csvColumns) {
		return &event.LineError{Line: 1, Err: fmt.Errorf("the file must begin with JSON, or with the header %s, as AllSource writes it", strings.Join(csvColumns, ","))}
	}
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err // It names the line.
		}
		line, _ := rows.FieldPos(0)
		if err := a.addRow(row, line); err != nil {
			return atLine(err, line)
		}
	}
}

func (a *allSource) addRow(row []string, line int) error {
	payload := jsontext.Value(row[4])
	if !utf8.ValidString(strings.Join(row, ",")) {
		return errEncoding
	} else if !payload.IsValid() {
		return errors.New("payload is not valid JSON")
	}
	object, err := json.Marshal(map[string]any{"id": row[0], "event_type": row[1], "entity_id": row[2], "timestamp": row[3], "payload": payload})
	if err != nil {
		return err
	}
	return a.addEvent(object, line)
}
