package server_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/server"
)

// fetch makes a call such as "GET /", with headers as pairs of name and value.
func fetch(t *testing.T, address, call string, headers ...string) (status int, header http.Header, body string) {
	t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+address+path, nil)
	check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, response.Header, string(data)
}

func TestTheConsoleIsServedUnderItsPolicy(t *testing.T) {
	address := start(t, server.Config{Listen: "127.0.0.1:0", Mounts: []server.Mount{server.Console()}}).Address()
	for path, kind := range map[string]string{"/": "text/html", "/views/graph/view.js": "text/javascript", "/style/base.css": "text/css"} {
		status, header, _ := fetch(t, address, "GET "+path)
		policy := header.Get("Content-Security-Policy")
		if status != http.StatusOK || !strings.HasPrefix(header.Get("Content-Type"), kind) ||
			!strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "trusted-types 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: got %d %v", path, status, header)
		}
	}
	for _, path := range []string{"/views", "/views/", "/tsconfig.json", "/api/v1/nothing"} {
		if status, _, body := fetch(t, address, "GET "+path); status != http.StatusNotFound {
			t.Errorf("%s: got %d %s", path, status, body)
		}
	}
}

func TestTheRelayTakesOnlyTheConsolesCallsWithItsToken(t *testing.T) {
	dir := t.TempDir()
	owner := start(t, server.Config{Dir: dir})
	relay, err := server.StartRelay(dir, func(context.Context) error { return nil })
	check(t, err)
	t.Cleanup(func() { check(t, relay.Close()) })
	const read, auth = "GET /api/v1/events/query", "Authorization"
	token := "Bearer " + relay.Token
	for _, c := range []struct {
		want    int
		call    string
		headers []string
	}{
		{200, "GET /", nil},
		{200, read, []string{auth, token}},
		{200, read, []string{auth, token, "Origin", "http://" + relay.Address}},
		{401, read, nil},
		{401, read, []string{auth, token + "x"}},
		{401, read + "?token=" + relay.Token, nil},
		{403, read, []string{auth, token, "Origin", "http://pages.example"}},
		{403, "GET /", []string{"Host", "pages.example"}},
		{403, "POST /api/v1/events", []string{auth, token}},
		{403, "POST /api/v1/tokens", []string{auth, token}},
		{403, "DELETE /api/v1/plugins/graph", []string{auth, token}},
		{404, "GET /metrics", nil},
	} {
		if status, _, body := fetch(t, relay.Address, c.call, c.headers...); status != c.want || strings.Contains(body, relay.Token) {
			t.Errorf("%s %q: got %d %.200s, want %d", c.call, c.headers, status, body, c.want)
		}
	}

	check(t, owner.Shutdown(t.Context()))
	if status, _, body := fetch(t, relay.Address, read, auth, token); status != http.StatusServiceUnavailable {
		t.Errorf("with no owner: got %d %s", status, body)
	}
}
