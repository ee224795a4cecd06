package sdktest_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/sdktest"
)

func TestApplyFileKeepsOffsetsAndMergesNodes(t *testing.T) {
	var offsets []uint64
	var texts []string
	p := sdk.New("texts", "1")
	sdk.On(p, "*", func(e sdk.Event, fields struct {
		Text string `memrt:"text"`
	}) error {
		offsets, texts = append(offsets, e.Offset), append(texts, fields.Text)
		return nil
	})
	path := filepath.Join(t.TempDir(), "events.jsonl")
	events := `{"event_type":"prime.node.created","entity_id":"a","offset":8,"payload":{"properties":{"x":"one"}}}` + "\r\n\n" +
		`{"event_type":"prime.node.created","entity_id":"b","payload":{"properties":{"x":"other"}}}` + "\n" +
		`{"event_type":"prime.node.updated","entity_id":"a","offset":109,"payload":{"properties":{"y":"two"}}}`
	if err := os.WriteFile(path, []byte(events), 0o600); err != nil {
		t.Fatal(err)
	}
	sdktest.New(t, p).ApplyFile(path)
	if !slices.Equal(offsets, []uint64{8, 9, 109}) || !slices.Equal(texts, []string{"one", "other", "one\ntwo"}) {
		t.Errorf("got %v and %q", offsets, texts)
	}
}

func TestTheExportedPluginCanBeFed(t *testing.T) {
	seen := 0
	p := sdk.New("seen", "1")
	sdk.On(p, "*", func(sdk.Event, struct{}) error {
		seen++
		return nil
	})
	sdk.Export(p)
	sdktest.New(t, sdk.Exported()).Apply(`{"event_type":"door.opened","entity_id":"a","payload":{}}`)
	if seen != 1 {
		t.Errorf("the plugin saw %d events", seen)
	}
}
