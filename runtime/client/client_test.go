package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
)

func clientOf(t *testing.T, token string, handler http.HandlerFunc) (*client.Client, *httptest.Server) {
	t.Helper()
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	c, err := client.New(s.URL+"/", token)
	if err != nil {
		t.Fatal(err)
	}
	return c, s
}

func TestItHasTheMethodsOfAStore(t *testing.T) {
	store, remote := reflect.ValueOf(new(runtime.Store)), reflect.ValueOf(new(client.Client))
	for method := range store.Type().Methods() {
		// These are for the process that serves the store.
		if slices.Contains([]string{"Cluster", "Leave", "Metrics", "Ready", "UnfinishedErasures"}, method.Name) {
			continue
		}
		if got := remote.MethodByName(method.Name); !got.IsValid() || got.Type() != store.Method(method.Index).Type() {
			t.Errorf("the client lacks %s %s", method.Name, method.Type)
		}
	}
}

func TestAServerThatIsDownIsNamed(t *testing.T) {
	byURL, s := clientOf(t, "", http.NotFound)
	s.Close()
	dir := t.TempDir()
	byDir, err := client.ForDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for place, c := range map[string]*client.Client{s.URL: byURL, dir: byDir} {
		if _, err := c.Plugins(t.Context()); !errors.Is(err, client.ErrUnreachable) || !strings.Contains(err.Error(), place) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnotherServerIsNotTakenForMemrt(t *testing.T) {
	for _, handler := range []http.HandlerFunc{
		http.NotFound,
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") },
		func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
	} {
		c, _ := clientOf(t, "", handler)
		_, err := c.Recall(t.Context(), runtime.RecallRequest{Query: "x"})
		if err == nil || errors.Is(err, runtime.ErrNotFound) || !strings.Contains(err.Error(), "is not a memrt server") {
			t.Errorf("got %v", err)
		}
	}
}

func TestALostAnswerIsNotCalledUnreachable(t *testing.T) {
	sent := make(chan string, 1)
	c, _ := clientOf(t, "secret", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- r.Header.Get("Authorization") + " " + string(body)
		panic(http.ErrAbortHandler)
	})
	events := []event.Event{{Type: "t", EntityID: "e"}}
	if _, err := c.Append(t.Context(), "", events...); !errors.Is(err, client.ErrInterrupted) || errors.Is(err, client.ErrUnreachable) {
		t.Errorf("got %v", err)
	}
	if got := <-sent; !regexp.MustCompile(`^Bearer secret .*"id":"\w+"`).MatchString(got) {
		t.Errorf("the request lacks its token or an id: %s", got)
	}
	if events[0].ID != "" || events[0].Payload != nil {
		t.Errorf("the caller's event was changed: %+v", events[0])
	}
}

func TestACancelledCallSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c, _ := clientOf(t, "", func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := c.Plugins(ctx); !errors.Is(err, context.Canceled) || errors.Is(err, client.ErrInterrupted) {
		t.Errorf("got %v", err)
	}
}

func TestAMalformedURLIsRefused(t *testing.T) {
	for _, server := range []string{"", "ftp://localhost", "http://", "http://user:word@localhost", "http://localhost?x=1", "http://a b"} {
		if _, err := client.New(server, ""); !errors.Is(err, runtime.ErrInvalid) {
			t.Errorf("%q: got %v", server, err)
		}
	}
}

func TestAWriteIsNotSentWithTextThatJSONWouldAlter(t *testing.T) {
	const bad = "caf\xe9"
	c, _ := clientOf(t, "", http.NotFound)
	ctx := t.Context()
	for i, refusal := range []error{
		failure(c.Observe(ctx, runtime.ObserveRequest{Attribution: runtime.Attribution{Source: bad}})),
		failure(c.Propose(ctx, runtime.ProposeRequest{Evidence: []event.Evidence{{}, {Reference: bad}}})),
		failure(c.SetAuthority(ctx, runtime.AuthorityRequest{Keys: []string{bad}})),
		failure(c.Forget(ctx, runtime.ForgetRequest{EntityID: bad})),
		failure(c.Impact(ctx, runtime.ImpactRequest{Schemas: map[string]json.RawMessage{bad: []byte("{}")}})),
	} {
		if !errors.Is(refusal, runtime.ErrInvalid) || refusal.Error() != `"caf\xe9" is not valid UTF-8` {
			t.Errorf("write %d: got %v", i, refusal)
		}
	}
	// A question stores nothing, and the store mends what is captured.
	for i, sent := range []error{
		failure(c.Recall(ctx, runtime.RecallRequest{Query: bad})),
		failure(c.Capture(ctx, runtime.CaptureRequest{Observations: []capture.Observation{{Text: bad}}})),
	} {
		if sent == nil || !strings.Contains(sent.Error(), "answered 404") {
			t.Errorf("call %d: got %v", i, sent)
		}
	}
}

func failure[T any](_ T, err error) error { return err }
