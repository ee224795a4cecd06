package sandbox

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

func TestAPanicInTheCompilerIsAnError(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	// wazero validates a select of the type (ref null func), and then misreads it. The
	// rewrite would refuse it, so it stands for the faults that nobody knows of.
	wasm := guestSections("d0 70 d0 70 41 00 1c 01 63 70 1a" + emptyReply).wasm()
	if _, err := compileProgram(t.Context(), &rewrite.Module{}, wasm, ""); err == nil || !strings.Contains(err.Error(), "runtime error") {
		t.Fatalf("got %v, want a recovered panic", err)
	}
}

func TestACancelledCompileIsNotWaitedFor(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stuck := experimental.FunctionListenerFactoryFunc(func(api.FunctionDefinition) experimental.FunctionListener {
		cancel()
		<-t.Context().Done()
		return nil
	})
	engine := NewEngine(t.TempDir())
	_, err := engine.Compile(experimental.WithFunctionListenerFactory(ctx, stuck), guestSections(emptyReply).wasm())
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}
