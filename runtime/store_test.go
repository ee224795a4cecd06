package runtime_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

// store is a Store whose calls fail the test.
type store struct {
	*runtime.Store
	t       *testing.T
	options runtime.Options
}

// open returns a lazy store in a new directory, unless options say otherwise.
func open(t *testing.T, change ...func(*runtime.Options)) *store {
	t.Helper()
	s := &store{t: t, options: runtime.Options{Dir: t.TempDir(), Lazy: true, Wait: 5 * time.Minute}}
	for _, change := range change {
		change(&s.options)
	}
	s.Store = must(runtime.Open(t.Context(), s.options))(t)
	t.Cleanup(func() { s.close() })
	return s
}

func eager(o *runtime.Options) { o.Lazy = false }

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (s *store) close() {
	s.t.Helper()
	if err := s.Close(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *store) restart() {
	s.t.Helper()
	s.close()
	s.Store = must(runtime.Open(s.t.Context(), s.options))(s.t)
}

func (s *store) append(events ...event.Event) uint64 {
	s.t.Helper()
	return must(s.Append(s.t.Context(), "", events...))(s.t).LastOffset
}

func (s *store) write(id, entity string, payload event.Payload) uint64 {
	s.t.Helper()
	e := must(event.New(entity, payload))(s.t)
	e.ID = id
	return s.append(e)
}

func (s *store) say(id, text string) uint64 {
	s.t.Helper()
	return s.write(id, "chat:"+id, event.MessageRecorded{Speaker: "Ada", Text: text})
}

func (s *store) install(variant string) runtime.Installed {
	s.t.Helper()
	return must(s.Install(s.t.Context(), runtime.InstallRequest{Module: probe(s.t, variant)}))(s.t)
}

func (s *store) recall(request runtime.RecallRequest) (ids []string) {
	s.t.Helper()
	recalled := must(s.Recall(s.t.Context(), request))(s.t)
	if arm := recalled.Arms["bm25"]; arm.Status != runtime.OK {
		s.t.Fatalf("bm25: %+v", arm)
	}
	for _, hit := range recalled.Hits {
		ids = append(ids, hit.ID)
	}
	return ids
}

func (s *store) projection(plugin string) runtime.ProjectionStatus {
	s.t.Helper()
	return must(s.Inspect(s.t.Context(), runtime.ProjectionRequest{Plugin: plugin}))(s.t).Projection
}

func (s *store) checkpoints(plugin string) (paths []string) {
	_ = filepath.WalkDir(s.options.Dir, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".ckpt") && strings.Contains(path, "/"+plugin+".") {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func probe(t *testing.T, variant string) []byte {
	t.Helper()
	return plugintest.Build(t, "testdata/probe", variant)
}

// state is the probe plugin's answer, and also the model that it is held to.
type state struct {
	Count   int
	Sum     int64
	Trail   uint32
	Variant string
}

func (m *state) fold(offset uint64, n int) {
	m.Count, m.Sum, m.Trail = m.Count+1, m.Sum+int64(n), m.Trail*31+uint32(offset)
}

func item(n int, do string) event.Event {
	return event.Event{Type: "test.item", EntityID: "items", Payload: fmt.Appendf(nil, `{"n":%d,"do":%q}`, n, do)}
}

// add appends ordinary items, and folds them into the model.
func (s *store) add(model *state, count int) uint64 {
	s.t.Helper()
	events := make([]event.Event, count)
	for i := range events {
		events[i] = item(model.Count+i+1, "")
	}
	appended := must(s.Append(s.t.Context(), "", events...))(s.t)
	for _, ack := range appended.Events {
		model.fold(ack.Offset, model.Count+1)
	}
	return appended.LastOffset
}

func (s *store) state(request runtime.QueryRequest) (got state, answer runtime.Answer) {
	s.t.Helper()
	request.Plugin, request.Query = "probe", "state"
	answer = must(s.Query(s.t.Context(), request))(s.t)
	if answer.Result != nil {
		if err := json.Unmarshal(answer.Result, &got); err != nil {
			s.t.Fatal(err)
		}
	}
	return got, answer
}

// expect holds the probe's present state to the model, and returns the answer.
func (s *store) expect(model state, status runtime.Health, deadLetters uint64) runtime.Answer {
	s.t.Helper()
	got, answer := s.state(runtime.QueryRequest{})
	if got.Variant = model.Variant; got != model || answer.Status != status || answer.DeadLetters != deadLetters {
		s.t.Fatalf("got %+v, %s with %d dead letters (%s); want %+v, %s with %d",
			got, answer.Status, answer.DeadLetters, answer.Reason, model, status, deadLetters)
	}
	return answer
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not mention %q", text, part)
		}
	}
}

func failsWith(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want an error of the kind %q", err, kind)
	}
	mentions(t, err.Error(), parts...)
}

func TestASecondOpenIsRefusedByName(t *testing.T) {
	t.Parallel()
	s := open(t)
	_, err := runtime.Open(t.Context(), s.options)
	failsWith(t, err, runtime.ErrOwned, s.options.Dir)
	s.restart()
}

func TestCallsAfterCloseFail(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.close()
	_, err := s.Append(t.Context(), "", item(1, ""))
	failsWith(t, err, runtime.ErrClosed)
	_, err = s.Recall(t.Context(), runtime.RecallRequest{Query: "anything"})
	failsWith(t, err, runtime.ErrClosed)
	_, err = s.Rebuild(t.Context(), "bm25")
	failsWith(t, err, runtime.ErrClosed)
}
