package event_test

import (
	"errors"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

func TestParseNamesTheField(t *testing.T) {
	for text, field := range map[string]string{
		`[]`:                                          "",
		`{} {}`:                                       "",
		`{"id":7}`:                                    "id",
		`{"id":"a","id":"b"}`:                         "id",
		`{"timestamp":"2024-05-08T13:56:00"}`:         "timestamp",
		`{"timestamp":1715176560}`:                    "timestamp",
		`{"expected_offset":-1}`:                      "expected_offset",
		`{"payload":{"a":[1,]}}`:                      "payload.a",
		`{"payload":{"text":"\ud83d"}}`:               "payload.text",
		`{"data":{"text":"lost"}}`:                    "payload",
		`{"payload":{},"tenant":"acme"}`:              "tenant",
		`{"payload":{},"tiemstamp":"x"}`:              "tiemstamp",
		`{"payload":{},"expectedOffset":0}`:           "expectedOffset",
		`{"expectedVersion":0}`:                       "expectedVersion",
		`{"expected_version":"1"}`:                    "expected_version",
		`{"a":1,"metadata":{"extra_fields":{"a":2}}}`: "a",
		`{"a":1,"metadata":{"extra_fields":3}}`:       "metadata.extra_fields",
		`{"payload":{},"meta":{}}`:                    "meta",
	} {
		_, err := event.Parse([]byte(text))
		if refusal, ok := errors.AsType[*event.Error](err); !ok || refusal.Field != field || !errors.Is(err, event.ErrInvalid) {
			t.Errorf("%s: got %#v, want the field %q", text, err, field)
		}
	}
}

func TestParseTakesWhatWritersReallySend(t *testing.T) {
	e, err := event.Parse([]byte(`{"id":null,"tenant_id":null,"version":3,"event_type":"t","entity_id":"e",
		"timestamp":"2024-05-08 15:56:00.5+02:00","expected_offset":0,"metadata":null,"payload":{"n":9007199254740993}}`))
	if err != nil {
		t.Fatal(err)
	}
	if !e.Timestamp.Equal(time.Date(2024, 5, 8, 13, 56, 0, 5e8, time.UTC)) || *e.ExpectedOffset != 0 || string(e.Payload) != `{"n":9007199254740993}` {
		t.Errorf("got %+v", e)
	}
}

func TestParseKeepsWhatTheEnvelopeHasNoPlaceFor(t *testing.T) {
	for text, want := range map[string]string{
		`{"n":9007199254740993,"none":null,"tag":"<a>"}`:                `{"extra_fields":{"n":9007199254740993,"tag":"<a>"}}`,
		`{"b":2,"metadata":{"z":1.10,"extra_fields":{"a":1}}}`:          `{"extra_fields":{"a":1,"b":2},"z":1.10}`,
		`{"valid_from":"2024-05-08","recording":"call.mp3"}`:            `{"extra_fields":{"recording":"call.mp3","valid_from":"2024-05-08"}}`,
		`{"recording":{"version":1,"digest":"ab"},"metadata":{"z": 1}}`: `{"z": 1}`,
	} {
		if e, err := event.Parse([]byte(text)); err != nil || string(e.Metadata) != want {
			t.Errorf("%s: got the metadata %s, %v", text, e.Metadata, err)
		}
	}
}
