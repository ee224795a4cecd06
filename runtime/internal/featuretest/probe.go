package featuretest

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// Probe builds the plugin in runtime/testdata/probe, which counts items and misbehaves when told to.
func Probe(t testing.TB, variant string) []byte {
	t.Helper()
	return plugintest.Build(t, plugintest.InModule("runtime/testdata/probe"), variant)
}

// Item makes an event for the probe, which does what it is told on folding it.
func Item(n int, do string) event.Event {
	return event.Event{Type: "test.item", EntityID: "items", Payload: fmt.Appendf(nil, `{"n":%d,"do":%q}`, n, do)}
}

// Tally is the probe's answer, and also the model that it is held to.
type Tally struct {
	Count   int
	Sum     int64
	Trail   uint32
	Variant string
}

// Fold does to the model what the probe does for an item.
func (m *Tally) Fold(offset uint64, n int) {
	m.Count, m.Sum, m.Trail = m.Count+1, m.Sum+int64(n), m.Trail*31+uint32(offset)
}

// AddItems appends ordinary items, and folds them into the model.
func (d Driver) AddItems(model *Tally, count int) uint64 {
	d.T.Helper()
	events := make([]event.Event, count)
	for i := range events {
		events[i] = Item(model.Count+i+1, "")
	}
	appended := Must(d.Calls.Append(d.T.Context(), "", events...))(d.T)
	for _, ack := range appended.Events {
		model.Fold(ack.Offset, model.Count+1)
	}
	return appended.LastOffset
}

// Tally asks the probe for its state.
func (d Driver) Tally(request reads.QueryRequest) (got Tally, answer reads.Answer) {
	d.T.Helper()
	request.Plugin, request.Query = "probe", "state"
	answer = Must(d.Calls.Query(d.T.Context(), request))(d.T)
	if answer.Result != nil {
		Check(d.T, json.Unmarshal(answer.Result, &got))
	}
	return got, answer
}

// Expect holds the probe's present state to the model, and returns the answer.
func (d Driver) Expect(model Tally, status health.Health, deadLetters uint64) reads.Answer {
	d.T.Helper()
	got, answer := d.Tally(reads.QueryRequest{})
	got.Variant = model.Variant
	if got != model || answer.Status != status || answer.DeadLetters != deadLetters {
		d.T.Fatalf("got %+v, %s with %d dead letters (%s); want %+v, %s with %d",
			got, answer.Status, answer.DeadLetters, answer.Reason, model, status, deadLetters)
	}
	return answer
}
