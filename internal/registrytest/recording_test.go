package registrytest

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
)

var update = flag.Bool("update", false, "write the recording again")

// The other tests read the recording, and so need no Python.
func TestPythonSerialisersStillWriteTheRecording(t *testing.T) {
	python := os.Getenv("MEMRT_TEST_PYTHON")
	if python == "" {
		t.Skip("set MEMRT_TEST_PYTHON to a Python that has e2e/requirements.txt")
	}
	registry := new(Registry)
	server := httptest.NewServer(registry)
	defer server.Close()
	record := exec.CommandContext(t.Context(), python, "testdata/record.py", server.URL, t.TempDir())
	record.Stderr = t.Output()
	printed, err := record.Output()
	if err != nil {
		t.Fatal(err)
	}
	fresh := Recording{Schemas: registry.Schemas()}
	if err := json.Unmarshal(printed, &fresh.Records); err != nil {
		t.Fatal(err)
	}
	text, err := json.MarshalIndent(fresh, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	text = append(text, '\n')
	if *update {
		if err := os.WriteFile("testdata/recording.json", text, 0o600); err != nil {
			t.Fatal(err)
		}
	} else if !bytes.Equal(text, recorded) {
		t.Error("the serialisers write something else now: run this test with -update")
	}
}
