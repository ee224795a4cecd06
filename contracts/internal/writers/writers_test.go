package writers_test

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/contracts/recording"
	"github.com/memrt/memrt/internal/drift"
	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
)

const runtimeDir = "../../../runtime"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func surveys(events []event.Event) map[string]*drift.Survey {
	byType := map[string]*drift.Survey{}
	for _, e := range events {
		if byType[e.Type] == nil {
			byType[e.Type] = new(drift.Survey)
		}
		byType[e.Type].Add(e.Payload, e.Metadata)
	}
	return byType
}

func TestEveryBuiltinTypeFieldAndMetadataKeyIsWritten(t *testing.T) {
	written := surveys(must(recording.BuiltinDerived(t.Context(), plugintest.CacheDir())).Events())
	for eventType, data := range event.Schemas() {
		var schema struct{ Properties map[string]any }
		if err := json.Unmarshal(data, &schema); err != nil {
			t.Fatal(err)
		}
		if written[eventType] == nil {
			t.Errorf("no chapter writes %s", eventType)
			continue
		}
		paths := []string{}
		for name := range schema.Properties {
			paths = append(paths, "payload."+name)
		}
		for _, key := range strings.Fields("source source_event_id source_version session_id correlation_id project agent origin") {
			if !strings.HasPrefix(eventType, "memrt.") {
				paths = append(paths, "metadata."+key)
			}
		}
		for _, path := range paths {
			if !written[eventType].Has(path) {
				t.Errorf("no chapter writes %s with %s", eventType, path)
			}
		}
	}
}

// functions returns a package's functions and methods, without its tests.
func functions(dir string) (all []*ast.FuncDecl) {
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.go"))) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		for _, declared := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)).Decls {
			if f, ok := declared.(*ast.FuncDecl); ok {
				all = append(all, f)
			}
		}
	}
	return all
}

func receiver(f *ast.FuncDecl) string {
	if f.Recv == nil {
		return ""
	}
	name := f.Recv.List[0].Type
	if pointer, ok := name.(*ast.StarExpr); ok {
		name = pointer.X
	}
	return lastName(name)
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// uses holds what functions call, as "name" and "owner.name", and the types of their literals.
func uses(functions ...*ast.FuncDecl) map[string]bool {
	used := map[string]bool{}
	for _, f := range functions {
		ast.Inspect(f, func(n ast.Node) bool {
			var name ast.Expr
			if call, ok := n.(*ast.CallExpr); ok {
				name = call.Fun
			} else if literal, ok := n.(*ast.CompositeLit); ok {
				name = literal.Type
			}
			if selector, ok := name.(*ast.SelectorExpr); ok {
				used[lastName(selector.X)+"."+selector.Sel.Name] = true
			}
			used[lastName(name)] = true
			return true
		})
	}
	return used
}

func TestEveryPayloadTypeIsWritten(t *testing.T) {
	// The runtime's own payloads are made where it derives them.
	used, found := uses(slices.Concat(functions("."), functions(runtimeDir+"/internal/embedding"))...), 0
	used["event.AuthoritySet"] = used["store.SetAuthority"]
	for _, f := range functions(runtimeDir + "/event") {
		if f.Name.Name != "EventType" || !ast.IsExported(receiver(f)) {
			continue
		}
		if found++; !used["event."+receiver(f)] {
			t.Errorf("no chapter writes an event.%s", receiver(f))
		}
	}
	if found < len(event.Schemas()) {
		t.Errorf("found only %d payload types", found)
	}
}

// The recording is what plugins in the field were tested on.
func TestTheWritersKeepTheirShapes(t *testing.T) {
	committed, fresh := must(recording.ReadFile("testdata/builtin.jsonl")), must(recording.Builtin(t.Context()))
	for _, change := range append(recording.Compare(committed, fresh), recording.Additions(committed, fresh)...) {
		t.Errorf("%s If that is intended: memrt contract record --builtin contracts/internal/writers/testdata/builtin.jsonl", change.Message)
	}
}

// Each case edits a writer's source in an overlay, and runs the test above.
func TestAChangedWriterTurnsTheTestsRed(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles the runtime again")
	}
	edits := []struct{ file, old, new, want string }{
		{"internal/graph/remember.go", `json:"domain,omitempty"`, `json:"area,omitempty"`, `"properties.area" is new`},
		{"event/payload.go", `json:"weight,omitempty"`, `json:"edge_weight,omitempty"`, `"weight" is gone. Is it now "edge_weight"?`},
	}
	overlay := map[string]string{}
	for _, edit := range edits {
		path := must(filepath.Abs(filepath.Join(runtimeDir, edit.file)))
		overlay[path] = filepath.Join(t.TempDir(), "edited.go")
		if err := os.WriteFile(overlay[path], []byte(strings.ReplaceAll(string(must(os.ReadFile(path))), edit.old, edit.new)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "overlay.json")
	if err := os.WriteFile(path, must(json.Marshal(map[string]any{"Replace": overlay})), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "go", "test", "-run=KeepTheirShapes", "-vet=off", "-overlay", path, ".").CombinedOutput()
	for _, edit := range edits {
		if err == nil || !strings.Contains(string(output), edit.want) {
			t.Errorf("renaming %s in %s gave %v, without %s:\n%s", edit.old, edit.file, err, edit.want, output)
		}
	}
}
