package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
)

func TestDuckDBReadsAParquetExport(t *testing.T) {
	python := os.Getenv("MEMRT_TEST_PYTHON")
	if python == "" {
		t.Skip("needs a Python that has duckdb: set MEMRT_TEST_PYTHON")
	}
	dir := t.TempDir()
	data, events, export := filepath.Join(dir, "data"), filepath.Join(dir, "events.jsonl"), filepath.Join(dir, "all.parquet")
	must(t, os.WriteFile(events, []byte(`
{"id": "a", "event_type": "note", "entity_id": "é", "timestamp": "1492-10-12T06:00:00.000007Z", "payload": {"text": "陸"}, "metadata": {"origin": "user", "source": "deck"}}
{"id": "b", "event_type": "note", "entity_id": "e", "tenant_id": "other", "timestamp": "2024-05-08T13:56:00Z"}`), 0o600))
	memrt[any](t, "append", events, "--data", data)
	memrt[any](t, "export", "--all", export, "--data", data)

	read := exec.CommandContext(t.Context(), python, "testdata/read_parquet.py", export)
	read.Stderr = os.Stderr
	printed, err := read.Output()
	must(t, err)
	var got [][]any
	must(t, json.Unmarshal(printed, &got))
	want := [][]any{
		{"default", 1.0, "a", "é", "1492-10-12 06:00:00.000007", "陸", "user", "user", "deck"},
		{"other", 1.0, "b", "e", "2024-05-08 13:56:00", nil, nil, "agent", nil},
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
