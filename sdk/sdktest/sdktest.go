// Package sdktest runs a plugin natively, for go test and debuggers.
//
// Events and arguments pass through the host's own binder and the wire format,
// so a field that the daemon would refuse is refused here too. Tables are kept in
// memory, by the host's rules and limits. There is no sandbox: nothing bounds fuel or
// memory, a panic is a panic, and no variable is ever set back, after a query or
// after a batch. `memrt contract test` checks the compiled plugin.
//
// It imports only the standard library, the SDK and the binder.
package sdktest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

// Projection is a plugin being fed events.
type Projection struct {
	t      testing.TB
	plugin *sdk.Plugin
	binder *bind.Binder
	tables *tables
	record bind.Record
	*position
	// asOf is the section that goes with every query, if any.
	asOf []byte
}

// position is what the events so far have left for the next.
type position struct {
	nodes  map[string]*bind.Node
	offset uint64
	// fitted holds the types of which a wildcard passes over no more.
	fitted map[string]bool
}

// New checks the plugin's declaration as an install would. A plugin keeps its
// state, so build a new one for each test, or use [sdk.Exported] for a single one.
func New(t testing.TB, plugin *sdk.Plugin) *Projection {
	t.Helper()
	manifest, err := bind.JSONReply(plugin.Call(abi.ExportDescribe, nil), abi.TagManifest)
	if err != nil {
		t.Fatalf("describe: %v", err)
	}
	binder, err := bind.New(manifest)
	if err != nil {
		t.Fatalf("describe: %v", err)
	}
	rows := &tables{binder: binder, byOwner: map[string]*tree{}}
	rows.serve(plugin)
	return &Projection{t: t, plugin: plugin, binder: binder, tables: rows, position: &position{nodes: map[string]*bind.Node{}, fitted: map[string]bool{}}}
}

// Manifest returns what the plugin declares.
func (p *Projection) Manifest() *abi.Manifest { return p.binder.Manifest }

// Offset returns the offset of the last event given.
func (p *Projection) Offset() uint64 { return p.offset }

// Apply folds events, and fails the test at a dead letter. An event is JSON in
// a string or a []byte, or any value that marshals to an event. One with no
// offset gets the next, and one with no stamp is an agent's own report.
func (p *Projection) Apply(events ...any) {
	p.t.Helper()
	for _, e := range events {
		if err := p.TryApply(e); err != nil {
			p.t.Fatalf("dead letter at offset %d: %v", p.offset, err)
		}
	}
}

// ApplyFile folds a file of JSON Lines, as `memrt events --json` and `memrt
// contract record` write them.
func (p *Projection) ApplyFile(path string) {
	p.t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		p.t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var line json.RawMessage
		if err := decoder.Decode(&line); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			p.t.Fatalf("%s: %v", path, err)
		}
		p.Apply(line)
	}
}

// TryApply folds one event, and returns why it would be a dead letter.
func (p *Projection) TryApply(event any) error {
	e, err := p.parse(event)
	if err != nil {
		return err
	}
	read := p.binder.Match(e.Type)
	if read == nil {
		return nil
	}
	if mismatch := read.Bind(&p.record, e); mismatch != nil {
		if read.Wildcard && (!p.fitted[e.Type] || read.Excuses(e.Type, mismatch)) {
			return nil
		}
		return mismatch
	}
	p.fitted[e.Type] = true
	return p.tables.run(e, func() error {
		_, err := bind.ApplyReply(p.plugin.Call(abi.ExportApply, abi.AppendSection(nil, abi.TagEvents, p.record.Bytes())), 1)
		return err
	})
}

// Query asks a query and decodes its answer into result, or fails the test.
// The arguments are nil, JSON in a string, or a value that marshals to them.
func (p *Projection) Query(name string, arguments, result any) {
	p.t.Helper()
	if err := p.TryQuery(name, arguments, nil, result); err != nil {
		p.t.Fatalf("query %s: %v", name, err)
	}
}

// TryQuery is Query with an error. allow is a portable 64-bit Roaring bitmap of
// offsets, or nil to allow all. An answer that breaks its schema is an error.
func (p *Projection) TryQuery(name string, arguments any, allow []byte, result any) error {
	data, err := compactJSON(arguments)
	if err != nil {
		return err
	}
	request, err := p.binder.QueryRequest(name, data, allow)
	if err != nil {
		return err
	}
	var answer []byte
	err = p.tables.run(nil, func() (err error) {
		answer, err = bind.JSONReply(p.plugin.Call(abi.ExportQuery, append(request, p.asOf...)), abi.TagResult)
		return err
	})
	if err != nil {
		return err
	}
	checker, err := bind.NewChecker(p.Manifest().Query(name).Result)
	if err != nil {
		return err
	}
	if mismatch := checker.Check(answer); mismatch != nil {
		return fmt.Errorf("the answer breaks its schema: %w", mismatch)
	}
	return json.Unmarshal(answer, result)
}

// parse reads an event and stamps what the log would.
func (p *Projection) parse(event any) (*bind.Event, error) {
	data, err := compactJSON(event)
	if err != nil {
		return nil, err
	}
	var given struct {
		ID         string          `json:"id"`
		Type       string          `json:"event_type"`
		EntityID   string          `json:"entity_id"`
		Offset     uint64          `json:"offset"`
		Timestamp  time.Time       `json:"timestamp"`
		RecordedAt time.Time       `json:"recorded_at"`
		Payload    json.RawMessage `json:"payload"`
		Metadata   json.RawMessage `json:"metadata"`
		Stamp      bind.Stamp      `json:"stamp"`
	}
	if err := json.Unmarshal(data, &given); err != nil {
		return nil, fmt.Errorf("not an event: %w", err)
	}
	if given.Type == "" {
		return nil, errors.New("not an event: it has no event_type")
	}
	p.offset = max(p.offset+1, given.Offset)
	e := &bind.Event{
		ID: given.ID, Type: given.Type, EntityID: given.EntityID, Offset: p.offset,
		Timestamp: given.Timestamp, RecordedAt: given.RecordedAt,
		Payload: withoutNull(given.Payload), Metadata: withoutNull(given.Metadata), Stamp: given.Stamp,
	}
	e.ID = cmp.Or(e.ID, fmt.Sprintf("event-%d", e.Offset))
	if e.RecordedAt.IsZero() {
		e.RecordedAt = time.Date(2024, 1, 1, 0, 0, int(e.Offset%1e9), 0, time.UTC)
	}
	if e.Timestamp.IsZero() {
		e.Timestamp = e.RecordedAt
	}
	e.Text = p.text(e)
	return e, nil
}

func (p *Projection) text(e *bind.Event) string {
	node := p.nodes[e.EntityID]
	if node == nil {
		node = new(bind.Node)
		p.nodes[e.EntityID] = node
	}
	node.Fold(e.Type, e.Payload)
	if bind.NeedsHistory(e.Type) {
		return node.Text()
	}
	return p.binder.Texts.Of(e.Type, e.Payload)
}

func withoutNull(value []byte) []byte {
	if string(value) == "null" {
		return nil
	}
	return value
}

func compactJSON(value any) ([]byte, error) {
	switch text := value.(type) {
	case string:
		value = json.RawMessage(text)
	case []byte:
		value = json.RawMessage(text)
	}
	// Raw JSON must reach the plugin as it was written, so "<" stays "<".
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(compact.Bytes()), err
}
