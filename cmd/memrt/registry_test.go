package main

import (
	"context"
	"net/http/httptest"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/memrt/memrt/internal/registrytest"
)

// serveRegistry starts an empty schema registry, at $REGISTRY.
func serveRegistry(env *testscript.Env) {
	registry := new(registrytest.Registry)
	server := httptest.NewServer(registry)
	env.Defer(server.Close)
	env.Setenv("REGISTRY", server.URL)
	env.Values["registry"] = registry
}

// register SUBJECT TYPE FILE adds a version to a subject.
func register(ts *testscript.TestScript, _ bool, args []string) {
	ts.Value("registry").(*registrytest.Registry).Register(registrytest.Schema{Subject: args[0], Type: args[1], Text: ts.ReadFile(args[2])})
}

// produce TOPIC VALUE writes a record, whose value is quoted as in Go, to the broker that topic started.
func produce(ts *testscript.TestScript, _ bool, args []string) {
	value, err := strconv.Unquote(args[1])
	ts.Check(err)
	client, err := kgo.NewClient(kgo.SeedBrokers(ts.Getenv("BROKER")), kgo.DefaultProduceTopic(args[0]))
	ts.Check(err)
	defer client.Close()
	ts.Check(client.ProduceSync(context.Background(), kgo.StringRecord(value)).FirstErr())
}
