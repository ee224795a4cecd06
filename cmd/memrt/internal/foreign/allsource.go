package foreign

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/event"
)

// parquetNote is the line that export_events puts before JSON when asked for Parquet.
const parquetNote = "# Parquet export requires direct API access"

// allSource gathers the events of a file, in any of AllSource's shapes.
type allSource struct {
	events []versioned
	// morePages is what the last page of a query said of itself.
	morePages  bool
	graphLines bool
}

type versioned struct {
	Record
	version int64
}

// unplaced is what an event of AllSource's says of itself in that system. It is
// kept in metadata.allsource.
type unplaced struct {
	Version   int64  `json:"version,omitzero"`
	ValidFrom string `json:"valid_from,omitzero"`
	ValidTo   string `json:"valid_to,omitzero"`
	// Metadata is set only if it is not an object.
	Metadata jsontext.Value `json:"metadata,omitzero"`
}

func convertAllSource(text []byte) (converted Converted, err error) {
	var a allSource
	// Whatever does not begin as JSON is held against the header, whose refusal names both.
	text = bytes.TrimPrefix(text, []byte(parquetNote))
	if start := bytes.TrimSpace(text); len(start) > 0 && start[0] != '{' && start[0] != '[' {
		err = a.addCSV(text)
		converted.Warnings = []string{"AllSource's CSV has no tenants, metadata or versions: its JSON has them"}
	} else {
		err = EachObject(text, 1, a.add)
	}
	if err != nil {
		return converted, err
	}
	// AllSource replays in this order, whichever its query or its backup had.
	slices.SortStableFunc(a.events, func(x, y versioned) int {
		return cmp.Or(x.Timestamp.Compare(y.Timestamp), cmp.Compare(x.version, y.version))
	})
	for _, e := range a.events {
		converted.Records = append(converted.Records, e.Record)
	}
	if a.morePages {
		converted.Warnings = append(converted.Warnings, "the file's last page says has_more, so AllSource has events that it lacks: import the later pages too")
	}
	if a.graphLines {
		converted.Warnings = append(converted.Warnings, "Prime's graph export leaves out updates and deletes, so nodes come as they were first made: an export of events has the rest")
	}
	warnings, err := mendGraph(converted.Records)
	converted.Warnings = append(converted.Warnings, warnings...)
	return converted, err
}

// add takes an event, a page of a query's events, or a line of Prime's graph export.
func (a *allSource) add(object []byte, line int) error {
	var shape struct {
		EventType jsontext.Value `json:"event_type"`
		Type      string         `json:"type"`
		EntityID  string         `json:"entity_id"`
		Events    jsontext.Value `json:"events"`
		Data      jsontext.Value `json:"data"`
		HasMore   bool           `json:"has_more"`
	}
	if err := unmarshal(object, &shape); err != nil {
		return err
	}
	list := shape.Events
	if list == nil {
		list = shape.Data
	}
	switch {
	case shape.EventType != nil:
		return a.addEvent(object, line)
	case shape.Type != "" && shape.EntityID != "":
		return a.addGraphLine(shape.Type, shape.EntityID, shape.Data, line)
	case list.Kind() == '[':
		a.morePages = shape.HasMore
		return EachObject(list, line+bytes.Count(object[:max(0, bytes.Index(object, list))], []byte("\n")), a.addEvent)
	}
	return errors.New("this is no event of AllSource's, page of events or line of Prime's export: it has no event_type, events or data")
}

func (a *allSource) addEvent(object []byte, line int) error {
	var rest unplaced
	if err := unmarshal(object, &rest); err != nil {
		return err
	}
	taken := []string{"version", "valid_from", "valid_to"}
	if kind := rest.Metadata.Kind(); kind == '{' || kind == 'n' {
		rest.Metadata = nil
	} else {
		taken = append(taken, "metadata")
	}
	envelope, err := withoutMembers(object, taken)
	if err != nil {
		return err
	}
	e, err := event.Parse(envelope)
	switch {
	case err != nil:
		return err
	case e.ID == "":
		return errors.New("id is missing, and every event that AllSource exports has one: 'memrt append' takes new events")
	case e.Timestamp.IsZero():
		return errors.New("timestamp is missing, and every event that AllSource exports has one: 'memrt append' takes new events")
	}
	if rest.Version != 0 || rest.ValidFrom+rest.ValidTo != "" || rest.Metadata != nil {
		if e.Metadata, err = withMember(jsontext.Value(e.Metadata), "allsource", rest); err != nil {
			return err
		}
	}
	if len(e.Payload) > 0 && e.Payload[0] != '{' {
		e.Payload = fmt.Appendf(nil, `{"value":%s}`, e.Payload)
	}
	e.ExpectedOffset, e.ExpectedVersion = nil, nil
	a.events = append(a.events, versioned{Record{Event: e, Line: line}, rest.Version})
	return nil
}

func (a *allSource) addGraphLine(kind, entityID string, data jsontext.Value, line int) error {
	eventType := map[string]string{"node": event.TypeNodeCreated, "edge": event.TypeEdgeCreated}[kind]
	if eventType == "" {
		return fmt.Errorf(`type is %.80q, and Prime exports only "node" and "edge"`, kind)
	}
	if data.Kind() != '{' {
		return errors.New("data must be an object")
	}
	// Prime exports an entity's first event alone, so the entity identifies it.
	e := event.Event{ID: "allsource-" + digest(kind, entityID), Type: eventType, EntityID: entityID, Payload: []byte(data)}
	a.events, a.graphLines = append(a.events, versioned{Record: Record{Event: e, Line: line}}), true
	return nil
}
