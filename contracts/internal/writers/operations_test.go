package writers_test

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/server"
)

// untold are the operations that may write, and need no chapter of their own name.
var untold = []string{
	// Both are Store.Append, which tells most of the story.
	"append-event", "append-batch",
	// They store nothing.
	"check-batch", "check-history",
	// Admission holds their events to the built-in schemas, and the story writes every field of those.
	"change-graph", "import-markdown",
	// The same holds for these, in a user's space, which is outside the story's tenant.
	"add-memories", "correct-memory", "delete-memory", "delete-memories",
	// They write to the system tenant, which no plugin folds.
	"create-token", "revoke-token", "skip-dead-letter", "retry-dead-letter", "dismiss-dead-letter",
	// They write the log's own records of erasure, and would take events out of the story.
	"forget", "expire", "set-retention-rule",
}

// writingOperations returns the ids of the operations that may add to a tenant's log, by
// the right that they need. Those of a store's admin change its setup, or store again what others wrote.
func writingOperations(t *testing.T) (ids []string) {
	store := must(runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true}))
	defer store.Close()
	daemon := must(server.Start(store, server.Config{Listen: "127.0.0.1:0"}))
	defer daemon.Shutdown(context.Background()) //nolint:errcheck // The document has been read.
	reply, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+daemon.Address()+"/openapi.json", nil)))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	var document struct {
		Paths map[string]map[string]struct {
			ID    string `json:"operationId"`
			Needs string `json:"x-memrt-needs"`
		}
	}
	if err := json.NewDecoder(reply.Body).Decode(&document); err != nil {
		t.Fatal(err)
	}
	for _, methods := range document.Paths {
		for method, operation := range methods {
			if method != "get" && slices.Contains([]string{"write", "approve", "admin"}, operation.Needs) {
				ids = append(ids, operation.ID)
			}
		}
	}
	return ids
}

// A chapter tells the operation "set-authority" by a call of store.SetAuthority.
func TestEveryOperationThatWritesIsTold(t *testing.T) {
	called := map[string]bool{}
	for name := range uses(functions(".")...) {
		called[strings.ToLower(name)] = true
	}
	writing := writingOperations(t)
	for _, id := range writing {
		if !called["store."+strings.ReplaceAll(id, "-", "")] && !slices.Contains(untold, id) {
			t.Errorf("no chapter calls the operation %s: add one, or say in untold why it needs none", id)
		}
	}
	for _, id := range untold {
		if !slices.Contains(writing, id) {
			t.Errorf("untold has %s, which is not an operation that writes", id)
		}
	}
}
