package foreign

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/instant"
)

// memoryLine is an entity or a relation, as the MCP memory server or one of its forks saves it.
type memoryLine struct {
	Type         string            `json:"type"`
	HiddenType   string            `json:"_type"`
	Name         *string           `json:"name"`
	EntityType   *string           `json:"entityType"`
	Observations *[]jsontext.Value `json:"observations"`
	From         *string           `json:"from"`
	To           *string           `json:"to"`
	RelationType *string           `json:"relationType"`
	memoryDates
	// Entities and Relations are those of a whole graph, as the tool read_graph gives it.
	Entities  jsontext.Value `json:"entities"`
	Relations jsontext.Value `json:"relations"`

	observations []memoryObservation
	line         int
}

type memoryObservation struct {
	text string
	memoryDates
}

// memoryDates has the names under which forks keep when something was first stored.
type memoryDates struct {
	CreatedAt      jsontext.Value `json:"createdAt"`
	CreatedAtSnake jsontext.Value `json:"created_at"`
	Timestamp      jsontext.Value `json:"timestamp"`
}

func eachMemoryLine(text []byte, visit func(memoryLine)) error {
	var add func(object []byte, line int) error
	add = func(object []byte, line int) error {
		l := memoryLine{line: line}
		if err := unmarshal(object, &l); err != nil {
			return err
		}
		if l.Name == nil && l.Entities.Kind() == '[' && l.Relations.Kind() == '[' {
			lineOf := func(list []byte) int {
				return line + bytes.Count(object[:max(0, bytes.Index(object, list))], []byte("\n"))
			}
			return errors.Join(EachObject(l.Entities, lineOf(l.Entities), add), EachObject(l.Relations, lineOf(l.Relations), add))
		}
		if err := l.complete(); err != nil {
			return err
		}
		visit(l)
		return nil
	}
	return EachObject(text, 1, add)
}

// complete gives a line its type and its observations, or says what it lacks.
func (l *memoryLine) complete() error {
	l.Type = cmp.Or(l.HiddenType, l.Type)
	if l.Type == "" && l.RelationType != nil {
		l.Type = "relation"
	} else if l.Type == "" && l.EntityType != nil {
		l.Type = "entity"
	}
	switch {
	case l.Type == "entity" && (l.Name == nil || l.EntityType == nil || l.Observations == nil):
		return errors.New("an entity needs name, entityType and observations")
	case l.Type == "relation" && (l.From == nil || l.To == nil || l.RelationType == nil):
		return errors.New("a relation needs from, to and relationType")
	case l.Type == "relation":
		return nil
	case l.Type != "entity":
		return fmt.Errorf(`type is %.80q, and each line of the MCP memory server's file has the type "entity" or "relation"`, l.Type)
	}
	for i, value := range *l.Observations {
		var object struct {
			Text    *string `json:"text"`
			Content *string `json:"content"`
			memoryDates
		}
		if value.Kind() == '"' {
			value = fmt.Appendf(nil, `{"text":%s}`, []byte(value))
		}
		if unmarshal(value, &object) != nil || cmp.Or(object.Text, object.Content) == nil {
			return fmt.Errorf("observations.%d is neither a string nor an object with a text", i)
		}
		l.observations = append(l.observations, memoryObservation{*cmp.Or(object.Text, object.Content), object.memoryDates})
	}
	return nil
}

// time reads a time, or seconds or milliseconds since 1970. The server ran on the user's
// machine, so a time with no zone is local. The error quotes the value.
func (d memoryDates) time() (time.Time, error) {
	for _, value := range []jsontext.Value{d.CreatedAt, d.CreatedAtSnake, d.Timestamp} {
		text := strings.Trim(string(value), `"`)
		if text == "" || text == "null" {
			continue
		}
		if t, err := instant.Parse(text); err == nil {
			return t, nil
		}
		for _, layout := range []string{"2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
			if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
				return t, nil
			}
		}
		// A smaller number, such as 20240508, would be in the 1970s.
		if number, _ := strconv.ParseFloat(text, 64); number >= 1e8 && number < 1e14 {
			return instant.OfEpoch(number), nil
		}
		return time.Time{}, fmt.Errorf("%.40s", []byte(value))
	}
	return time.Time{}, nil
}
