package server_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	goruntime "runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/server"
)

const otherUser = 4242

// as returns a way to call a server over sockets that belong to a user.
func as(t *testing.T, uid int, url string, transport *http.Transport) *member {
	if os.Geteuid() != 0 {
		t.Skip("only root can make another user's socket")
	}
	transport = transport.Clone()
	t.Cleanup(transport.CloseIdleConnections)
	transport.DialContext = func(_ context.Context, network, address string) (net.Conn, error) {
		// A socket belongs to the file-system user of the thread that makes it.
		goruntime.LockOSThread()
		defer goruntime.UnlockOSThread()
		if err := unix.Setfsuid(uid); err != nil {
			return nil, err
		}
		defer func() { _ = unix.Setfsuid(0) }()
		return net.Dial(network, address)
	}
	return &member{url: url, client: &http.Client{Transport: transport}}
}

// ownStatus is a mount that calls the API in process, as that of MCP does.
func ownStatus(pattern string, public bool) server.Mount {
	return server.Mount{Pattern: pattern, Public: public, Handler: func(s *server.Server) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := s.Client(r).WhoAmI(r.Context()); err != nil {
				http.Error(w, err.Error(), http.StatusTeapot)
			}
		})
	}}
}

func TestWithNoTokenOnlyTheOwnersUserIsServed(t *testing.T) {
	secure := httptest.NewTLSServer(nil) // For its certificate, and a client that trusts it.
	defer secure.Close()
	transport := secure.Client().Transport.(*http.Transport)
	for name, config := range map[string]server.Config{
		"IPv4": {Listen: "127.0.0.1:0"}, "IPv6": {Listen: "[::1]:0"}, "TLS": {Listen: "127.0.0.1:0", TLS: secure.TLS},
	} {
		t.Run(name, func(t *testing.T) {
			probe, err := net.Listen("tcp", config.Listen)
			if err != nil {
				t.Skip(err)
			}
			probe.Close()
			config.Mounts = []server.Mount{ownStatus("/tools", false), ownStatus("/public", true), server.Console()}
			store, scheme := openStore(t), "http://"
			if config.TLS != nil {
				scheme = "https://"
			}
			url := scheme + serve(t, store, config).Address()
			owner, other := as(t, 0, url, transport), as(t, otherUser, url, transport)

			for _, line := range []string{"GET /api/v1/events/query", "GET /api/v1/whoami", "GET /metrics", "POST /tools"} {
				owner.expect(t, line, "", nil, 200, "", "")
				other.expect(t, line, "", nil, 401, "uid 4242", "")
			}
			for _, line := range []string{"POST /api/v1/events", "POST /api/v1/plugins", "POST /api/v1/tokens", "POST /api/v1/hand-over"} {
				other.expect(t, line, plain, []string{"Memrt-Forwarded", "1"}, 401, "memrt token create", "")
			}
			owner.expect(t, "GET /public", "", nil, 200, "", "")
			other.expect(t, "GET /public", "", nil, http.StatusTeapot, "uid 4242", "")
			other.expect(t, "GET /healthz", "", nil, 200, `{"status":"ok"}`, "")
			other.expect(t, "GET /readyz", "", nil, 200, `{"status":"ok"}`, "")
			other.expect(t, "GET /", "", nil, 200, "<html", "")

			made, err := store.CreateToken(t.Context(), runtime.TokenRequest{Name: "guest", Grant: runtime.Grant{Rights: []runtime.Right{runtime.RightRead}}})
			check(t, err)
			other.expect(t, "GET /api/v1/events/query", "", []string{"Authorization", "Bearer " + made.Secret}, 200, `"count":0`, "")
		})
	}
}

func TestRootServesADirectoryToItsOwner(t *testing.T) {
	owner, other := as(t, otherUser, "", new(http.Transport)), as(t, otherUser+1, "", new(http.Transport))
	dir := t.TempDir()
	check(t, os.Chown(dir, otherUser, -1))
	owner.url = "http://" + start(t, server.Config{Listen: "127.0.0.1:0", Dir: dir}).Address()
	other.url = owner.url
	owner.expect(t, "GET /api/v1/whoami", "", nil, 200, "admin", "")
	other.expect(t, "GET /api/v1/whoami", "", nil, 401, "uid 4243", "")
}

func TestKafkaAnotherUsersRequestIsNotForwarded(t *testing.T) {
	other := as(t, otherUser, "", new(http.Transport))
	topic := bareTopic(t)
	a, b := join(t, topic, nil, ""), join(t, topic, nil, "")
	named := []string{"Memrt-Tenant", foreignTenant(t, a, b)}
	other.url = a.url
	other.expect(t, "POST /api/v1/events", message("1", "one"), named, 401, "uid 4242", "")
	a.expect(t, "POST /api/v1/events", message("1", "two"), named, 200, `"offset":1`, b.url)
}
