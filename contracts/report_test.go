package contracts_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
)

func questions(query, arguments string) []runtime.Question {
	return []runtime.Question{{Query: query, Arguments: json.RawMessage(arguments)}}
}

func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// These share one module, so they run in turn and compile it once.
func TestOptions(t *testing.T) {
	t.Parallel()
	t.Run("golden", testGolden)
	t.Run("provenance", testProvenance)
	t.Run("bad input", testBadInput)
	t.Run("go test", testFromGoTest)
}

func testGolden(t *testing.T) {
	golden := filepath.Join(t.TempDir(), "new", "answers.json")
	expect(t, check(t, "domaincount", "", contracts.Options{Golden: golden, Update: true}))
	expect(t, check(t, "domaincount", "", contracts.Options{Golden: golden}))
	expect(t, check(t, "domaincount", "", contracts.Options{Golden: golden, Events: []string{record(t, story(t, "create-ledger")...)}}),
		`failed golden: .* "billing" is 1 instead of 2`)

	saved := string(must(os.ReadFile(golden)))
	expect(t, check(t, "domaincount", "", contracts.Options{Golden: write(t, strings.Replace(saved, `"counts"`, `"totals"`, 1))}),
		`failed golden: .* has no answer to the example counts`, `failed golden: .* totals, which is no longer an example`)

	noNodes := record(t, story(t)[20])
	if check(t, "domaincount", "", contracts.Options{Golden: golden, Update: true, Events: []string{noNodes}}).OK || string(must(os.ReadFile(golden))) != saved {
		t.Error("the answers of a broken contract were saved")
	}
}

func testProvenance(t *testing.T) {
	recorded := string(must(os.ReadFile(record(t, story(t)...))))
	handMade := write(t, `{"event_type":"prime.node.created","entity_id":"node:a:b","payload":{"id":"b","node_type":"a","properties":{"domain":"x"}}}`)
	expect(t, check(t, "domaincount", "", contracts.Options{Events: []string{handMade}}), `warning provenance: .* has no provenance\.`)
	edited := write(t, strings.Replace(recorded, "Gateway", "Gate", 1))
	expect(t, check(t, "domaincount", "", contracts.Options{Events: []string{edited}}), `warning provenance: .* has 1 event edited`)

	both := check(t, "domaincount", "", contracts.Options{Events: []string{handMade}, Builtin: true})
	if len(both.Sources) != 2 || both.Cost.Folded != 18 {
		t.Errorf("folded %d events from %+v", both.Cost.Folded, both.Sources)
	}
}

func testBadInput(t *testing.T) {
	module := plugintest.Build(t, "testdata/domaincount", "")
	events := record(t, story(t)...)
	for want, options := range map[string]contracts.Options{
		"line 2: payload.speaker":  {Events: []string{write(t, "\n"+`{"event_type":"agent.message.recorded","entity_id":"a","payload":{"text":""}}`)}},
		"line 1: entity_id":        {Events: []string{write(t, `{"event_type":"a","payload":{}}`)}},
		"has no events":            {Events: []string{write(t, "[]")}},
		"format version 2":         {Events: []string{write(t, `{"event_type":"a","entity_id":"a","payload":{},"recording":{"version":2}}`)}},
		"its queries are counts":   {Examples: questions("count", "{}")},
		"write it with --update":   {Golden: filepath.Join(t.TempDir(), "absent")},
		"is not a golden file":     {Golden: events, Update: true},
		"no golden file to update": {Update: true},
	} {
		if _, err := contracts.Check(t.Context(), module, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// spy is a test that notes its failures.
type spy struct {
	*testing.T
	failures []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.failures = append(s.failures, fmt.Sprintf(format, args...))
}

func testFromGoTest(t *testing.T) {
	contracts.Test(t, "testdata/domaincount", contracts.Options{})

	s, module := &spy{T: t}, write(t, string(plugintest.Build(t, "testdata/domaincount", "")))
	odd := story(t)[20]
	odd.Type = "<odd>&\x1b"
	report := contracts.Test(s, module, contracts.Options{Events: []string{record(t, odd)}})
	if len(s.failures) != 1 || !strings.Contains(s.failures[0], "reads prime.node.created") {
		t.Errorf("the test failed with %q", s.failures)
	}

	var text bytes.Buffer
	var parsed struct {
		Suite struct {
			Tests    int      `xml:"tests,attr"`
			Failures int      `xml:"failures,attr"`
			Messages []string `xml:"testcase>failure"`
		} `xml:"testsuite"`
	}
	if err := report.WriteJUnit(&text); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(text.Bytes(), &parsed); err != nil {
		t.Fatal(err)
	}
	if got := parsed.Suite; got.Tests != len(report.Checks) || got.Failures != 1 || len(got.Messages) != 1 || !strings.Contains(got.Messages[0], "<odd>&") {
		t.Errorf("the JUnit report holds %+v", got)
	}
}
