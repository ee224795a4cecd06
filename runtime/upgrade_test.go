package runtime_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// eventually fails the test unless done comes true within two minutes.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// leaveFormerRelease closes the store, and leaves its directory as a release of
// memrt with another bm25 would: with that module's checkpoints and its bundle,
// and with no word of it in the log. It returns where those checkpoints are.
func (s *store) leaveFormerRelease() string {
	t, aside := s.t, filepath.Join(s.t.TempDir(), "aside")
	module := append(must(runtime.BuiltinModule("bm25"))(t), 0, 4, 3, 'o', 'l', 'd') // An empty custom section.
	must(s.Install(t.Context(), runtime.InstallRequest{Module: module}))(t)
	manifest := must(s.Inspect(t.Context(), runtime.ProjectionRequest{Plugin: "bm25"}))(t).Manifest
	s.restart()
	dir := filepath.Dir(filepath.Dir(s.checkpoints("bm25")[0]))
	must(0, os.Rename(dir, aside))(t)
	must(s.Remove(t.Context(), "bm25"))(t)
	must(s.Install(t.Context(), runtime.InstallRequest{Builtin: "bm25"}))(t)
	s.close()
	must(0, os.RemoveAll(filepath.Dir(filepath.Dir(s.checkpoints("bm25")[0]))))(t)
	must(0, os.Rename(aside, dir))(t)

	var bundle bytes.Buffer
	archive := zip.NewWriter(&bundle)
	description := must(json.Marshal(map[string]any{"hash": fmt.Sprintf("%x", sha256.Sum256(module)), "manifest": manifest}))(t)
	for name, content := range map[string][]byte{"bm25.json": description, "bm25.wasm": module} {
		must(must(archive.CreateHeader(&zip.FileHeader{Name: name}))(t).Write(content))(t)
	}
	must(0, archive.Close())(t)
	must(0, os.WriteFile(filepath.Join(s.options.Dir, "builtins.zip"), bundle.Bytes(), 0o600))(t)
	return dir
}

func TestTheFormerReleasesBuiltinAnswersUntilTheNewOneHasCaughtUp(t *testing.T) {
	t.Parallel()
	s := open(t)
	// Long texts, so that folding them costs many times more than loading a checkpoint.
	events, filler := make([]event.Event, 1000), strings.Repeat("a kitten sat by the boat ", 200)
	for batch := range 4 {
		for i := range events {
			events[i] = must(event.New("chat", event.MessageRecorded{Speaker: "Ada", Text: fmt.Sprint(filler, "word", batch*1000+i)}))(t)
		}
		s.append(events[:500]...)
		s.append(events[500:]...)
	}
	s.projection("catalog")
	former := s.leaveFormerRelease()

	s.options.Lazy = false
	s.Store = must(runtime.Open(t.Context(), s.options))(t)
	search := func() runtime.Answer {
		return must(s.Query(t.Context(), runtime.QueryRequest{Plugin: "bm25", Query: "search", Arguments: []byte(`{"query":"word77"}`)}))(t)
	}
	old := search()
	if mentions(t, old.Reason, "old version answers"); old.Status != runtime.Partial || old.Lag != 0 || !bytes.Contains(old.Result, []byte(`"offset":78`)) {
		t.Errorf("the first answer is %s, %s with a lag of %d", old.Result, old.Status, old.Lag)
	}
	eventually(t, "the former checkpoints and bundle are gone", func() bool {
		_, err := os.Stat(former)
		kept, _ := os.ReadFile(filepath.Join(s.options.Dir, "builtins.zip"))
		return os.IsNotExist(err) && bytes.Contains(kept, []byte("catalog.wasm"))
	})
	if now := search(); now.Status != runtime.OK || !bytes.Equal(now.Result, old.Result) {
		t.Errorf("the new version answers %s (%s), and the old one did %s", now.Result, now.Reason, old.Result)
	}
}
