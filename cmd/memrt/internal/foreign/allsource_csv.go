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
)

// csvColumns is the header that AllSource's export_events writes.
var csvColumns = []string{"event_id", "event_type", "entity_id", "timestamp", "payload"}

func isCSV(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(text, []byte(`"`)), []byte(csvColumns[0]))
}

// addCSV takes the file also as a spreadsheet saves it again.
func (a *allSource) addCSV(text []byte) error {
	// A spreadsheet for the Mac may end lines with a CR alone, and the header shows it.
	if header, _, _ := bytes.Cut(text, []byte("\n")); bytes.Contains(bytes.TrimSpace(header), []byte("\r")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	rows := csv.NewReader(bytes.NewReader(text))
	if at := bytes.IndexAny(text, ",;\t"); at >= 0 {
		rows.Comma = rune(text[at])
	}
	rows.FieldsPerRecord, rows.TrimLeadingSpace = -1, rows.Comma != '\t'
	header, _ := rows.Read() // One that cannot be read has no columns.
	places, err := columnPlaces(header)
	if err != nil {
		return atLine(err, 1)
	}
	for {
		row, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err // It names the line.
		case strings.TrimSpace(strings.Join(row, "")) == "":
			continue
		case len(row) != len(header):
			err = fmt.Errorf("the row has %d fields, and the header has %d", len(row), len(header))
		default:
			err = a.addRow(row, places, lineOf(rows))
		}
		if err != nil {
			return atLine(err, lineOf(rows))
		}
	}
}

func lineOf(rows *csv.Reader) int {
	line, _ := rows.FieldPos(0)
	return line
}

// columnPlaces finds each of csvColumns in a header.
func columnPlaces(header []string) (map[string]int, error) {
	places := map[string]int{}
	for _, column := range csvColumns {
		places[column] = slices.IndexFunc(header, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), column) })
		if places[column] < 0 {
			return nil, fmt.Errorf("the file must begin with JSON, or with the header %s, and it has no column %s: remove any title or code fence above it",
				strings.Join(csvColumns, ","), column)
		}
	}
	return places, nil
}

func (a *allSource) addRow(row []string, places map[string]int, line int) error {
	field := func(column string) string { return row[places[column]] }
	payload := jsontext.Value(field("payload"))
	if !utf8.ValidString(strings.Join(row, ",")) {
		return errEncoding
	} else if !payload.IsValid() {
		return errors.New("payload is not valid JSON")
	}
	object, err := json.Marshal(map[string]any{
		"id": field("event_id"), "event_type": field("event_type"), "entity_id": field("entity_id"), "timestamp": field("timestamp"), "payload": payload,
	})
	if err != nil {
		return err
	}
	return a.addEvent(object, line)
}
