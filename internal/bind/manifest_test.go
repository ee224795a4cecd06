package bind

import (
	"strings"
	"testing"
)

func manifestWith(payloadSchema string) string {
	return `{"name":"p","version":"1","reads":[{"event_type":"t","schema":{"type":"object","properties":{"payload":` +
		payloadSchema + `}}}]}`
}

func manifestWithField(schema string) string {
	return manifestWith(`{"type":"object","properties":{"v":` + schema + `}}`)
}

func manifestAdding(members string) string {
	return strings.TrimSuffix(manifestWith("{}"), "}") + "," + members + "}"
}

var badManifests = map[string]string{
	`{`:                         "not JSON",
	`[]`:                        "malformed",
	`null`:                      "not a plugin name",
	`{"name":"../p"}`:           "not a plugin name",
	`{"name":"p\n"}`:            "not a plugin name",
	`{"name":"p","version":""}`: "has the version",
	`{"name":"p","version":"1","reads":[{"event_type":"t"}]}`:                                                    "must be an object",
	`{"name":"p","version":"1","reads":[{"event_type":"t","schema":{"type":"object","properties":{"vec":{}}}}]}`: "may need a newer memrt",

	manifestAdding(`"on_fault":"retry"`):                             "on_fault",
	manifestAdding(`"queries":[{"name":"a/b"}]`):                     "a query's name",
	manifestAdding(`"queries":[{"name":"q"},{"name":"q"}]`):          "declared twice",
	manifestAdding(`"queries":[{"name":"q","result":{"type":"x"}}]`): `unknown type "x"`,
	manifestAdding(`"queries":[{"name":"q","result":{"not":{}}}]`):   `uses "not"`,

	manifestAdding(`"per_entity":true`):                                                      "declares no table",
	manifestAdding(`"tables":[{"name":"a/b","row":{}}]`):                                     "a table's name",
	manifestAdding(`"tables":[{"name":"t","row":{}},{"name":"t","row":{}}]`):                 "declared twice",
	manifestAdding(`"tables":[{"name":"t"}]`):                                                "no schema for its rows",
	manifestAdding(`"tables":[{"name":"t","row":{"type":"x"}}]`):                             `unknown type "x"`,
	manifestAdding(`"tables":[{"name":"t","row":{"not":{}}}]`):                               `uses "not"`,
	manifestAdding(`"tables":[{"name":"t","row":{}}],"segments":true`):                       "both tables and segments",
	manifestAdding(`"tables":[{"name":"t","row":{}}],"queries":[{"name":"q","as_of":true}]`): "leave out as_of",
	manifestAdding(`"tables":[{}` + strings.Repeat(",{}", 64) + `]`):                         "65 tables, past the limit of 64",

	manifestWithField(`{"$ref":"other.json"}`):                                             "follows no reference",
	manifestWithField(`{"type":"array","items":{"pattern":"a"}}`):                          `uses "pattern"`,
	manifestWithField(`{"type":"object","additionalProperties":false}`):                    "not a schema object",
	manifestWithField(`{"type":"object","additionalProperties":{},"properties":{"a":{}}}`): "an object or a map",
	manifestWithField(`{"type":"object","required":["a"]}`):                                `"payload.v.a" is required but has no schema`,
	manifestWithField(`{"type":["string","integer"]}`):                                     "must have one type",
	manifestWithField(`{"type":"null"}`):                                                   "must have one type",
	manifestWithField(`{"type":"integer","minimum":1` + strings.Repeat("0", 500) + `}`):    "bad minimum",

	manifestWithField(strings.Repeat(`{"type":"array","items":`, 70) + "{}" + strings.Repeat("}", 70)): "nested deeper",
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func TestBadManifestsAreNamed(t *testing.T) {
	for manifest, want := range badManifests {
		_, err := New([]byte(manifest))
		wantError(t, err, want)
	}
	_, err := New([]byte(manifestAdding(`"description":"` + strings.Repeat("x", MaxManifestBytes) + `"`)))
	wantError(t, err, "past the limit of 1 MiB")
}

func TestManifestsMayGrow(t *testing.T) {
	for _, manifest := range []string{
		manifestAdding(`"homepage":"x"`),
		manifestWithField(`{"type":["null","string"],"format":"uuid","title":"V","default":"a","x-other":{"not":1}}`),
	} {
		if _, err := New([]byte(manifest)); err != nil {
			t.Errorf("%s: %v", manifest, err)
		}
	}
}

func FuzzManifest(f *testing.F) {
	for manifest := range badManifests {
		f.Add([]byte(manifest))
	}
	f.Add([]byte(manifestWith(richSchema)))
	f.Add([]byte(manifestAdding(`"queries":[{"name":"q","arguments":` + richSchema + `,"examples":[` + richPayload + `]}]`)))
	f.Fuzz(func(t *testing.T, manifest []byte) {
		b, err := New(manifest)
		if err != nil {
			return
		}
		for _, r := range b.Reads {
			var record Record
			if r.Bind(&record, &Event{Payload: []byte(richPayload), Text: "text"}) == nil {
				checkRecord(t, r, &record)
			}
		}
	})
}
