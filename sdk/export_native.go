//go:build !wasm

package sdk

// prepareCollector has nothing to do in a native build, whose collector belongs
// to the test or debugger around the plugin.
func prepareCollector() {}
