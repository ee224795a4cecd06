package sandbox

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/memrt/memrt/sdk/abi"
)

const sameMemoryPages = 16

// outcome is all that a call leaves behind.
type outcome struct {
	trapped       bool
	reply, memory []byte
}

// runRewritten reports false for a module that is refused, or that meets a limit
// which the original does not have.
func runRewritten(t *testing.T, engine *Engine, wasm, request []byte) (_ outcome, ok bool) {
	module, err := engine.Compile(t.Context(), wasm)
	if errors.Is(err, ErrRefused) {
		return outcome{}, false
	}
	check(t, err)
	defer module.Close()
	if len(module.program.source.Imports) > 0 {
		return outcome{}, false
	}
	if module.program.minBytes() > sameMemoryPages<<16 {
		return outcome{}, false
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond) // Starting has a large budget of its own.
	defer cancel()
	var reply []byte
	instance, err := module.Start(ctx, Config{MemoryBytes: sameMemoryPages << 16})
	if err == nil {
		defer instance.Close()
		reply, err = instance.Call(t.Context(), abi.ExportQuery, request, 1e6)
	}
	if err == nil {
		return outcome{reply: reply, memory: memoryOf(t, instance)}, true
	}
	fault, isFault := errors.AsType[*Fault](err)
	return outcome{trapped: true}, isFault && fault.Kind == Trap && !strings.Contains(fault.Reason, "call stack overflowed")
}

// runOriginal uses the compiler too, since the interpreter makes other NaNs.
func runOriginal(t *testing.T, wasm, request []byte) outcome {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCloseOnContextDone(true).WithDebugInfoEnabled(false))
	defer runtime.Close(ctx)
	compiled, err := runtime.CompileModule(ctx, wasm)
	if err != nil && strings.Contains(err.Error(), "section custom") {
		t.Skip("the rewrite does not read what custom sections hold")
	}
	check(t, err)
	module, err := runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithStartFunctions(exportInitialize))
	var result []uint64
	if err == nil {
		dropActiveData(module)
		result, err = module.ExportedFunction(abi.ExportBuffer).Call(ctx, uint64(len(request)))
	}
	if err == nil {
		module.Memory().Write(uint32(result[0]), request)
		result, err = module.ExportedFunction(abi.ExportQuery).Call(ctx, uint64(len(request)))
	}
	if check(t, ctx.Err()); err != nil {
		return outcome{trapped: true}
	}
	reply, _ := module.Memory().Read(uint32(result[0]>>32), uint32(result[0]))
	memory, _ := module.Memory().Read(0, module.Memory().Size())
	return outcome{reply: bytes.Clone(reply), memory: bytes.Clone(memory)}
}

// dropActiveData empties the data segments that have been loaded, as the WebAssembly
// specification demands and the rewrite does. wazero lets memory.init read them again.
func dropActiveData(module api.Module) {
	instance := reflect.ValueOf(module).Elem()
	segments := instance.FieldByName("Source").Elem().FieldByName("DataSection")
	for i := range segments.Len() {
		if !segments.Index(i).FieldByName("Passive").Bool() {
			instance.FieldByName("DataInstances").Index(i).SetZero()
		}
	}
}

func wantSameOutcome(t *testing.T, engine *Engine, wasm, request []byte) {
	got, ok := runRewritten(t, engine, wasm, request)
	if !ok {
		t.Skip("it is refused, or has met a limit")
	}
	want := runOriginal(t, wasm, request)
	equal(t, "trapped", got.trapped, want.trapped)
	equal(t, "reply", string(got.reply), string(want.reply))
	equal(t, "the memories are equal", bytes.Equal(got.memory, want.memory), true)
}

func seedGuests() (guests []sections) {
	features := featureGuests()
	for _, name := range slices.Sorted(maps.Keys(features)) {
		guests = append(guests, features[name])
	}
	for seed := range uint64(8) {
		guests = append(guests, randomDispatcher(rand.New(rand.NewPCG(seed, 0))))
	}
	return append(guests, guestSections("00"))
}

// FuzzRewrittenModule holds any module's reply, memory and traps to the original's.
func FuzzRewrittenModule(f *testing.F) {
	for _, guest := range seedGuests() {
		f.Add(guest.wasm(), []byte("abc"))
	}
	engine := newEngine(f, "")
	f.Fuzz(func(t *testing.T, wasm, request []byte) { wantSameOutcome(t, engine, wasm, request) })
}

// FuzzRewrittenFunction changes one function's code alone, and keeps the sizes
// around it right, so that far more of what it tries is valid.
func FuzzRewrittenFunction(f *testing.F) {
	guests := seedGuests()
	for i, guest := range guests {
		body := unhex(guest[code][1])
		f.Add(uint8(i), body[1+slices.IndexFunc(body, func(b byte) bool { return b < 0x80 }):]) // Less its size.
	}
	engine := newEngine(f, "")
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		guest := guests[int(which)%len(guests)]
		bodies := slices.Clone(guest[code])
		bodies[1] = sized(hex.EncodeToString(body))
		wantSameOutcome(t, engine, guest.with(code, bodies...).wasm(), []byte("abc"))
	})
}
