package server_test

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/server"
)

func init() { walks = append(walks, walkSourceRoutes) }

func walkSourceRoutes(d *daemon) {
	t := d.t
	d.send("GET /api/v1/sources", "").has(200, `{"sources": []}`)
	d.send("GET /api/v1/sources/in/dead-letters", "").has(404, `{}`)

	topic := brokertest.StartFake(t).Create(t, 1, nil)
	_, err := topic.Produce(t.Context(), 0, []broker.Record{{Value: []byte("oops")}})
	check(t, err)
	store, err := runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true, Sources: []runtime.SourceOptions{{Name: "in", Address: topic.Address()}}})
	check(t, err)
	defer store.Close()
	d.Server, err = server.Start(store, server.Config{Listen: "127.0.0.1:0"})
	check(t, err)
	defer func() { check(t, d.Shutdown(context.Background())) }()

	d.send("POST /api/v1/sync", "").has(200, `{"status": "partial", "sources": [{"name": "in", "lag": 0, "dead_letters": 1}]}`)
	d.send("GET /api/v1/sources", "").has(200, `{"sources": [{"partitions": [{"next": 1, "end": 1}]}]}`)
	d.send("GET /api/v1/sources/in/dead-letters", "").has(200, `{"dead_letters": [{"partition": 0, "offset": 0, "kind": "refused"}]}`)
	d.send("POST /api/v1/sources/in/dead-letters/retry", "").has(200, `{"admitted": 0, "refused": 1}`)
	d.send("POST /api/v1/sources/in/dead-letters/dismiss?record=zero", "").has(400, `{}`)
	d.send("POST /api/v1/sources/in/dead-letters/dismiss?record=0:0", "").has(200, `{"dead_letters": [{"offset": 0}]}`)
	d.send("GET /api/v1/sources/in/dead-letters", "").has(200, `{"dead_letters": []}`)
	d.send("POST /api/v1/sources/in/reread?with=absent", "").has(404, `{}`)
	d.send("POST /api/v1/sources/in/reread", "").has(200, `{"sources": ["in"], "records": 1}`)
}
