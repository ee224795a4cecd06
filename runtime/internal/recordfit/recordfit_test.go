package recordfit

import (
	"cmp"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/registrytest"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/kafka"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
	"github.com/memrt/memrt/sdk/sdktest"
)

type order struct {
	Count  int32     `json:"count"`
	Status string    `json:"status" enum:"OPEN,PAID"`
	At     time.Time `json:"at"`
	Note   *string   `json:"note"`
}

func reader[T any](t *testing.T, eventType string) *abi.Manifest {
	p := sdk.New("reader", "1.0.0")
	sdk.On(p, eventType, func(sdk.Event, T) error { return nil })
	sdk.Query(p, "none", func(struct{}) (int, error) { return 0, nil })
	return sdktest.New(t, p).Manifest()
}

const (
	avroOrder = `{"type":"record","name":"shop.Order","fields":[{"name":"count","type":"int"},
		{"name":"status","type":{"type":"enum","name":"Status","symbols":["OPEN","PAID"]}},
		{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},{"name":"note","type":["null","string"]}]}`
	protoOrder = `syntax = "proto3"; package shop; import "google/protobuf/timestamp.proto"; enum Status { OPEN = 0; PAID = 1; }
		message Order { int32 count = 1; Status status = 2; google.protobuf.Timestamp at = 3; optional string note = 4; }`
	jsonOrder = `{"type":"object","required":["count","status","at"],"properties":{"count":{"type":"integer"},
		"status":{"enum":["OPEN","PAID"]},"at":{"type":"string","format":"date-time"},"note":{"type":"string"}}}`
)

func avroChange(row string) string {
	return `{"type":"record","name":"Envelope","fields":[{"name":"before","type":["null",` + row + `]},
		{"name":"after","type":["null","shop.Order"]},{"name":"source","type":"string"},{"name":"op","type":"string"}]}`
}

func verdict(t *testing.T, file SchemaFile, manifest *abi.Manifest) string {
	impact, err := CheckSchemaFiles(t.Context(), []SchemaFile{file}, []*abi.Manifest{manifest})
	if err != nil {
		return "error: " + err.Error()
	}
	var messages []string
	for _, b := range impact.Breaks {
		messages = append(messages, b.Message)
	}
	return cmp.Or(strings.Join(messages, "\n"), "fits")
}

func TestChangesThatBreakAPlugin(t *testing.T) {
	manifest := reader[order](t, "orders.updated")
	schemas := map[string]string{"a.avsc": avroOrder, "a.proto": protoOrder, "a.json": jsonOrder}
	for _, c := range []struct{ path, old, new, want string }{
		{"a.avsc", "", "", "fits"},
		{"a.avsc", `"fields":[`, `"fields":[{"name":"more","type":"double"},`, "fits"},
		{"a.avsc", "timestamp-millis", "timestamp-micros", "fits"},
		{"a.avsc", `"count"`, `"counts"`, `allows no such field. Did you mean "counts"?`},
		{"a.avsc", `"note"`, `"remark"`, `reads "note"`},
		{"a.avsc", `"int"`, `["null","int"]`, "also allows null"},
		{"a.avsc", `"int"`, `"string"`, "makes it string"},
		{"a.avsc", `"int"`, `"long"`, "only up to 2147483647"},
		{"a.avsc", `"int"`, `"double"`, "also allows number"},
		{"a.avsc", `"int"`, `{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}`, "also allows number"},
		{"a.avsc", `"PAID"`, `"PAID","VOID"`, `not its value "VOID"`},
		{"a.avsc", "timestamp-millis", "local-timestamp-millis", "as a time with a zone"},
		{"a.avsc", "timestamp-millis", "none", "makes it integer"},
		{"a.avsc", `"string"`, `"bytes"`, "would arrive as base64"},
		{"a.avsc", `"int"`, `"integer"`, `error: a.avsc: the type "shop.integer" is not defined`},
		{"a.avsc", `"at",`, `"at"`, "error: a.avsc: line 3 is not valid JSON"},
		{"a.proto", "", "", "fits"},
		{"a.proto", "note = 4;", "note = 4; repeated Order parts = 5;", "fits"},
		{"a.proto", "int32 count", "int32 counts", `Did you mean "counts"?`},
		{"a.proto", "int32 count", "optional int32 count", "does not require"},
		{"a.proto", "int32 count", "repeated int32 count", "makes it array"},
		{"a.proto", "int32 count", "uint32 count", "only up to"},
		{"a.proto", "google.protobuf.Timestamp at = 3;", "oneof when { google.protobuf.Timestamp at = 3; }", "does not require"},
		{"a.proto", "PAID = 1;", "PAID = 1; VOID = 2;", `not its value "VOID"`},
		{"a.proto", "count = 1;", "count = 1", "error: a.proto: a.proto:2:"},
		{"a.json", "", "", "fits"},
		{"a.json", `["count",`, `[`, "does not require"},
		{"a.json", `"note"`, `"remark"`, `reads "note"`},
		{"a.json", "date-time", "date", "as a time with a zone"},
	} {
		text := strings.Replace(schemas[c.path], c.old, c.new, 1)
		if got := verdict(t, SchemaFile{EventType: "orders.updated", Path: c.path, Text: []byte(text)}, manifest); !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("%+v: %s", c, got)
		}
		if c.path != "a.avsc" || strings.HasPrefix(c.want, "error") {
			continue
		}
		if got := verdict(t, SchemaFile{EventType: "orders", Path: c.path, Text: []byte(avroChange(text))}, manifest); !strings.Contains(got, c.want) {
			t.Errorf("in an envelope, %+v: %s", c, got)
		}
	}
}

func TestWhereThePayloadIs(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{"order.avsc": avroOrder, "order.proto": protoOrder, "order.json": `{"$id":"https://example.com/order",` + jsonOrder[1:]} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const (
		avro  = `{"type":"record","name":"Wrap","fields":[{"name":"order","type":"shop.Order"},{"name":"kind","type":"string"}]}`
		proto = `syntax = "proto3"; import "order.proto"; message Key {} message Wrap { shop.Order order = 1; }`
		json  = `{"properties":{"order":{"oneOf":[{"type":"null"},{"$ref":"order.json"}]}}}`
		inner = "payload={value.order}"
	)
	near := []string{folder}
	nullable := strings.Replace(avroOrder, `"int"`, `["null","int"]`, 1)
	for _, c := range []struct {
		text, want string
		SchemaFile
	}{
		{avro, "fits", SchemaFile{Path: "w.avsc", Mapping: inner, References: near}},
		{avro, "fits", SchemaFile{Path: "w.avsc", Mapping: inner + "&format=json&registry=http://unused", References: []string{filepath.Join(folder, "order.avsc")}}},
		{avro, `Did you mean "order.count"?`, SchemaFile{Path: "w.avsc", References: near}},
		{avro, "value.kind is not an object", SchemaFile{Path: "w.avsc", Mapping: "payload={value.kind}", References: near}},
		{avro, `"shop.Order" is not defined`, SchemaFile{Path: "w.avsc", Mapping: inner}},
		{proto, "fits", SchemaFile{Path: "w.proto", Mapping: inner, Message: "Wrap", References: near}},
		{proto, "fits", SchemaFile{Path: filepath.Join(folder, "w.proto"), Mapping: inner, Message: "Wrap"}},
		{proto, `no message "Warp", only Key, Wrap`, SchemaFile{Path: "w.proto", Message: "Warp", References: near}},
		{json, "fits", SchemaFile{Path: "w.json", Mapping: inner, References: near}},
		{nullable, "fits", SchemaFile{Path: "w.avsc", Mapping: "type=order.{value.status}"}},
		{avroOrder, "none of these plugins reads sale: they read order.*", SchemaFile{Path: "w.avsc", EventType: "sale"}},
	} {
		c.Text, c.EventType = []byte(c.text), cmp.Or(c.EventType, "order.placed")
		if got := verdict(t, c.SchemaFile, reader[order](t, "order.*")); !strings.Contains(got, c.want) {
			t.Errorf("%s with %q: got %s, want %s", c.Path, c.Mapping, got, c.want)
		}
	}
	withText := reader[struct {
		Text string `json:"text"`
	}](t, "order")
	if got := verdict(t, SchemaFile{EventType: "order", Path: "a.avsc", Text: []byte(avroOrder), Mapping: "text={value.note}"}, withText); got != "fits" {
		t.Errorf("a text that the mapping adds: %s", got)
	}
}

func TestAPluginIsHeldToEveryVersion(t *testing.T) {
	registry := new(registrytest.Registry)
	server := httptest.NewServer(registry)
	defer server.Close()
	manifest := reader[order](t, "order")
	subject := Subject{Registry: &kafka.Registry{URL: server.URL}, Name: "a/b-value", EventTypes: []string{"order"}}
	if _, err := CheckSubject(t.Context(), manifest, subject); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("with no subject: %v", err)
	}
	for _, c := range []struct {
		old, new string
		from     int
		want     string
	}{
		{`"note"`, `"remark"`, 0, "payload.note [1] "},
		{"", "", 0, ""},
		{`"count"`, `"n"`, 0, "payload.count [3] "},
		{`"count"`, `"m"`, 0, "payload.count [3 4] "},
		{"millis", "micros", 0, "payload.count [3 4] "},
		{"millis", "micros", 5, ""},
	} {
		registry.Register(registrytest.Schema{Subject: subject.Name, Text: strings.Replace(avroOrder, c.old, c.new, 1)})
		subject.FromVersion = c.from
		fit, err := CheckSubject(t.Context(), manifest, subject)
		var got string
		for _, m := range fit.Misfits {
			got += fmt.Sprintf("%s %v ", m.Field, m.Versions)
		}
		if err != nil || got != c.want || len(fit.Versions) == 0 {
			t.Errorf("%+v: %+v, %v", c, fit, err)
		}
	}
	server.Close()
	if _, err := CheckSubject(t.Context(), manifest, subject); !errors.Is(err, fault.ErrUnavailable) {
		t.Errorf("with the registry down: %v", err)
	}
}
