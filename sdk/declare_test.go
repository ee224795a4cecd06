package sdk_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
	"github.com/memrt/memrt/sdk/sdktest"
)

func ignore[T any](sdk.Event, T) error { return nil }

func zero[A, R any](A) (result R, _ error) { return result, nil }

func TestMostSpecificDeclarationWins(t *testing.T) {
	var got []string
	p := sdk.New("routes", "1")
	for _, pattern := range []string{"a.*", "*", "a.b.c", "a.b.*", "memrt.vector.*"} {
		sdk.On(p, pattern, func(e sdk.Event, _ one[int]) error {
			got = append(got, e.Type+" to "+pattern)
			return nil
		})
	}
	projection := sdktest.New(t, p)
	for _, eventType := range []string{"a.b.c", "a.b.cd", "a.b", "b", "memrt.plugin.installed", "memrt.vector.made"} {
		projection.Apply(fmt.Sprintf(`{"event_type":%q,"payload":{"v":1}}`, eventType))
	}
	projection.Apply(`{"event_type":"a.b.x","payload":{"v":"a wildcard passes over this"}}`)
	wantError(t, projection.TryApply(`{"event_type":"a.b.cd","payload":{"v":"this type has fitted"}}`), "payload.v is a string")
	wantError(t, projection.TryApply(`{"event_type":"a.b.c"}`), "payload.v is missing")
	wantEqual(t, got, []string{"a.b.c to a.b.c", "a.b.cd to a.b.*", "a.b to a.*", "b to *", "memrt.vector.made to memrt.vector.*"})
}

func TestBatchStopsAtARejectionAndSharesNothing(t *testing.T) {
	type fields struct {
		Data []byte          `json:"data,omitempty"`
		Raw  json.RawMessage `json:"raw,omitempty"`
	}
	var events []sdk.Event
	var kept []fields
	p := sdk.New("batch", "1")
	sdk.On(p, "*", func(e sdk.Event, f fields) error {
		if e.ID == "bad" {
			return errors.New("not this one")
		}
		events, kept = append(events, e), append(kept, f)
		return nil
	})
	binder, err := describe(p)
	must(t, err)

	then, now := time.Unix(-5, 6).UTC(), time.Unix(1<<35, 7).UTC()
	var records []byte
	var record bind.Record
	for _, e := range []bind.Event{
		{ID: "1", Type: "a", EntityID: "x", Offset: 8, Timestamp: then, RecordedAt: now, Payload: []byte(`{"data":"AQ==","raw":[1]}`)},
		{ID: "2", Type: "b", EntityID: "y", Offset: 1 << 40},
		{ID: "bad"}, {ID: "after"},
	} {
		if mismatch := binder.Reads[0].Bind(&record, &e); mismatch != nil {
			t.Fatal(mismatch)
		}
		records = append(records, record.Bytes()...)
	}
	// A section from a later host comes first.
	request := abi.AppendSection(abi.AppendSection(nil, 99, []byte("new")), abi.TagEvents, records)
	applied, err := bind.ApplyReply(p.Call(abi.ExportApply, request), 4)
	clear(request)

	wantEqual(t, applied, 2)
	wantEqual[error](t, err, bind.Refusal("not this one"))
	wantEqual(t, kept, []fields{{[]byte{1}, json.RawMessage("[1]")}, {}})
	wantEqual(t, events, []sdk.Event{
		{ID: "1", Type: "a", EntityID: "x", Offset: 8, Timestamp: then, RecordedAt: now},
		{ID: "2", Type: "b", EntityID: "y", Offset: 1 << 40},
	})
}

func describe(p *sdk.Plugin) (*bind.Binder, error) {
	manifest, err := bind.JSONReply(p.Call(abi.ExportDescribe, nil), abi.TagManifest)
	if err != nil {
		return nil, err
	}
	return bind.New(manifest)
}

func TestOptionsReachTheManifest(t *testing.T) {
	type search struct {
		Query string    `json:"query" doc:"Words."`
		Limit int       `json:"limit,omitempty"`
		Allow sdk.Allow `json:"-"`
	}
	type fields struct {
		Note string `json:"note,omitempty" rare:"few have one"`
	}
	p := sdk.New("options", "2.0", sdk.Doc("All of them."), sdk.HaltOnFault())
	sdk.On(p, "t", ignore[fields], sdk.Rare("yearly"))
	sdk.Query(p, "search", zero[search, sdk.Hits], sdk.Doc("Finds."), sdk.Arm(), sdk.Example(search{Query: "tea"}))

	m := sdktest.New(t, p).Manifest()
	r, q := m.Reads[0], m.Query("search")
	wantEqual(t,
		[]any{m.Description, m.OnFault, r.Rare, r.Schema.Properties["payload"].Properties["note"].Rare},
		[]any{"All of them.", abi.FaultHalt, "yearly", "few have one"})
	wantEqual(t,
		[]any{q.Description, q.Arm, q.Allow, string(q.Examples[0]), len(q.Arguments.Properties), q.Arguments.Properties["query"].Description},
		[]any{"Finds.", true, true, `{"query":"tea"}`, 2, "Words."})
}

func reads[T any](p *sdk.Plugin) { sdk.On(p, "t", ignore[T]) }

func asks[A any](options ...sdk.Option) func(*sdk.Plugin) {
	return func(p *sdk.Plugin) {
		reads[struct{}](p)
		sdk.Query(p, "q", zero[A, int], options...)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	type tree struct{ Children []tree }
	type Left struct{ Name string }
	type Right struct{ Name string }
	type text struct {
		Text string `memrt:"text"`
	}
	type renamed struct {
		New string `fallback:"old"`
	}
	for want, declare := range map[string]func(*sdk.Plugin){
		"reads no event type":                 func(*sdk.Plugin) {},
		`reads "t": it is declared twice`:     func(p *sdk.Plugin) { reads[struct{}](p); reads[struct{}](p) },
		`a prefix followed by "*"`:            func(p *sdk.Plugin) { sdk.On(p, "a.*.c", ignore[struct{}]) },
		"sdk.Arm does not apply here":         func(p *sdk.Plugin) { sdk.On(p, "t", ignore[struct{}], sdk.Arm()) },
		"contains itself":                     reads[tree],
		"v: chan int cannot be read":          reads[one[chan int]],
		"map[int]string cannot be read":       reads[one[map[int]string]],
		"the payload is an object":            reads[[]string],
		"embed its struct by value":           reads[struct{ *Left }],
		"belongs in a query's arguments":      reads[one[sdk.Allow]],
		"belongs on a field of the handler":   reads[one[text]],
		"a fallback inside a list or a map":   reads[one[[]renamed]],
		"its arguments must be an object":     asks[string](),
		"an example is a string":              asks[one[int]](sdk.Example(`{"v":1}`)),
		"the argument v is null":              asks[one[[]int]](sdk.Example(one[[]int]{})),
		`an arm takes "query" and "limit"`:    asks[one[int]](sdk.Arm()),
		"sdk.HaltOnFault does not apply here": asks[struct{}](sdk.HaltOnFault()),
		"Name: two fields have this name": reads[struct {
			Left
			Right
		}],
		`the json option "string"`: reads[struct {
			N int `json:"n,string"`
		}],
		`not "meta"`: reads[struct {
			M struct{} `memrt:"meta"`
		}],
		"only one field may be tagged": reads[struct {
			A, B string `memrt:"text"`
		}],
		"text must be read as a plain string": reads[struct {
			N int `memrt:"text"`
		}],
		"has an enum but is not a string": reads[struct {
			N int `enum:"1,2"`
		}],
	} {
		p := sdk.New("mistaken", "1")
		declare(p)
		_, err := describe(p)
		wantError(t, err, want)
	}
	_, err := describe(nil)
	wantError(t, err, "call sdk.Export from init")
}
