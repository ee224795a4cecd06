package plugins_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/storage"
)

type fixture struct {
	*featuretest.Base
	plugins *plugins.Service
}

func open(t *testing.T) *fixture {
	s := new(fixture)
	s.Base = featuretest.New(t, storage.Config{Dir: t.TempDir()}, func(b *featuretest.Base) {
		s.plugins = &plugins.Service{
			Log: b.Log, Engine: b.Engine, Setup: b.Setup, Reads: b.Reads, Eraser: b.Eraser, Background: b.Background, MemoryBytes: b.PluginMemoryBytes,
		}
	})
	return s
}

func (s *fixture) install(variant string) plugins.Installed {
	s.T.Helper()
	return featuretest.Must(s.plugins.Install(s.T.Context(), plugins.InstallRequest{Module: featuretest.Probe(s.T, variant)}))(s.T)
}

func (s *fixture) projection(plugin string) setup.ProjectionStatus {
	s.T.Helper()
	return featuretest.Must(s.plugins.Inspect(s.T.Context(), setup.ProjectionRequest{Plugin: plugin}))(s.T).Projection
}

func (s *fixture) installDomains(variant string, force bool) (plugins.Installed, error) {
	return s.plugins.Install(s.T.Context(), plugins.InstallRequest{Module: plugintest.Build(s.T, "testdata/domains", variant), Force: force})
}

func (s *fixture) remember(text, domain string) graph.Remembered {
	s.T.Helper()
	return featuretest.Must(s.Graph.Remember(s.T.Context(), graph.RememberRequest{Text: text, Domain: domain}))(s.T)
}

func TestADriftedPluginIsRefusedWithTheRealPath(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, evidence := range []string{"its schema has no such field", "the only real event lacks it", "none of 2 real events has it"} {
		for _, variant := range []string{"drifted", "optional"} {
			_, err := s.installDomains(variant, false)
			featuretest.FailsWith(t, err, fault.ErrContract, evidence, `Did you mean "properties.domain"?`, `Did you mean "id"?`, "--force")
		}
		s.remember("Tokens are limited per key", "auth")
	}
	s.Restart()
	if plugins := featuretest.Must(s.plugins.Plugins(t.Context()))(t); len(plugins) != len(setup.Builtins()) {
		t.Errorf("a refused plugin is listed: %+v", plugins)
	}
	if page := featuretest.Must(s.Events(t.Context(), reads.EventsRequest{Types: []string{"*", "memrt.*"}}))(t); page.Count != 3 || page.Cursor != 3 {
		t.Errorf("a refused install wrote to the log: %+v", page)
	}

	if forced := featuretest.Must(s.installDomains("drifted", true))(t); forced.DeadLetters != 3 || len(forced.Warnings) == 0 {
		t.Errorf("got %+v", forced)
	}
	if right := featuretest.Must(s.installDomains("right", false))(t); len(right.Warnings) != 0 || right.Previous != "drifted" {
		t.Errorf("got %+v", right)
	}
	answer := featuretest.Must(s.Query(t.Context(), reads.QueryRequest{Plugin: "domains", Query: "counts"}))(t)
	if string(answer.Result) != `{"auth":3}` || answer.Status != health.OK {
		t.Errorf("got %+v", answer)
	}
}

func TestDriftThatMakesNoDeadLetterIsRefusedToo(t *testing.T) {
	t.Parallel()
	s := open(t)
	for range 2 {
		_, err := s.installDomains("prefix", false)
		featuretest.FailsWith(t, err, fault.ErrContract, `Did you mean "properties.domain"?`)
		_, err = s.installDomains("misspelt", false)
		featuretest.FailsWith(t, err, fault.ErrContract, "Did you mean prime.node.created?")
		s.remember("Tokens are limited per key", "auth")
	}
	featuretest.Must(s.installDomains("prefix", true))(t)
	answer := featuretest.Must(s.Query(t.Context(), reads.QueryRequest{Plugin: "domains", Query: "counts"}))(t)
	if featuretest.Mentions(t, answer.Reason, "passed over every event of prime.node.*", "payload.domain is missing"); answer.Status != health.Partial {
		t.Errorf("got %+v", answer)
	}
}

func TestAPluginThatContradictsTheLogIsRefused(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.AddItems(new(featuretest.Tally), 300)
	offset := s.Add(misfit)
	// More than the dead letters that are kept.
	s.Add(slices.Repeat([]event.Event{featuretest.Item(1, "reject")}, 1100)...)
	_, err := s.plugins.Install(t.Context(), plugins.InstallRequest{Module: featuretest.Probe(t, "plain")})
	featuretest.FailsWith(t, err, fault.ErrContract, `reads "n" from test.item`, fmt.Sprintf("offset %d it is a string, not an integer", offset))
	if left := featuretest.Checkpoints(s.Storage.Dir, "probe"); len(left) != 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestStatusWarnsWhenAFieldStopsArriving(t *testing.T) {
	t.Parallel()
	s := open(t)
	featuretest.Must(s.installDomains("right", false))(t)
	for i := range 40 {
		s.remember("a note", map[bool]string{true: "auth"}[i%4 != 0])
	}
	if warnings := s.projection("domains").Warnings; len(warnings) != 0 {
		t.Errorf("a field that comes and goes draws %v", warnings)
	}
	for range 10 {
		s.remember("a note", "")
	}
	if warnings := s.projection("catalog").Warnings; len(warnings) != 0 {
		t.Errorf("notes with no scope draw %v", warnings)
	}
	featuretest.Mentions(t, fmt.Sprint(s.projection("domains").Warnings), `"properties.domain" has stopped arriving`, "last 10 events")
	s.remember("a note", "auth")
	if warnings := s.projection("domains").Warnings; len(warnings) != 0 {
		t.Errorf("a field that came back draws %v", warnings)
	}
}

func TestInstallingTheSameModuleChangesNothing(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	s.install("fixed")
	if again := s.install("fixed"); !again.Unchanged || again.Previous != "plain" {
		t.Errorf("got %+v", again)
	}
	s.Restart()
	if back := featuretest.Must(s.plugins.Rollback(t.Context(), "probe"))(t); back.Version != "plain" {
		t.Errorf("got %+v", back)
	}
}

func TestWhatIsNotAPluginIsRefused(t *testing.T) {
	t.Parallel()
	s := open(t)
	_, err := s.plugins.Install(t.Context(), plugins.InstallRequest{Module: []byte("package main")})
	featuretest.FailsWith(t, err, fault.ErrInvalid, "WebAssembly")
	_, err = s.plugins.Install(t.Context(), plugins.InstallRequest{Module: make([]byte, plugins.MaxModuleBytes+1)})
	featuretest.FailsWith(t, err, fault.ErrTooLarge, "64 MiB")
}

func TestDiffShowsOnlyTheAnswersThatDiffer(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.install("plain")
	s.Add(featuretest.Item(1, ""), featuretest.Item(2, "panic"))
	if same := featuretest.Must(s.plugins.Diff(t.Context(), plugins.DiffRequest{New: featuretest.Probe(t, "plain")}))(t); same.Asked != 1 || len(same.Differences) != 0 {
		t.Errorf("got %+v", same)
	}
	diff := featuretest.Must(s.plugins.Diff(t.Context(), plugins.DiffRequest{New: featuretest.Probe(t, "fixed")}))(t)
	if len(diff.Differences) != 1 || diff.Differences[0].Old.DeadLetters != 1 {
		t.Fatalf("got %+v", diff)
	}
	featuretest.Mentions(t, string(diff.Differences[0].New.Result), `"count":2`)
	if got, _ := s.Tally(reads.QueryRequest{}); got.Variant != "plain" {
		t.Errorf("the diff installed %s", got.Variant)
	}

	ask := func(arguments string) (plugins.Diff, error) {
		return s.plugins.Diff(t.Context(), plugins.DiffRequest{New: featuretest.Probe(t, "plain"), Questions: []reads.Question{{Query: "state", Arguments: []byte(arguments)}}})
	}
	if neither := featuretest.Must(ask(`{"do":"panic"}`))(t); len(neither.Differences) != 1 {
		t.Errorf("two versions that cannot answer pass as equal: %+v", neither)
	}
	_, err := ask(`{"od":1}`)
	featuretest.FailsWith(t, err, fault.ErrInvalid, "od is unknown")
}

func TestASchemaGuardsAppendsAndPlugins(t *testing.T) {
	t.Parallel()
	s := open(t)
	set := func(schema string) error {
		_, err := s.plugins.SetSchema(t.Context(), plugins.SchemaRequest{EventType: "test.item", Schema: []byte(schema)})
		return err
	}
	featuretest.FailsWith(t, set(`{"$ref":"file:///schemas/item.json"}`), fault.ErrInvalid, "outside", "$defs")
	featuretest.FailsWith(t, set(`{"$ref":"item.json"}`), fault.ErrInvalid, "outside", `"item.json"`)
	featuretest.FailsWith(t, set(`{"type":"objekt"}`), fault.ErrInvalid, "type")

	if err := set(`{"properties":{"n":{"type":"string"},"do":{"type":"string"}},"required":["n"]}`); err != nil {
		t.Fatal(err)
	}
	_, err := s.plugins.Install(t.Context(), plugins.InstallRequest{Module: featuretest.Probe(t, "plain")})
	featuretest.FailsWith(t, err, fault.ErrContract, `"n"`, "makes it string")

	if err := set(`{"$defs":{"n":{"type":"integer"}},"properties":{"n":{"$ref":"#/$defs/n"},"do":{"type":"string"}},"required":["n"]}`); err != nil {
		t.Fatal(err)
	}
	s.install("plain")
	s.Restart()
	_, err = s.Append(t.Context(), "", misfit)
	featuretest.FailsWith(t, err, fault.ErrInvalid, "payload.n", "schema of test.item")
	_, err = s.Append(t.Context(), "", event.Event{Type: "test.item", EntityID: "e", Payload: []byte(`{"n":1e999999}`)})
	featuretest.FailsWith(t, err, fault.ErrInvalid, "payload.n", "exponent")

	for schema, why := range map[string]string{
		`{"properties":{"n":{"type":"integer"},"do":{"type":"string"}}}`:                                          "does not require",
		`{"properties":{"n":{"type":["integer","null"]},"do":{"type":"string"}},"required":["n"]}`:                "also allows null",
		`{"properties":{"n":{"type":"number"},"do":{"type":"string"}},"required":["n"]}`:                          "also allows number",
		`{"properties":{"n":{"type":"integer"},"task":{"properties":{"do":{"type":"string"}}}},"required":["n"]}`: `Did you mean "task.do"?`,
	} {
		featuretest.FailsWith(t, set(schema), fault.ErrContract, "probe", why)
	}
	if err := set(`{"properties":{"n":{"type":"integer"},"do":{"type":"string"},"extra":{}},"required":["n","extra"]}`); err != nil {
		t.Errorf("a new field broke something: %v", err)
	}
	featuretest.Must(s.plugins.RemoveSchema(t.Context(), "test.item"))(t)
	s.Add(misfit)
}

func TestImpactOfARecording(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.Add(featuretest.Item(1, "print"))
	s.install("plain")
	for payload, want := range map[string]string{
		`{"n":1,"do":"x","new":true}`: "",
		`{"n":"1","do":"x"}`:          "is a string, not an integer",
		`{"item":{"n":1},"do":"x"}`:   `Did you mean "item.n"?`,
		`{"n":1}`:                     `reads "do"`,
	} {
		recording := []event.Event{{Type: "test.item", EntityID: "e", Payload: []byte(payload)}}
		impact := featuretest.Must(s.plugins.Impact(t.Context(), plugins.ImpactRequest{Events: recording}))(t)
		if len(impact.Checked) != 1 || len(impact.Breaks) != min(len(want), 1) {
			t.Errorf("%s: got %+v", payload, impact)
		}
		featuretest.Mentions(t, fmt.Sprint(impact.Breaks), want)
	}
}

func TestImpactTellsARenameFromAFieldLeftUnused(t *testing.T) {
	t.Parallel()
	s := open(t)
	featuretest.Must(s.Graph.Remember(t.Context(), graph.RememberRequest{Text: "a note", Domain: "auth", Project: "shop"}))(t)
	for name, want := range map[string]string{"text": "", "area": `Is it now "properties.area"?`} {
		e := featuretest.Must(event.New("node:note:n", event.NodeCreated{ID: "n", NodeType: "note", Properties: map[string]any{"text": "a", name: "b"}}))(t)
		impact := featuretest.Must(s.plugins.Impact(t.Context(), plugins.ImpactRequest{Events: []event.Event{e}}))(t)
		if featuretest.Mentions(t, fmt.Sprint(impact.Breaks), want); len(impact.Breaks) != min(len(want), 1) {
			t.Errorf("with %s: got %+v", name, impact)
		}
	}
}

func TestAPluginServesOnlyItsTenants(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, tenant := range []string{"a", "b"} {
		featuretest.Must(s.Append(t.Context(), "", event.Event{TenantID: tenant, Type: "test.item", EntityID: "e", Payload: []byte(`{"n":1}`)}))(t)
	}
	featuretest.Must(s.plugins.Install(t.Context(), plugins.InstallRequest{Module: featuretest.Probe(t, "plain"), Tenants: []string{"a"}}))(t)
	if upgraded := s.install("fixed"); upgraded.Folded != 1 {
		t.Errorf("the upgrade folded %d events", upgraded.Folded)
	}
	_, err := s.Query(t.Context(), reads.QueryRequest{Tenant: "b", Plugin: "probe", Query: "state"})
	featuretest.FailsWith(t, err, fault.ErrNotFound, `"b"`)
}
