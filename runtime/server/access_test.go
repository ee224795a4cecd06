package server_test

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/server"
)

var readWrite = rights(runtime.RightRead, runtime.RightWrite)

func (r reply) omits(words ...string) {
	r.t.Helper()
	for _, word := range words {
		if strings.Contains(r.text, word) {
			r.t.Errorf("%q is in %.600s", word, r.text)
		}
	}
}

func TestALongPollEndsWithItsToken(t *testing.T) {
	d := newDaemon(t)
	follow := func(header ...string) func() int {
		line := "GET /api/v1/events/query?wait=300"
		return begin(t, d.Address(), line, "{}", header...)
	}
	anonymous := follow()
	token := d.bearer("acme", readWrite)
	if status := anonymous(); status != http.StatusUnauthorized {
		t.Errorf("a poll from before the first token got %d", status)
	}

	revoked, ended := follow(token...), make(chan int)
	go func() { ended <- revoked() }()
	time.Sleep(50 * time.Millisecond) // Let it reach its wait, though it must end either way.
	_, err := d.store.RevokeToken(t.Context(), runtime.TokenLookup{Token: "test"})
	check(t, err)
	if status := <-ended; status != http.StatusUnauthorized {
		t.Errorf("a poll with a revoked token got %d", status)
	}
	d.send("GET /api/v1/status", "", token...).has(401, `{}`).says("revoked")
	if r := d.send("GET /api/v1/status", "").has(401, `{}`); r.header.Get("WWW-Authenticate") == "" {
		t.Error("a 401 does not name its scheme")
	}

	brief := d.bearer("acme", runtime.Grant{Rights: readWrite.Rights, ExpiresAt: time.Now().Add(300 * time.Millisecond)})
	d.send("GET /api/v1/events/query?wait=300", "", brief...).has(401, `{}`).says("expired")
	d.send("GET /api/v1/whoami", "", brief...).has(401, `{}`).says("expired")
}

func TestATokenKeepsToItsTenantAndClaims(t *testing.T) {
	d := newDaemon(t)
	_, err := d.store.Install(t.Context(), runtime.InstallRequest{Builtin: "runs", Tenants: []string{"globex"}})
	check(t, err)
	_, err = d.store.Install(t.Context(), runtime.InstallRequest{Builtin: "bm25", Tenants: []string{"acme", "globex"}})
	check(t, err)
	tool := d.bearer("acme", runtime.Grant{Rights: readWrite.Rights, Origins: []event.Standing{event.StandingTool}, Sources: []string{"deploy"}})
	agent, other := d.bearer("acme", readWrite), d.bearer("globex", readWrite)
	claim := func(id string) string {
		return `{"id": "` + id + `", "event_type": "x", "entity_id": "e", "metadata": {"origin": "tool", "source": "deploy"}}`
	}
	d.send("POST /api/v1/events", claim("theirs"), other...).has(200, `{}`)
	d.send("POST /api/v1/events", claim("believed"), tool...).has(200, `{}`)
	d.send("POST /api/v1/events", claim("doubted"), agent...).has(200, `{}`)
	d.send("GET /api/v1/events/believed", "", agent...).has(200, `{"tenant_id": "acme", "stamp": {"standing": "tool", "source": "deploy"}}`).says(`"writer":"test#`)
	if stamp := pick(d.send("GET /api/v1/events/doubted", "", agent...).json, "stamp").(map[string]any); len(stamp) != 1 {
		t.Errorf("an agent's claim was stamped %v", stamp)
	}
	d.send("GET /api/v1/events/theirs", "", agent...).has(404, `{}`)
	d.send("POST /api/v1/events", `{"event_type": "x", "entity_id": "e", "tenant_id": "globex"}`, agent...).has(403, `{"field": "tenant_id", "stored": 0}`)

	d.send("GET /api/v1/plugins", "", agent...).has(200, `{}`).omits("globex", "runs")
	d.send("GET /api/v1/plugins/bm25", "", agent...).has(200, `{}`).omits("globex")
	d.send("POST /api/v1/projections/nothing/x", "", agent...).has(404, `{}`).omits("runs")
	d.send("GET /api/v1/plugins/runs", "", agent...).has(404, `{}`).says(`no plugin \"runs\" is installed`)
	d.send("GET /healthz", "").has(200, `{}`).omits("pid", "address")
	d.send("GET /healthz", "", agent...).has(200, `{}`).omits("pid", "address")
	d.send("GET /api/v1/status?wait=1ms", "", agent...).has(200, `{"tenant": "acme", "tenants": 1}`)
}

func TestARateIsSharedByATenantAlone(t *testing.T) {
	d := newDaemon(t)
	one, two, other := d.bearer("acme", readWrite), d.bearer("acme", readWrite), d.bearer("globex", readWrite)
	_, err := d.store.SetLimits(t.Context(), runtime.TenantLimits{Tenant: "acme", Limits: runtime.Limits{RequestsPerSecond: 0.001, Burst: 2}})
	check(t, err)
	d.send("GET /api/v1/whoami", "", one...).has(200, `{}`)
	d.send("GET /api/v1/whoami", "", two...).has(200, `{}`)
	if after := d.send("POST /api/v1/events", plain, one...).has(429, `{"stored": 0}`).header.Get("Retry-After"); len(after) < 3 {
		t.Errorf("Retry-After is %q", after)
	}
	d.send("GET /api/v1/whoami", "", other...).has(200, `{}`)

	c, err := client.New(d.Address(), strings.TrimPrefix(two[1], "Bearer "))
	check(t, err)
	defer c.Close()
	_, err = c.WhoAmI(t.Context())
	if limited, ok := errors.AsType[*runtime.RateError](err); !ok || limited.RetryAfter < time.Minute {
		t.Errorf("the client got %v", err)
	}
	_, err = d.store.SetLimits(t.Context(), runtime.TenantLimits{Tenant: "acme"})
	check(t, err)
	d.send("GET /api/v1/whoami", "", one...).has(200, `{}`)
}

func TestMountsPassTheSameChecks(t *testing.T) {
	page := server.Mount{Pattern: "/", Public: true, Handler: func(*server.Server) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "page") })
	}}
	var kept *client.Client
	tool := server.Mount{Pattern: "/tool", Handler: func(s *server.Server) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			kept = s.Client(r)
			_, err := kept.Append(runtime.ThroughMCP(r.Context()), "", event.Event{ID: "m", Type: "x", EntityID: "e", Metadata: []byte(`{"origin":"user"}`)})
			if errors.Is(err, runtime.ErrForbidden) {
				w.WriteHeader(http.StatusForbidden)
			}
		})
	}}
	d := newDaemon(t, page, tool)
	d.send("GET /", "", "Host", "site.invalid").has(403, `{}`)
	d.send("POST /tool", "", "Origin", "https://site.invalid").has(403, `{}`)

	reader := d.bearer("acme", rights(runtime.RightRead))
	writer := d.bearer("acme", runtime.Grant{Rights: readWrite.Rights, Origins: []event.Standing{event.StandingUser}})
	d.send("GET /", "", "Host", "memory.invalid", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document").says("page")
	d.send("GET /", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe").has(403, `{}`)
	d.send("GET /api/v1/whoami", "", append([]string{"Host", "memory.invalid", "Origin", "https://memory.invalid"}, reader...)...).has(200, `{}`)
	d.send("GET /api/v1/whoami", "", append([]string{"Origin", "https://site.invalid"}, reader...)...).has(403, `{}`)
	d.send("GET /api/v1/nothing", "").has(404, `{}`)
	d.send("POST /tool", "").has(401, `{}`)
	if refused, stored := d.send("POST /tool", "", reader...), d.send("POST /tool", "", writer...); refused.status != 403 || stored.status != 200 {
		t.Fatalf("the reader got %d, and the writer %d", refused.status, stored.status)
	}
	e, err := kept.Event(t.Context(), "", "m")
	if err != nil || e.TenantID != "acme" || e.Stamp.Route != event.RouteMCP || e.Standing() != event.StandingAgent {
		t.Errorf("got %+v, %v", e, err)
	}
	me, err := kept.WhoAmI(t.Context())
	check(t, err)
	_, err = d.store.RevokeToken(t.Context(), runtime.TokenLookup{Token: me.ID})
	check(t, err)
	if _, err := kept.WhoAmI(t.Context()); !errors.Is(err, runtime.ErrUnauthenticated) {
		t.Errorf("a kept client outlived its token: %v", err)
	}
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // It has a certificate for 127.0.0.1.
	lender.Close()
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	address := start(t, server.Config{Listen: "127.0.0.1:0", TLS: lender.TLS}).Address()
	ask := func(url string, roots *x509.CertPool) error {
		c, err := client.New(url, "", client.WithRootCAs(roots))
		check(t, err)
		defer c.Close()
		_, err = c.Remember(context.Background(), runtime.RememberRequest{Text: "private"})
		return err
	}
	check(t, ask("https://"+address, roots))
	if err := ask("https://"+address, nil); err == nil || !strings.Contains(err.Error(), "--ca-file") {
		t.Errorf("an unknown authority gave %v", err)
	}
	if err := ask("http://"+address, roots); err == nil {
		t.Error("plain HTTP was answered")
	}
}
