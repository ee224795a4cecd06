package kafka

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestATokenFileIsReadAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	t.Setenv("X_SASL", "OAUTHBEARER")
	t.Setenv("X_OAUTH_TOKEN_FILE", path)
	t.Setenv("X_OAUTH_EXTENSIONS", "logicalCluster=lkc-1, identityPoolId=pool-2")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("first")
	s, err := SecurityFromEnv("X_")
	if err != nil || s.OAuth.Extensions["identityPoolId"] != "pool-2" {
		t.Fatalf("got %+v, %v", s, err)
	}
	for text, want := range map[string]string{
		"a.b-c_d.\n": "a.b-c_d.", "\ufeffbom==\r\n": "bom==", "\xff\xfeu\x001\x006\x00": "u16",
		"": "", "Bearer hunter2": "", `{"access_token": "hunter2"}`: "", "hunter2\x01host=b": "",
	} {
		write(text)
		got, err := s.OAuth.Token(t.Context())
		if got.Reveal() != want || (err != nil) != (want == "") || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%q gave %q, %v", text, got.Reveal(), err)
		}
	}
}

func TestClientCredentials(t *testing.T) {
	var given, status atomic.Int64
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		id, secret, _ := r.BasicAuth()
		if status.Load() != 0 || id != "memrt" || secret != "hunter2" || r.FormValue("scope") != "kafka read" {
			w.Header().Set("Location", elsewhere.URL)
			w.WriteHeader(int(status.Load()))
			fmt.Fprint(w, `{"error": "invalid_client", "error_description": "hunter2 is wrong"}`)
			return
		}
		fmt.Fprintf(w, `{"access_token": "t%d", "expires_in": 3600}`, given.Add(1))
	}))
	defer server.Close()
	u, _ := url.Parse(server.URL + "/token?key=hunter2")
	e := newTokenEndpoint(u, "memrt", "hunter2", []string{"kafka", "read"})
	// after lets some time pass, and the fetch that is then due end.
	after := func(d time.Duration) (string, error) {
		e.renewAt, e.expires = e.renewAt.Add(-d), e.expires.Add(-d)
		if fetched, _ := e.renew(); fetched != nil {
			<-fetched
		}
		token, err := e.token(t.Context())
		return token.Reveal(), err
	}
	for _, step := range []struct {
		status  int
		passes  time.Duration
		want    string
		refused bool
	}{
		{0, 0, "t1", false},
		{0, time.Minute, "t1", false},
		{0, maxReuse, "t2", false},
		{http.StatusServiceUnavailable, 50 * time.Minute, "t2", false},
		{http.StatusServiceUnavailable, 11 * time.Minute, "", false},
		{http.StatusUnauthorized, refetchAfter, "", true},
		{http.StatusTemporaryRedirect, refetchAfter, "", true},
		{0, refetchAfter, "t3", false},
	} {
		status.Store(int64(step.status))
		got, err := after(step.passes)
		if got != step.want || (err != nil) != (got == "") || errors.Is(err, ErrRefused) != step.refused ||
			err != nil && (!strings.Contains(err.Error(), fmt.Sprint(step.status)) || strings.Contains(err.Error(), "hunter2")) {
			t.Fatalf("%+v gave %q, %v", step, got, err)
		}
	}
}
