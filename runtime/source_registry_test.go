package runtime_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/internal/registrytest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

// putWritten writes records as a serialiser made them.
func (f *feed) putWritten(written ...registrytest.Record) {
	f.t.Helper()
	records := make([]broker.Record, len(written))
	for i, w := range written {
		records[i] = broker.Record{Key: w.Key, Value: w.Value}
		for name, value := range w.Headers {
			records[i].Headers = append(records[i].Headers, broker.Header{Key: name, Value: value})
		}
	}
	brokertest.Eventually(f.t, func() error {
		_, err := f.Produce(f.t.Context(), 0, records)
		return err
	})
}

const teaOrder = `{"id":7,"text":"tea"}`

func TestSourceReadsThroughARegistry(t *testing.T) {
	t.Parallel()
	recording, registry := registrytest.Recorded(), new(registrytest.Registry)
	server := httptest.NewServer(registry)
	defer server.Close()
	written, last := recording.Records, recording.Schemas[len(recording.Schemas)-1]
	for _, schema := range recording.Schemas[:len(recording.Schemas)-1] {
		registry.Register(schema)
	}
	f := newFeed(t, 1)
	order, key := written["avro-key"].Value, written["protobuf"].Key
	f.putWritten(written["avro-key"], written["avro-header"], written["json"],
		registrytest.Record{Key: key, Value: written["protobuf-nested"].Value},
		registrytest.Record{Key: []byte("plain"), Value: []byte(`{"n":1}`)},
		registrytest.Record{Key: key, Value: order[:len(order)-1]},
		registrytest.Record{Key: key},
		registrytest.Record{Key: []byte("\x00\x00\x00\x00\x00\x00\x00\x2a"), Value: order},
		registrytest.Record{Key: key, Value: written["protobuf-header"].Value, Headers: written["protobuf-header"].Headers})
	s := open(t, f.follow("type=order&tombstone=gone&registry="+server.URL))
	const line = `{"sku":"jam","count":1}`
	admitted := []string{teaOrder, teaOrder, `{"id":9223372036854775809,"to":{"city":"Oslo"}}`, line, `{"n":1}`, `{}`}
	s.wantAdmitted(admitted...)
	var entities []string
	for _, e := range s.admitted("") {
		entities = append(entities, e.EntityID)
	}
	if got := strings.Join(entities, " "); got != "100000 order-7 order-7 7 plain 7" {
		t.Errorf("the entities are %s", got)
	}
	letters := must(s.SourceDeadLetters(t.Context(), allLetters))(t).Letters
	for i, want := range []string{"the value does not fit the registry's schema", "set key_format=integer", "the value names a schema that the registry does not have"} {
		if len(letters) != 3 || !strings.Contains(letters[i].Reason, want) {
			t.Fatalf("the dead letters are %+v, and want %q", letters, want)
		}
	}

	registry.Register(last)
	brokertest.Eventually(t, func() error {
		if retried := must(s.RetrySource(t.Context(), allLetters))(t); retried.Admitted != 1 {
			return fmt.Errorf("a retry with the schema registered gave %+v", retried)
		}
		return nil
	})
	s.wantAdmitted(append(admitted, line)...)
}

func TestSourceWaitsForItsRegistryAndShowsNoCredentials(t *testing.T) {
	const password = "hunter2-SECRET"
	basic := base64.StdEncoding.EncodeToString([]byte("reader:" + password))
	recording := registrytest.Recorded()
	registry := recording.Registry()
	var status atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch sent := r.Header.Get("Authorization"); {
		case status.Load() < 0:
			panic(http.ErrAbortHandler)
		case status.Load() > 0:
			http.Error(w, sent+password, int(status.Load()))
		case sent == "Basic "+basic:
			registry.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))(t)
	t.Setenv("WAITING_REGISTRY_CA_FILE", authority)
	t.Setenv("WAITING_REGISTRY_USERNAME", "reader")
	t.Setenv("WAITING_REGISTRY_PASSWORD", password)
	f := newFeed(t, 1)
	f.putWritten(recording.Records["avro-key"])
	var shown bytes.Buffer
	status.Store(-1)
	s := open(t, f.follow("type=order&env=WAITING_&registry="+server.URL), func(o *runtime.Options) { o.Logger = slog.New(slog.NewTextHandler(&shown, nil)) })
	var statuses []runtime.SourceStatus
	for answer, want := range map[int32]string{-1: "cannot be reached", 503: "answers 503", 401: "check its credentials"} {
		status.Store(answer)
		got := s.syncSource()
		statuses = append(statuses, got)
		if got.Status != runtime.Unavailable || got.DeadLetters != 0 || !strings.Contains(got.Error, "the schema registry at "+server.URL) || !strings.Contains(got.Error, want) {
			t.Errorf("with the answer %d: %+v", answer, got)
		}
		if answer := must(s.Query(t.Context(), runtime.QueryRequest{Plugin: "graph", Query: "stats"}))(t); answer.Status != runtime.Partial {
			t.Errorf("got %+v", answer)
		}
	}
	status.Store(0)
	s.wantAdmitted(teaOrder)
	// A schema that has been fetched needs the registry no more.
	status.Store(-1)
	f.putWritten(recording.Records["avro-key"])
	s.wantAdmitted(teaOrder, teaOrder)
	s.wantSourceLetters()

	stored := s.logBytes()
	must(0, s.Close())(t)
	must(0, json.NewEncoder(&shown).Encode(statuses))(t)
	fmt.Fprintf(&shown, "%s %+v %#v", stored, s.options.Sources[0].Registry, s.options.Sources[0].Registry)
	if text := shown.String(); strings.Contains(text, password) || strings.Contains(text, basic) || !strings.Contains(text, "will keep trying") {
		t.Errorf("the credentials are shown, or nothing was logged:\n%s", text)
	}
}
