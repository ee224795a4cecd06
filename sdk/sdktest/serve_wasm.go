package sdktest

import "github.com/memrt/memrt/sdk"

// serve does nothing where tables are the real host's. It lets a plugin's tests be vetted for WebAssembly.
func (*tables) serve(*sdk.Plugin) {}
