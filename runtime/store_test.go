package runtime_test

import (
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

// store is a Store whose calls fail the test.
type store struct {
	*runtime.Store
	featuretest.Driver
	t       *testing.T
	options runtime.Options
}

// open returns a lazy store in a new directory, unless options say otherwise.
func open(t *testing.T, change ...func(*runtime.Options)) *store {
	t.Helper()
	s := &store{t: t, options: runtime.Options{Dir: t.TempDir(), Lazy: true, Wait: 5 * time.Minute}}
	s.Driver = featuretest.Driver{T: t, Calls: s}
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

func (s *store) install(variant string) runtime.Installed {
	s.t.Helper()
	return must(s.Install(s.t.Context(), runtime.InstallRequest{Module: featuretest.Probe(s.t, variant)}))(s.t)
}

func (s *store) filesWith(texts ...string) []string {
	s.t.Helper()
	return featuretest.FilesWith(s.t, s.options.Dir, texts...)
}

func (s *store) holdsOnDisk(text string) bool { return s.filesWith(text) != nil }

func (s *store) checkpoints(plugin string) []string {
	return featuretest.Checkpoints(s.options.Dir, plugin)
}

func (s *store) projection(plugin string) runtime.ProjectionStatus {
	s.t.Helper()
	return must(s.Inspect(s.t.Context(), runtime.ProjectionRequest{Plugin: plugin}))(s.t).Projection
}

func TestASecondOpenIsRefusedByName(t *testing.T) {
	t.Parallel()
	s := open(t)
	_, err := runtime.Open(t.Context(), s.options)
	featuretest.FailsWith(t, err, runtime.ErrOwned, s.options.Dir)
	s.restart()
}

func TestCallsAfterCloseFail(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.close()
	_, err := s.Append(t.Context(), "", featuretest.Item(1, ""))
	featuretest.FailsWith(t, err, runtime.ErrClosed)
	_, err = s.Recall(t.Context(), runtime.RecallRequest{Query: "anything"})
	featuretest.FailsWith(t, err, runtime.ErrClosed)
	_, err = s.Rebuild(t.Context(), "bm25")
	featuretest.FailsWith(t, err, runtime.ErrClosed)
}
