package sandbox

import (
	"testing"

	"github.com/tetratelabs/wazero"
)

func TestTheInterpreterIsToldFromTheCompiler(t *testing.T) {
	if !interprets(wazero.NewRuntimeConfigInterpreter()) || interprets(wazero.NewRuntimeConfigCompiler()) {
		t.Error("wazero keeps its engine elsewhere now")
	}
}
