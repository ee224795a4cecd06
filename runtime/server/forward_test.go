package server_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/hosting"
	"github.com/memrt/memrt/runtime/kafka"
	"github.com/memrt/memrt/runtime/server"
)

// member is a served store in a group.
type member struct {
	*server.Server
	store    *runtime.Store
	url, dir string
	client   *http.Client
}

// bareTopic returns a log with no plugins, whose daemons start at once.
func bareTopic(t *testing.T) kafka.Address {
	topic := brokertest.Start(t).Topic(t)
	store, err := runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true, Kafka: &runtime.KafkaOptions{Address: topic, Partitions: 4}})
	check(t, err)
	for _, name := range runtime.Builtins() {
		_, err := store.Remove(t.Context(), name)
		check(t, err)
	}
	check(t, store.Close())
	return topic
}

// join starts a daemon, which advertises where it listens unless it is given another URL.
func join(t *testing.T, topic kafka.Address, secure *httptest.Server, advertise string) *member {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, probe.Close())
	m := &member{url: "http://" + probe.Addr().String(), dir: t.TempDir(), client: http.DefaultClient}
	config := server.Config{Listen: probe.Addr().String(), Dir: m.dir}
	if secure != nil {
		m.url, m.client, config.TLS = "https://"+config.Listen, secure.Client(), &tls.Config{Certificates: secure.TLS.Certificates}
	}
	if advertise == "" {
		advertise = m.url
	}
	m.store, err = runtime.Open(t.Context(), runtime.Options{
		Dir: m.dir, Kafka: &runtime.KafkaOptions{Address: topic}, Cluster: &runtime.ClusterOptions{Advertise: advertise, Timeout: time.Minute},
	})
	check(t, err)
	t.Cleanup(func() { check(t, m.store.Close()) })
	m.Server = serve(t, m.store, config)
	return m
}

// foreignTenant waits for two daemons to share the partitions, and returns a tenant of the second.
func foreignTenant(t *testing.T, a, b *member) string {
	brokertest.Eventually(t, func() error {
		for _, m := range []*member{a, b} {
			if c := m.store.Cluster(); len(c.Daemons) != 2 || len(c.Daemons[0].Owns) != 2 || m.store.Ready() != nil {
				return fmt.Errorf("the group is %+v", c)
			}
		}
		return nil
	})
	for i := 0; ; i++ {
		if tenant := fmt.Sprint("équipe ", i); len(hosting.Of(a.store).Cluster.Peers(tenant)) > 0 {
			return tenant
		}
	}
}

// ask returns the status, the body and who else answered. Headers come as name, value.
func (m *member) ask(t *testing.T, line, body string, headers ...string) (status int, text, by string) {
	t.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, m.url+target, strings.NewReader(body))
	check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := m.client.Do(request)
	check(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, string(data), response.Header.Get("Memrt-Answered-By")
}

func (m *member) expect(t *testing.T, line, body string, headers []string, status int, says, by string) {
	t.Helper()
	if gotStatus, text, gotBy := m.ask(t, line, body, headers...); gotStatus != status || !strings.Contains(text, says) || gotBy != by {
		t.Errorf("%s: got %d from %q: %s\nwant %d from %q, with %s", line, gotStatus, gotBy, text, status, by, says)
	}
}

func (m *member) appended(t *testing.T) uint64 {
	metrics, err := m.store.Metrics(t.Context())
	check(t, err)
	return metrics.Appended
}

func TestKafkaARequestGoesToItsTenantsOwnerInOneHop(t *testing.T) {
	topic := bareTopic(t)
	a, b := join(t, topic, nil, ""), join(t, topic, nil, "")
	tenant := foreignTenant(t, a, b)
	named, post := []string{"Memrt-Tenant", tenant}, "POST /api/v1/events"

	a.expect(t, post, message("a/1", "one"), named, 200, `"offset":1`, b.url)
	a.expect(t, post, `{"tenant_id": "`+tenant+`", `+message("2", "two")[1:], nil, 200, `"offset":2`, b.url)
	a.expect(t, post, message("2", "other"), named, 409, `"stored":0`, b.url)
	a.expect(t, "GET /api/v1/events/a%2F1", "", named, 200, `"one"`, b.url)
	a.expect(t, "GET /api/v1/events/2", "", append(named, "Memrt-Forwarded", "1"), 200, `"two"`, "")
	b.expect(t, "GET /api/v1/events/2", "", named, 200, `"two"`, "")

	socket, err := client.ForDir(a.dir)
	check(t, err)
	_, err = socket.Append(t.Context(), tenant, event.Event{Type: "note", EntityID: "n", Payload: []byte(`{}`)})
	check(t, err)
	if a.appended(t) != 1 || b.appended(t) != 2 {
		t.Errorf("the daemons stored %d and %d events, want the socket's one and the other two", a.appended(t), b.appended(t))
	}

	a.expect(t, "GET /readyz", "", nil, 200, "ok", "")
	check(t, b.Shutdown(context.Background()))
	a.expect(t, post, message("3", "three"), named, 200, `"offset":4`, "")
	brokertest.Eventually(t, func() error {
		if len(hosting.Of(a.store).Cluster.Peers(tenant)) > 0 {
			return errors.New("the daemon that stopped serving still owns the tenant")
		}
		return nil
	})
	a.store.Leave()
	a.expect(t, "GET /readyz", "", nil, 503, "left its group", "")
}

func TestKafkaTheOwnerSeesTheCallersTokenOverTLS(t *testing.T) {
	secure := httptest.NewTLSServer(nil) // For its certificate, and a client that trusts it.
	defer secure.Close()
	topic := bareTopic(t)
	a, b := join(t, topic, secure, ""), join(t, topic, secure, "")
	tenant := foreignTenant(t, a, b)
	made, err := a.store.CreateToken(t.Context(), runtime.TokenRequest{Tenant: tenant, Name: "ana", Grant: runtime.Grant{
		Rights: []runtime.Right{runtime.RightRead, runtime.RightWrite},
	}})
	check(t, err)
	bearer := []string{"Authorization", "Bearer " + made.Secret}

	b.expect(t, "GET /api/v1/plugins", "", nil, 401, "token", "")
	a.expect(t, "POST /api/v1/events", message("1", "one"), bearer, 200, `"offset":1`, "")
	stored, err := a.store.Event(t.Context(), tenant, "1")
	check(t, err)
	if !strings.Contains(stored.Stamp.Writer, "ana") || b.appended(t) != 1 {
		t.Errorf("the owner stored %d events, and the writer is %q", b.appended(t), stored.Stamp.Writer)
	}
	_, err = a.store.RevokeToken(t.Context(), runtime.TokenLookup{Token: "ana"})
	check(t, err)
	b.expect(t, "GET /api/v1/events/1", "", bearer, 401, "revoked", "")
}

func TestKafkaAnOwnerThatHangsUp(t *testing.T) {
	var requests atomic.Int64
	var deaf atomic.Bool
	owner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		if !deaf.Load() {
			_, _ = io.ReadAll(request.Body)
		}
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			conn.Close()
		}
	}))
	defer owner.Close()
	secure := httptest.NewTLSServer(nil)
	defer secure.Close()
	post, get := "POST /api/v1/events", "GET /api/v1/events/query"

	for name, try := range map[string]func(*testing.T, *member, []string){
		"a write's outcome is unknown": func(t *testing.T, m *member, named []string) {
			m.expect(t, post, message("1", "one"), named, 503, "outcome-unknown", "")
			m.expect(t, get, "", named, 200, `"count":0`, "")
		},
		"a write that it never read is made here": func(t *testing.T, m *member, named []string) {
			deaf.Store(true)
			defer deaf.Store(false)
			m.expect(t, post, message("1", "one"), named, 200, `"offset":1`, "")
		},
		"a read is answered here": func(t *testing.T, m *member, named []string) {
			m.expect(t, get, "", named, 200, `"count":0`, "")
			if requests.Load() == 0 {
				t.Error("the owner was not asked")
			}
		},
		"TLS is never forwarded in the clear": func(t *testing.T, m *member, named []string) {
			m.expect(t, post, message("1", "one"), named, 200, `"offset":1`, "")
			if requests.Load() != 0 {
				t.Error("the owner was asked")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			requests.Store(0)
			var with *httptest.Server
			if strings.HasPrefix(name, "TLS") {
				with = secure
			}
			topic := bareTopic(t)
			m := join(t, topic, with, "")
			try(t, m, []string{"Memrt-Tenant", foreignTenant(t, m, join(t, topic, nil, owner.URL))})
		})
	}
}
