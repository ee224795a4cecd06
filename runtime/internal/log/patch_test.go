package log_test

import (
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

func TestARepointedCorrectionDoesNotGrowByEscapes(t *testing.T) {
	correction := event.Event{Payload: []byte(`{"key":"page","supersedes":"old","value":"<p>a & b</p>"}`)}
	got, err := log.Repointed(correction, &event.Event{ID: "<new>"})
	if want := `{"key":"page","supersedes":"<new>","value":"<p>a & b</p>"}`; err != nil || string(got.Payload) != want {
		t.Errorf("got %s and %v, want %s", got.Payload, err, want)
	}
}
