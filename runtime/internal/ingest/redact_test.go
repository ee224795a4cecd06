package ingest_test

import (
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/storage"
)

func TestSecretsNeverReachTheDisk(t *testing.T) {
	t.Parallel()
	secret := "gh" + "p_" + strings.Repeat("q7Zx4K", 6)
	message := func(id string) event.Event {
		e := featuretest.Must(event.New("chat:1", event.MessageRecorded{Speaker: "Ada", Text: "use " + secret}))(t)
		e.ID = id
		return e
	}
	s := featuretest.New(t, storage.Config{Dir: t.TempDir()})
	a := s.Session("shop", "s1")
	a.Report(a.Run("hook", "env", "TOKEN is "+secret))
	featuretest.Must(s.Append(access.ThroughMCP(t.Context()), "", message("mcp")))(t)
	featuretest.Must(s.Graph.Remember(t.Context(), graph.RememberRequest{ID: "note", Text: "deploy with <private>" + secret[4:] + "</private>"}))(t)
	s.Ingest.RedactAll = true
	s.Add(message("raw"), message("raw"))
	for _, id := range []string{"hook", "hook#raw", "mcp", "note", "raw"} {
		featuretest.Mentions(t, string(featuretest.Must(s.Reads.Event(t.Context(), "", id))(t).Metadata), `"redacted":true`)
	}
	if featuretest.FilesWith(t, s.Storage.Dir, secret[4:]) != nil {
		t.Error("the secret is on disk")
	}
	s.Ingest.RedactAll = false
	s.Add(message("plain"))
	if featuretest.FilesWith(t, s.Storage.Dir, secret) == nil {
		t.Error("a plain append was changed")
	}
}
