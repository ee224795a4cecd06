package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/abi"
)

func TestManifest(t *testing.T) {
	want, err := os.ReadFile("testdata/manifest.json")
	must(t, err)
	eachSDK(t, func(t *testing.T, module []byte) {
		manifest := try(t, module).Manifest()
		// Results differ by language, since a Go slice may be null. Every answer is held to its own.
		for i := range manifest.Queries {
			manifest.Queries[i].Result = &abi.Schema{}
		}
		got, err := json.Marshal(manifest)
		must(t, err)
		// An exponent is written with or without its sign.
		got = bytes.ReplaceAll(got, []byte("e+38"), []byte("e38"))
		if !reflect.DeepEqual(parse(t, got), parse(t, want)) {
			t.Errorf("the manifest is not that in testdata:\n%s", got)
		}
	})
}

const (
	highScalars = `{"flag": true, "small": 127, "byte": 255, "signed": 9223372036854775807, "unsigned": 18446744073709551615,
		"single": 0.1, "double": 0.30000000000000004, "text": "记忆 \"🦀\"\\\n\u0000", "blob": "AP/+gA==",
		"at": "9999-12-31T23:59:59.999999999Z", "level": "very_high", "raw": {"n": [123456789012345678901234567890, "}"]}}`
	lowScalars = `{"flag": false, "small": -128, "byte": 0, "signed": -9223372036854775808, "unsigned": 9007199254740993,
		"single": -2.5, "double": 5e-324, "text": "", "blob": "", "at": "0001-01-01T00:00:00Z", "level": "low", "raw": null}`
)

// with returns an object with some of its members replaced.
func with(object, members string) string {
	var merged map[string]json.RawMessage
	for _, text := range []string{object, members} {
		if err := json.Unmarshal([]byte(text), &merged); err != nil {
			panic(err)
		}
	}
	text, _ := json.Marshal(merged)
	return string(text)
}

func TestScalars(t *testing.T) {
	sent := with(lowScalars, `{"small": 3.0, "signed": 1e3, "at": "1970-01-01T01:59:59.125+02:00", "undeclared": 1}`)
	read := with(lowScalars, `{"small": 3, "signed": 1000, "at": "1969-12-31T23:59:59.125Z"}`)
	eachSDK(t, func(t *testing.T, module []byte) {
		trial := try(t, module, emit("scalars", highScalars), emit("scalars", lowScalars), emit("scalars", sent))
		outcome := run(t, trial, runtime.Conditions{}, "scalars")
		wantDeadLetters(t, outcome)
		wantResult(t, outcome.Replies[0], "["+highScalars+","+lowScalars+","+read+"]")
	})
}

const nested = `{"é": "last", "Z": "first", "pair": [-1, 2], "points": [{"x": 1, "y": 2}, {"x": 3, "y": 4}],
	"groups": {"": [], "b{": ["one", null], "a": ["["]}}`

func TestNestedValues(t *testing.T) {
	empty := with(nested, `{"points": [], "groups": {}}`)
	eachSDK(t, func(t *testing.T, module []byte) {
		outcome := run(t, try(t, module, emit("nested", nested), emit("nested", empty)), runtime.Conditions{}, "nested")
		wantResult(t, outcome.Replies[0], "["+nested+","+empty+"]")
	})
}

func TestAbsentIsNotNull(t *testing.T) {
	eachSDK(t, func(t *testing.T, module []byte) {
		outcome := run(t, try(t, module,
			emit("presence", `{}`),
			emit("presence", `{"nullable": null, "either": null}`),
			emit("presence", `{"nullable": "", "either": ""}`),
			emit("presence", `{"defaulted": "a", "nullable": "b", "either": "c"}`),
			emit("presence", `{"defaulted": null}`),
		), runtime.Conditions{}, "notes")
		wantResult(t, outcome.Replies[0], `["|none|absent", "|none|null", "||", "a|b|c"]`)
		wantDeadLetters(t, outcome, "5 mismatch payload.defaulted")
	})
}

func TestMetadataStampTextAndFallbacks(t *testing.T) {
	parts := func(payload, metadata string) event.Event {
		e := emit("parts", payload)
		if e.Metadata = json.RawMessage(metadata); metadata == `{"from": "fax"}` {
			e.Stamp = event.Stamp{Standing: event.StandingTool, Source: "<ci>", Writer: "bot", Route: event.RouteHook}
		}
		return e
	}
	eachSDK(t, func(t *testing.T, module []byte) {
		outcome := run(t, try(t, module,
			parts(`{"owner": {"team": "new"}, "legacy": {"team": "old"}, "text": "hello"}`, `{"source": "mail", "from": "fax"}`),
			parts(`{"legacy": {"team": "old"}}`, `{"from": "fax"}`),
			parts(`{"owner": {"team": "new"}}`, ``),
			parts(`{"owner": {}}`, ``),
			emit("raw", `{"n": 123456789012345678901234567890}`),
		), runtime.Conditions{}, "notes")
		wantResult(t, outcome.Replies[0], `["mail|new|hello|agent", "fax|old|none|tool<ci>bothook", "|new|none|agent", "{\"n\":123456789012345678901234567890}"]`)
		wantDeadLetters(t, outcome, "4 mismatch payload.owner.team")
	})
}

func TestMismatchesNeverReachThePlugin(t *testing.T) {
	var events []event.Event
	var want []string
	for i, c := range [][3]string{
		{"scalars", "small", `128`}, {"scalars", "byte", `-1`}, {"scalars", "signed", `9223372036854775808`},
		{"scalars", "unsigned", `-1`}, {"scalars", "signed", `1.5`}, {"scalars", "signed", `"3"`},
		{"scalars", "single", `1e39`}, {"scalars", "flag", `null`}, {"scalars", "blob", `"?"`},
		{"scalars", "at", `"yesterday"`}, {"scalars", "level", `"Low"`}, {"nested", "pair", `[1]`}, {"nested", "pair", `[1, 2, 3]`},
	} {
		base := map[string]string{"scalars": lowScalars, "nested": nested}[c[0]]
		events = append(events, emit(c[0], with(base, fmt.Sprintf(`{%q: %s}`, c[1], c[2]))))
		want = append(want, fmt.Sprint(i+1, " mismatch payload.", c[1]))
	}
	eachSDK(t, func(t *testing.T, module []byte) {
		outcome := run(t, try(t, module, events...), runtime.Conditions{}, "scalars", "nested")
		wantDeadLetters(t, outcome, want...)
		wantResult(t, outcome.Replies[0], `[]`)
		wantResult(t, outcome.Replies[1], `[]`)
	})
}

func TestTheMostSpecificReadWins(t *testing.T) {
	other := emit("other", `{}`)
	other.ID, other.EntityID, other.Timestamp = "é1", "thing:二", time.Date(1960, 2, 29, 3, 4, 5, 6, time.UTC)
	eachSDK(t, func(t *testing.T, module []byte) {
		outcome := run(t, try(t, module,
			emit("wild.a", `{}`),
			emit("wild.deep.a", `{"word": "fits"}`),
			emit("wild.deep.exact", `{"word": "fits"}`),
			emit("wild.deep.b", `{"word": 7}`),
			other,
			emit("memrt.own", `{}`),
		), runtime.Conditions{}, "notes", "envelopes")
		wantDeadLetters(t, outcome)
		wantResult(t, outcome.Replies[0], `["wild.*", "wild.deep.* fits", "wild.deep.exact"]`)
		wantResult(t, outcome.Replies[1], `[{"id": "é1", "type": "other", "entity": "thing:二", "offset": 5,
			"timestamp": "1960-02-29T03:04:05.000000006Z", "recorded_at": "2024-01-01T00:00:04Z"}]`)
	})
}
