package server_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
	"github.com/memrt/memrt/runtime/server"
)

func TestACallerWhomTheSystemCannotNameNeedsAToken(t *testing.T) {
	_, err := start(t, server.Config{}).Client(httptest.NewRequest(http.MethodGet, "/", nil)).WhoAmI(t.Context())
	if !errors.Is(err, runtime.ErrUnauthenticated) || !strings.Contains(err.Error(), "memrt token create") {
		t.Errorf("got %v", err)
	}
}

func TestKafkaADaemonOfAnotherUserIsPassedOver(t *testing.T) {
	others := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(wire.VersionHeader, wire.Version)
		w.WriteHeader(http.StatusUnauthorized)
		_ = json.NewEncoder(w).Encode(wire.NewProblem(runtime.ErrUnauthenticated, true))
	}))
	defer others.Close()
	topic := bareTopic(t)
	m := join(t, topic, nil, "")
	named := []string{"Memrt-Tenant", foreignTenant(t, m, join(t, topic, nil, others.URL))}
	m.expect(t, "POST /api/v1/events", message("1", "one"), named, 200, `"offset":1`, "")
}
