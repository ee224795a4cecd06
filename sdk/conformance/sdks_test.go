package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

func eachSDK(t *testing.T, test func(t *testing.T, module []byte)) {
	t.Run("go", func(t *testing.T) { test(t, plugintest.Build(t, "testdata/go", "")) })
	t.Run("rust", func(t *testing.T) { test(t, rustModule(t, "conformance.wasm")) })
}

// eachKeeper is eachSDK for the plugins that keep their state in "tables" or in "segments".
func eachKeeper(t *testing.T, way string, test func(t *testing.T, module []byte)) {
	t.Run("go", func(t *testing.T) { test(t, plugintest.Build(t, "testdata/go-kept", way)) })
	t.Run("rust", func(t *testing.T) { test(t, rustModule(t, "examples/"+way+".wasm")) })
}

func rustModule(t *testing.T, name string) []byte {
	if os.Getenv("MEMRT_TEST_RUST") != "1" {
		t.Skip("set MEMRT_TEST_RUST=1 to test the Rust SDK")
	}
	dir, err := buildRust()
	must(t, err)
	module, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return module
}

// buildRust makes a debug build, which also checks for overflow.
var buildRust = sync.OnceValues(func() (dir string, err error) {
	const wasm = "wasm32-unknown-unknown"
	target, err := filepath.Abs(cmp.Or(os.Getenv("CARGO_TARGET_DIR"), "../rust/target"))
	if err != nil {
		return "", err
	}
	cargo := exec.Command("cargo", "build", "--locked", "--lib", "--examples", "--target", wasm, "--target-dir", target)
	cargo.Dir = "testdata/rust"
	if printed, err := cargo.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the Rust plugin (.ci/rust provides a toolchain): %w\n%s", err, printed)
	}
	return filepath.Join(target, wasm, "debug"), nil
})

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func emit(eventType, payload string) event.Event {
	return event.Event{Type: eventType, EntityID: "thing:1", Payload: json.RawMessage(payload)}
}

func words(list ...string) (events []event.Event) {
	for _, word := range list {
		events = append(events, emit("word", fmt.Sprintf(`{"word": %q}`, word)))
	}
	return events
}

func try(t *testing.T, module []byte, events ...event.Event) *runtime.Trial {
	t.Helper()
	trial, err := runtime.Try(t.Context(), runtime.TrialRequest{Module: module, Events: events})
	must(t, err)
	t.Cleanup(func() { must(t, trial.Close()) })
	return trial
}

// run asks questions, each a query's name and then its arguments, if any. It
// holds every answer to the schema that the plugin declared for it.
func run(t *testing.T, trial *runtime.Trial, c runtime.Conditions, questions ...string) runtime.Outcome {
	t.Helper()
	for _, question := range questions {
		name, arguments, _ := strings.Cut(question, " ")
		c.Questions = append(c.Questions, runtime.Question{Query: name, Arguments: json.RawMessage(arguments)})
	}
	outcome, err := trial.Run(t.Context(), c)
	must(t, err)
	for i, reply := range outcome.Replies {
		declared, err := bind.NewChecker(trial.Manifest().Query(c.Questions[i].Query).Result)
		must(t, err)
		if reply.Error == "" {
			if mismatch := declared.Check(reply.Result); mismatch != nil {
				t.Errorf("the answer to %s breaks its own schema: %v", c.Questions[i].Query, mismatch)
			}
		}
	}
	return outcome
}

// parse keeps numbers as they were written, so that none is rounded into equality.
func parse(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	must(t, decoder.Decode(&value))
	return value
}

func wantResult(t *testing.T, reply runtime.Reply, want string) {
	t.Helper()
	if reply.Error != "" || !reflect.DeepEqual(parse(t, reply.Result), parse(t, []byte(want))) {
		t.Errorf("got %s%s\nwant %s", reply.Result, reply.Error, want)
	}
}

// wantDeadLetters takes the offset, kind and field of each.
func wantDeadLetters(t *testing.T, outcome runtime.Outcome, want ...string) {
	t.Helper()
	var got []string
	for _, d := range outcome.DeadLetters {
		got = append(got, strings.TrimSpace(fmt.Sprintln(d.Offset, d.Kind, d.Field)))
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got the dead letters %q, want %q\n%+v", got, want, outcome.DeadLetters)
	}
}

func wantText(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %q, want %q in it", got, part)
	}
}
