package server_test

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/server"
)

func TestReadyzShowsAnUnfinishedErasure(t *testing.T) {
	dir := t.TempDir()
	store, err := runtime.Open(t.Context(), runtime.Options{Dir: dir, Lazy: true})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	for _, tenant := range []string{"held", "damaged"} {
		_, err := store.Append(t.Context(), tenant, event.Event{ID: "note-" + tenant, Type: "note", EntityID: "n", Payload: []byte(`{}`)})
		check(t, err)
	}
	segments, err := filepath.Glob(filepath.Join(dir, "log", "*.seg"))
	check(t, err)
	data, err := os.ReadFile(segments[0])
	check(t, err)
	check(t, os.WriteFile(segments[0], bytes.Replace(data, []byte("note-damaged"), []byte("NOTE-damaged"), 1), 0o600))
	if _, err := store.Forget(t.Context(), runtime.ForgetRequest{Tenant: "held", All: true}); !errors.Is(err, runtime.ErrDamaged) {
		t.Fatalf("forgetting gave %v", err)
	}

	d := &daemon{Server: serve(t, store, server.Config{Listen: "127.0.0.1:0"}), store: store, t: t}
	d.roundTrip(d.request("GET /readyz", "")).has(http.StatusOK, `{"status": "partial"}`).says("memrt status")
}
