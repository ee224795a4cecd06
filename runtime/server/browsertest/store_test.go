package browsertest_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/server"
)

const markup = `<script>window.ran = true</script><img src=x onerror="window.ran = true">`

// daemon is a store with the console served on a port and on its socket.
type daemon struct {
	*runtime.Store
	t        *testing.T
	dir, url string
	secure   *tls.Config
	front    *server.Server
}

func newDaemon(t *testing.T) *daemon {
	t.Helper()
	needBrowser(t)
	return startDaemon(t, runtime.Options{}, nil)
}

func startDaemon(t *testing.T, options runtime.Options, secure *tls.Config) *daemon {
	t.Helper()
	options.Dir = t.TempDir()
	d := &daemon{t: t, dir: options.Dir, secure: secure}
	var err error
	d.Store, err = runtime.Open(t.Context(), options)
	check(t, err)
	d.serve("127.0.0.1:0")
	t.Cleanup(func() {
		d.stop()
		check(t, d.Close())
	})
	_, err = d.Sync(t.Context(), runtime.StatusRequest{}) // The first store compiles the plugins.
	check(t, err)
	return d
}

func (d *daemon) serve(address string) {
	var err error
	d.front, err = server.Start(d.Store, server.Config{Dir: d.dir, Listen: address, TLS: d.secure, Mounts: []server.Mount{server.Console()}})
	check(d.t, err)
	d.url = "http://" + d.front.Address() + "/"
	if d.secure != nil {
		d.url = "https://" + d.front.Address() + "/"
	}
}

func (d *daemon) stop() { check(d.t, d.front.Shutdown(context.Background())) }

func (d *daemon) write(events ...event.Event) {
	d.t.Helper()
	_, err := d.Append(d.t.Context(), "", events...)
	check(d.t, err)
}

func (d *daemon) event(entity string, payload event.Payload) event.Event {
	d.t.Helper()
	e, err := event.New(entity, payload)
	check(d.t, err)
	return e
}

func (d *daemon) node(id, name, domain string) event.Event {
	return d.event(event.NodeEntity("service", id), event.NodeCreated{ID: id, NodeType: "service", Properties: map[string]any{"name": name, "domain": domain}})
}

func (d *daemon) edge(from, to string) event.Event {
	return d.event("edge:"+from+"-"+to, event.EdgeCreated{
		ID: from + "-" + to, Source: event.NodeEntity("service", from), Target: event.NodeEntity("service", to), Relation: "calls",
	})
}

func (d *daemon) remember(id, text string) {
	d.t.Helper()
	_, err := d.Remember(d.t.Context(), runtime.RememberRequest{ID: id, Text: text, Domain: "ops"})
	check(d.t, err)
}

func (d *daemon) observe(id, entity, key, value string) {
	d.t.Helper()
	_, err := d.Observe(d.t.Context(), runtime.ObserveRequest{
		ID: id, EntityID: entity, Key: key, Value: d.quote(value), Attribution: runtime.Attribution{Origin: "user", Source: "conversation"},
	})
	check(d.t, err)
}

func (d *daemon) correct(id, value string) {
	d.t.Helper()
	_, err := d.Correct(d.t.Context(), runtime.CorrectRequest{Supersedes: id, Value: d.quote(value)})
	check(d.t, err)
}

func (d *daemon) decide(id, action, query string) {
	d.t.Helper()
	_, err := d.Decide(d.t.Context(), runtime.DecideRequest{ID: id, Action: action, Recall: &runtime.RecallRequest{Query: query}})
	check(d.t, err)
}

func (d *daemon) quote(text string) json.RawMessage {
	quoted, err := json.Marshal(text)
	check(d.t, err)
	return quoted
}

// story writes a fact and a note, a decision on both, and then a correction of each.
func (d *daemon) story() {
	d.write(d.node("gateway", "Gateway", "edge"), d.node("ledger", "Ledger", "finance"), d.edge("gateway", "ledger"))
	d.observe("day", "team:ops", "deploy_day", "Tuesday")
	d.remember("window", "Deploy before noon")
	d.decide("ship", "ship the release", "deploy")
	d.correct("day", "Thursday")
	d.correct("window", "Deploy after dusk")
}
