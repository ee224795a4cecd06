package browsertest_test

import (
	"context"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/server"
)

func TestPluginsShowKafkaSourcesAndSinks(t *testing.T) {
	needBrowser(t)
	kafka := brokertest.Real(t)
	in, out := kafka.Create(t, 1, nil), kafka.Topic(t)
	toSource, toSink := kafka.Proxy(t), kafka.Proxy(t)
	d := startDaemon(t, runtime.Options{
		Sources: []runtime.SourceOptions{{Name: "orders", Address: toSource.Route(in.Address())}},
		Sinks:   []runtime.SinkOptions{{Address: toSink.Route(out), Plugin: "totals", Table: "totals"}},
	}, nil)
	d.install(plugintest.InModule("examples/totals"), "")
	produce := func(value string) {
		_, err := in.Produce(t.Context(), 0, []broker.Record{{Value: []byte(value)}})
		check(t, err)
	}
	const order = `{"event_type": "order.placed", "entity_id": "ana", "payload": {"cents": 5, "note": "tea"}}`
	relay, err := server.StartRelay(d.dir, func(context.Context) error { return nil })
	check(t, err)
	t.Cleanup(func() { check(t, relay.Close()) })
	p := openTab(t, "http://"+relay.Address+"/#view=plugins&plugin=totals&token="+relay.Token)
	produce(order)
	p.sees(".sources tbody", "ordersok00"+in.Address().Topic)
	p.sees(".sinks tbody", out.Topic+"ok001totals of totals")
	p.sees(".tables", `ana{"cents":5`)

	toSink.SetDown(true)
	produce(order)
	p.sees(".sinks", "unavailable1", "cannot publish")
	toSink.SetDown(false)
	p.sees(".sinks tbody", "ok00")

	produce("no event")
	p.sees(".sources", "orderspartial01", "has dead letters")
	p.sees(".sources code", "memrt source dead-letters orders")
	p.choose(".sources a", "orders")
	p.sees(".letters", "Partition 0, offset 2", "refused")
	toSource.SetDown(true)
	p.sees(".sources", "ordersunavailable", "orders: ")
	p.fitsAPhone("plugins-topics")

	// A tenant's reader sees how they are doing, and nothing of the brokers.
	p = openTab(t, d.url+"#view=plugins&source=orders&token="+d.token("reader"))
	p.sees(".caller", "reader")
	p.sees(".sources", "ordersunavailable")
	p.sees(".sinks", out.Topic)
	p.counts(".sources a, .letters", 0)
	p.lacks("main", "127.0.0.1")
}
