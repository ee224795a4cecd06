package ingest_test

import (
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/storage"
)

func TestANodeThatWasStoredWithItsDomainOnlyAtTheTopRepeats(t *testing.T) {
	t.Parallel()
	s := featuretest.New(t, storage.Config{InMemory: true})
	node := event.Event{ID: "n", Type: event.TypeNodeCreated, EntityID: "node:team:a", Payload: []byte(`{"id":"a","node_type":"team","domain":"sales","properties":{}}`)}
	featuretest.Must(s.Log.Append(t.Context(), event.DefaultTenant, []event.Event{node}))(t)
	if again := featuretest.Must(s.Append(t.Context(), "", node))(t); again.Duplicates != 1 {
		t.Errorf("the repeat gave %+v", again)
	}
	node.Payload = []byte(`{"id":"a","node_type":"team","domain":"legal","properties":{}}`)
	featuretest.FailsWith(t, featuretest.ErrOf(s.Append(t.Context(), "", node)), event.ErrConflict)
}
