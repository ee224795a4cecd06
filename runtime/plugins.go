package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/sdk/abi"
)

// Builtins returns the names of the plugins that memrt carries.
func Builtins() []string { return setup.Builtins() }

// BuiltinModule returns the .wasm file of a built-in plugin.
func BuiltinModule(name string) ([]byte, error) { return setup.BuiltinModule(name) }

// Try prepares a trial, which must be closed.
func Try(ctx context.Context, request TrialRequest) (*Trial, error) { return plugins.Try(ctx, request) }

// Describe checks a module as an install would, and returns its manifest.
func Describe(ctx context.Context, module []byte) (*abi.Manifest, error) {
	return plugins.Describe(ctx, module)
}

// MaxModuleBytes bounds a plugin's .wasm file.
const MaxModuleBytes = plugins.MaxModuleBytes

// TrialRequest tries a plugin on given events, apart from any store.
type TrialRequest = plugins.TrialRequest

// Trial is a plugin and a throw-away log to run it on, in the real sandbox.
// Package contracts is built on it. It is safe for concurrent use.
type Trial = plugins.Trial

// Conditions vary one run of a [Trial]. The zero value is how a store runs a plugin.
type Conditions = plugins.Conditions

// Outcome is what one run of a [Trial] did.
type Outcome = plugins.Outcome

// TableRow is one row that a run of a [Trial] has left.
type TableRow = plugins.TableRow

// RestoreError means that a run of a [Trial] could not move its plugin to a new instance.
type RestoreError = projection.RestoreError
