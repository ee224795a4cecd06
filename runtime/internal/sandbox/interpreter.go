package sandbox

import (
	"context"
	"reflect"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
)

// Interpreted reports whether wazero has fallen back on its interpreter, as it does on
// a processor that it cannot compile for, or where memory may not be made executable.
var Interpreted = sync.OnceValue(func() bool { return interprets(wazero.NewRuntimeConfig()) })

// interprets looks at the engine that wazero chose, which its API does not tell.
func interprets(config wazero.RuntimeConfig) bool {
	wazeroStart.Lock()
	defer wazeroStart.Unlock()
	ctx := context.Background()
	runtime := wazero.NewRuntimeWithConfig(ctx, config)
	defer runtime.Close(ctx)
	value := reflect.ValueOf(runtime).Elem()
	for _, field := range []string{"store", "Engine"} {
		if value = value.FieldByName(field); !value.IsValid() {
			return false
		}
		value = value.Elem()
	}
	return strings.Contains(value.Type().String(), "interpreter")
}
