package sdk_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

// documented returns a named code block of the ABI's specification.
func documented(t *testing.T, name string) []byte {
	t.Helper()
	page, err := os.ReadFile("../docs/internals/abi.md")
	must(t, err)
	block := regexp.MustCompile("(?s)```(json|text) " + name + "\n(.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("docs/internals/abi.md has no block %q", name)
	}
	if string(block[1]) == "json" {
		var compact bytes.Buffer
		must(t, json.Compact(&compact, block[2]))
		return compact.Bytes()
	}
	digits := regexp.MustCompile(`#.*|\s`).ReplaceAllString(string(block[2]), "")
	data, err := hex.DecodeString(digits)
	must(t, err)
	return data
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func wantEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// tally is the plugin of the worked example.
func tally(closed *bool) *sdk.Plugin {
	type sold struct {
		Item  string   `json:"item"`
		Count uint8    `json:"count"`
		Tags  []string `json:"tags"`
		Note  *string  `json:"note"`
	}
	type total struct {
		Item  string `json:"item"`
		Allow sdk.Allow
	}
	sales := map[uint64]sold{}
	p := sdk.New("tally", "1.0.0")
	sdk.On(p, "shop.sold", func(e sdk.Event, s sold) error {
		if *closed {
			return errors.New("closed")
		}
		sales[e.Offset] = s
		return nil
	})
	sdk.Query(p, "total", func(q total) (sum int, _ error) {
		for offset, s := range sales {
			if s.Item == q.Item && q.Allow.Contains(offset) {
				sum += int(s.Count)
			}
		}
		return sum, nil
	}, sdk.Example(total{Item: "tea"}))
	return p
}

func TestWorkedExample(t *testing.T) {
	binder, err := bind.New(documented(t, "manifest"))
	must(t, err)
	closed := false
	plugin := tally(&closed)
	wantEqual(t, manifestOf(t, plugin), binder.Manifest)

	check := func(name string, got []byte) []byte {
		t.Helper()
		if want := documented(t, name); !bytes.Equal(got, want) {
			t.Errorf("%s is\n% x\nbut docs/internals/abi.md says\n% x", name, got, want)
		}
		return got
	}
	var record bind.Record
	if mismatch := binder.Match("shop.sold").Bind(&record, documentedEvent(t)); mismatch != nil {
		t.Fatal(mismatch)
	}
	apply := check("apply-request", abi.AppendSection(nil, abi.TagEvents, record.Bytes()))
	check("apply-reply", plugin.Call(abi.ExportApply, apply))
	closed = true
	check("apply-rejection", plugin.Call(abi.ExportApply, apply))

	allow, err := roaring64.BitmapOf(41, 43).ToBytes()
	must(t, err)
	query, err := binder.QueryRequest("total", []byte(`{"item": "tea"}`), allow)
	must(t, err)
	check("query-reply", plugin.Call(abi.ExportQuery, check("query-request", query)))
}

func manifestOf(t *testing.T, plugin *sdk.Plugin) *abi.Manifest {
	t.Helper()
	data, err := bind.JSONReply(plugin.Call(abi.ExportDescribe, nil), abi.TagManifest)
	must(t, err)
	manifest := new(abi.Manifest)
	must(t, json.Unmarshal(data, manifest))
	return manifest
}

func documentedEvent(t *testing.T) *bind.Event {
	t.Helper()
	var e struct {
		ID         string
		Type       string `json:"event_type"`
		EntityID   string `json:"entity_id"`
		Offset     uint64
		Timestamp  time.Time
		RecordedAt time.Time `json:"recorded_at"`
		Payload    json.RawMessage
	}
	must(t, json.Unmarshal(documented(t, "event"), &e))
	return &bind.Event{
		ID: e.ID, Type: e.Type, EntityID: e.EntityID, Offset: e.Offset,
		Timestamp: e.Timestamp, RecordedAt: e.RecordedAt, Payload: e.Payload,
	}
}

// documentedHost checks a plugin's table calls against the specification.
type documentedHost struct {
	sdk.TableHost
	t *testing.T
}

func (h documentedHost) Put(_ uint32, _ string, row []byte) {
	wantEqual(h.t, row, documented(h.t, "row"))
}

func (h documentedHost) Scan(_ uint32, scan []byte) []byte {
	wantEqual(h.t, scan, documented(h.t, "scan"))
	return documented(h.t, "page")
}

func TestWorkedExampleOfATable(t *testing.T) {
	type order struct {
		Cents int64  `json:"cents"`
		Note  string `json:"note"`
	}
	p := sdk.New("totals", "1.0.0")
	totals := sdk.NewTable[order](p, "totals")
	p.SetTableHost(documentedHost{t: t})
	totals.Put("c:1", order{350, "jam"})
	wantEqual(t, maps.Collect(totals.Prefix("c:")), map[string]order{"c:1": {350, "jam"}})
}
