//go:build !wasm

package sdktest

import "github.com/memrt/memrt/sdk"

func (t *tables) serve(plugin *sdk.Plugin) { plugin.SetTableHost(t) }
