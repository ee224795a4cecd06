package setup

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/memrt/memrt/runtime/internal/bundle"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/sdk/abi"
)

var builtinIndex = sync.OnceValues(bundle.Read)

// builtinManifests holds what the built-in plugins declare, by name.
var builtinManifests = sync.OnceValue(func() map[string]*abi.Manifest {
	index, _ := builtinIndex() // Open reports a bundle that cannot be read.
	manifests := map[string]*abi.Manifest{}
	for _, p := range index.Plugins {
		manifests[p.Name] = new(abi.Manifest)
		_ = json.Unmarshal(p.Manifest, manifests[p.Name]) // And a manifest that cannot.
	}
	return manifests
})

// Builtins returns the names of the plugins that memrt carries.
func Builtins() []string {
	index, _ := builtinIndex() // Open reports a bundle that cannot be read.
	names := make([]string, len(index.Plugins))
	for i, p := range index.Plugins {
		names[i] = p.Name
	}
	return names
}

// BuiltinHashes returns the hashes of their modules.
func BuiltinHashes() (hashes []string) {
	index, _ := builtinIndex() // Open reports a bundle that cannot be read.
	for _, p := range index.Plugins {
		hashes = append(hashes, p.Hash)
	}
	return hashes
}

// BuiltinModule returns the .wasm file of a built-in plugin.
func BuiltinModule(name string) ([]byte, error) {
	if !slices.Contains(Builtins(), name) {
		return nil, noBuiltin(name)
	}
	return bundle.Module(name)
}

func noBuiltin(name string) error {
	return fault.NotFound("there is no built-in plugin %q: they are %s", name, strings.Join(Builtins(), ", "))
}
