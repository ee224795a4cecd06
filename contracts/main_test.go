package contracts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/contracts/recording"
	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, plugin, variant string, options contracts.Options) *contracts.Report {
	t.Helper()
	report, err := contracts.Check(t.Context(), plugintest.Build(t, filepath.Join("testdata", plugin), variant), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// expect demands one finding for each pattern, and no other. A finding is
// matched as "STATUS CHECK: MESSAGE".
func expect(t *testing.T, report *contracts.Report, patterns ...string) {
	t.Helper()
	var found []string
	for _, f := range report.Findings {
		found = append(found, fmt.Sprintf("%s %s: %s", f.Status, f.Check, f.Message))
	}
	if failed := slices.ContainsFunc(patterns, regexp.MustCompile(`^failed`).MatchString); report.OK == failed {
		t.Errorf("OK is %v", report.OK)
	}
	for _, pattern := range patterns {
		if i := slices.IndexFunc(found, regexp.MustCompile("^"+pattern).MatchString); i >= 0 {
			t.Log(found[i])
			found = slices.Delete(found, i, i+1)
		} else {
			t.Errorf("no finding matches %s", pattern)
		}
	}
	for _, finding := range found {
		t.Errorf("unexpected: %s", finding)
	}
}

// record appends events to a real store, and returns a file that holds them all.
func record(t *testing.T, events ...event.Event) string {
	t.Helper()
	store := must(runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true}))
	defer store.Close()
	must(store.Append(t.Context(), "", events...))
	file := must(os.Create(filepath.Join(t.TempDir(), "events.jsonl")))
	defer file.Close()
	if err := must(recording.FromLog(t.Context(), store, recording.Options{PerShape: len(events)})).Write(file); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

// story returns what memrt's own writers emit, less the events with these ids.
func story(t *testing.T, without ...string) []event.Event {
	return slices.DeleteFunc(must(recording.Builtin(t.Context())).Events(), func(e event.Event) bool { return slices.Contains(without, e.ID) })
}
