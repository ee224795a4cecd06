package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/memrt/memrt/sdk/abi"
)

// original runs a module as it was built, on wazero's interpreter and WASI.
func original(t testing.TB, wasm []byte) (call func(request string) string) {
	t.Helper()
	ctx := context.Background()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	t.Cleanup(func() { check(t, runtime.Close(ctx)) })
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	_, err := runtime.NewHostModuleBuilder(abi.HostModule).
		NewFunctionBuilder().WithFunc(func(_, _ uint32) {}).Export("log").Instantiate(ctx)
	check(t, err)
	module, err := runtime.InstantiateWithConfig(ctx, wasm, wazero.NewModuleConfig().WithStartFunctions(exportInitialize))
	check(t, err)
	return func(request string) string {
		address, err := module.ExportedFunction(abi.ExportBuffer).Call(ctx, uint64(len(request)))
		check(t, err)
		module.Memory().WriteString(uint32(address[0]), request)
		result, err := module.ExportedFunction(abi.ExportQuery).Call(ctx, uint64(len(request)))
		check(t, err)
		reply, _ := module.Memory().Read(uint32(result[0]>>32), uint32(result[0]))
		return string(reply)
	}
}

func TestRewrittenGoComputesWhatTheOriginalDoes(t *testing.T) {
	instance := start(t, goGuest(t), Config{})
	wasm := guestWasm(t)
	call := original(t, wasm)
	for _, request := range []string{"index 50", "sort 2000", "json 20", "scan 2", "fibonacci 18", "goroutines 20"} {
		equal(t, request, ask(t, instance, request), call(request))
	}
}

// featureGuests each leave a reply of 16 bytes at address 0.
func featureGuests() map[string]sections {
	const reply = "42 10"
	withDouble := func(body string) sections { // function 2 doubles an i32
		return guestSections(body+reply).plus(functions, "00").plus(code, sized("00 20 00 20 00 6a 0b"))
	}
	return map[string]sections{
		"padded call_indirect": withDouble("41 00 41 15 41 01 11 8080808000 8080808000 36 02 00").
			with(tables, "70 01 02 02").with(elements, "00 41 01 0b 01 02"),
		"element expressions": withDouble("41 00 41 15 41 01 11 00 01 36 02 00").
			with(tables, "70 00 00", "70 00 02").with(elements, "06 01 41 00 0b 70 02 d0 70 0b d2 02 0b", "03 00 01 02"),
		"loop with a parameter": guestSections("41 00 41 05 03 00 41 03 6a 22 01 20 01 41 32 49 0d 00 0b 36 02 00" + reply),
		"two results":           guestSections("02 03 41 04 41 09 0b 36 02 00"+reply).plus(types, "60 00 02 7f 7f"),
		"bulk memory": guestSections("41 00 41 07 20 00 fc 0b 00  41 04 41 00 20 00 fc 08 01 00  41 08 41 20 20 00 fc 0a 00 00"+reply).
			with(dataCount, "02").with(data, "00 41 20 0b 03 616263", "01 03 78797a"),
		"SIMD": guestSections("41 00 fd 0c 0b0c1024 03400c00 0b0b0b0b fcfdfe01 41 03 fd 11 fd ae 01" +
			"41 0b fd 17 0b fd 0b 04 00" + reply),
		"growth": guestSections("41 00 41 02 40 00 36 02 00 41 04 3f 00 36 02 00" + reply),
		"start function": guestSections("41 00 23 00 36 02 00"+reply).
			plus(functions, "02").plus(code, sized("00 41 2a 24 00 0b")).with(startSection, "02"),
	}
}

func TestRewrittenFeaturesComputeWhatTheOriginalsDo(t *testing.T) {
	for name, guest := range featureGuests() {
		t.Run(name, func(t *testing.T) {
			instance := start(t, compile(t, "", guest.wasm()), Config{})
			want := original(t, guest.wasm())("\x00\x00\x00")
			equal(t, "the reply is blank", want == string(make([]byte, 16)), false)
			equal(t, "view", askView(t, instance, "\x00\x00\x00"), want)
			equal(t, "instance", ask(t, instance, "\x00\x00\x00"), want)
		})
	}
}

// randomDispatcher is a function in the shape that Go emits, with a random
// table and random jumps. Its reply hashes the path that it took.
func randomDispatcher(random *rand.Rand) sections {
	const hash, steps = "41 00 41 00 28 02 00 41 1f 6c 41 %02x 6a 36 02 00", "23 00 41 01 6a 24 00 23 00 41 3f 4b"
	blocks, entries := 1+random.IntN(6), 1+random.IntN(8)
	body := "02 40 03 40" + strings.Repeat("02 40", blocks) + "20 01 0e" + leb(entries)
	for range entries + 1 {
		body += leb(random.IntN(blocks))
	}
	for loop := blocks - 1; loop >= 0; loop-- { // the label of the loop
		body += "0b" + fmt.Sprintf(hash, loop+1) + steps + "0d" + leb(loop+1)
		set, odd := "41"+leb(random.IntN(entries+2))+"21 01", "23 00 41 01 71"
		body += []string{
			"",
			set + "0c" + leb(loop),
			odd + "04 40" + set + "0c" + leb(loop+1) + "0b",
			set + odd + "0d" + leb(loop),
			"23 00 41 07 71 21 01 0c" + leb(loop),
			"41 01 21 00 0c" + leb(loop),
		}[random.IntN(6)]
	}
	return guestSections(body + "0b 0b 42 04")
}

func TestDirectJumpsTakeTheSamePath(t *testing.T) {
	for seed := range uint64(300) {
		wasm := randomDispatcher(rand.New(rand.NewPCG(seed, 0))).wasm()
		instance := start(t, compile(t, "", wasm), Config{})
		equal(t, fmt.Sprint("path of seed ", seed), ask(t, instance, ""), original(t, wasm)(""))
	}
}

func TestAssembledFaults(t *testing.T) {
	dispatch := func(table, rest string) string { return "03 40 02 40 20 01 0e" + table + "0b" + rest + "0b" }
	for _, c := range []struct {
		name, body string
		kind       FaultKind
		reason     string
	}{
		{"loop", "03 40 0c 00 0b", OutOfFuel, ""},
		{"jump back", dispatch("00 00", "41 00 21 01 0c 00"), OutOfFuel, ""},
		{"br_if back", dispatch("00 00", "41 01 0d 00"), OutOfFuel, ""},
		{"br_table back", dispatch("00 00", "41 00 0e 00 00"), OutOfFuel, ""},
		{"table to its own loop", dispatch("00 01", ""), OutOfFuel, ""},
		{"calls without a loop", "23 00 41 3c 49 04 40 23 00 41 01 6a 24 00 41 00 10 01 1a 41 00 10 01 1a" +
			"23 00 41 01 6b 24 00 0b", OutOfFuel, ""},
		{"call_indirect without a loop", "23 00 41 3c 49 04 40 23 00 41 01 6a 24 00" +
			strings.Repeat("41 00 41 00 11 01 00 1a", 2) + "23 00 41 01 6b 24 00 0b", OutOfFuel, ""},
		{"inner table to an outer loop", dispatch("00 00", dispatch("00 02", "")), OutOfFuel, ""},
		{"jump by way of an outer loop", dispatch("00 00", dispatch("00 00", "41 00 21 01 0c 01")), OutOfFuel, ""},
		{"jump that the table sends to its loop", dispatch("01 00 01", "41 01 21 01 0c 00"), OutOfFuel, ""},
		{"one large fill", "41 8008 40 00 1a 41 00 41 00 41 80808020 fc 0b 00", OutOfFuel, ""},
		{"growth past the limit", "41 8020 40 00 1a", OutOfMemory, "128 MiB"},
		{"growth past 4 GiB", "41 7f 40 00 1a", OutOfMemory, "128 MiB"},
		{"unreachable", "00", Trap, "unreachable"},
		{"division", "41 01 41 00 6d 1a", Trap, "divide by zero"},
		{"stack in memory", "23 00 41 20 6a 24 00 23 00 41 00 36 02 00 41 00 10 01 1a", Trap, "runaway recursion"},
		{"reply outside memory", "42 7f 0f", BadReply, "outside its memory"},
	} {
		t.Run(c.name, func(t *testing.T) {
			guest := guestSections(c.body+emptyReply).with(tables, "70 00 01").with(elements, "00 41 00 0b 01 01")
			instance := start(t, compile(t, "", guest.wasm()), Config{MemoryBytes: 128 << 20})
			_, err := instance.Call(t.Context(), abi.ExportApply, nil, 1e6)
			wantFault(t, err, c.kind, c.reason)
		})
	}
}

// A function that calls nothing is the cheapest place to put slow instructions.
func TestSlowInstructionsAreNeverFree(t *testing.T) {
	const calls, repeats = 20, 25
	for _, c := range []struct {
		name, instruction string
		leastFuel         uint64
	}{
		{"memory.grow", "41 00 40 00 1a", 16},
		{"a short memory.copy", "41 00 41 01 41 8001 fc 0a 00 00", 2},
	} {
		guest := guestSections(strings.Repeat("10 02", calls)+emptyReply).
			plus(functions, "02").plus(code, sized("00"+strings.Repeat(c.instruction, repeats)+"0b"))
		instance := start(t, compile(t, "", guest.wasm()), Config{})
		if ask(t, instance, ""); instance.FuelUsed() < calls*repeats*c.leastFuel {
			t.Errorf("%d of %s cost %d fuel", calls*repeats, c.name, instance.FuelUsed())
		}
	}
}

func TestASpinningStartFunctionStops(t *testing.T) {
	guest := guestSections(emptyReply).plus(functions, "02").plus(code, sized("00 03 40 0c 00 0b 0b")).with(startSection, "02")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := compile(t, "", guest.wasm()).Start(ctx, Config{})
	equal(t, "it passed its deadline", errors.Is(err, context.DeadlineExceeded), true)
}

func TestEndlessRecursionIsNamed(t *testing.T) {
	instance := start(t, compile(t, "", guestSections("41 00 10 01").wasm()), Config{})
	_, err := instance.Call(t.Context(), abi.ExportApply, nil, plentyFuel)
	wantFault(t, err, Trap, "runaway recursion")
}

func TestABufferOutsideMemoryIsABadReply(t *testing.T) {
	guest := guestSections(emptyReply)
	guest[code][0] = sized("00 41 7f 0b")
	_, err := start(t, compile(t, "", guest.wasm()), Config{}).Call(t.Context(), abi.ExportApply, []byte("a"), plentyFuel)
	wantFault(t, err, BadReply, abi.ExportBuffer)
}

func TestABudgetIsExact(t *testing.T) {
	module := goGuest(t)
	run := func(fuel uint64) (uint64, error) {
		instance := start(t, module, Config{})
		_, err := instance.Call(t.Context(), abi.ExportApply, []byte("index 200"), fuel)
		return instance.FuelUsed(), err
	}
	needed, err := run(1<<64 - 1)
	check(t, err)
	_, err = run(needed)
	check(t, err)
	_, err = run(needed - 1)
	wantFault(t, err, OutOfFuel, "")
}

// FuzzCompile holds that any bytes are refused or become a guest that stops.
func FuzzCompile(f *testing.F) {
	for _, guest := range featureGuests() {
		f.Add(guest.wasm())
	}
	f.Add(randomDispatcher(rand.New(rand.NewPCG(1, 0))).wasm())
	engine := newEngine(f, "")
	f.Fuzz(func(t *testing.T, wasm []byte) {
		module, err := engine.Compile(t.Context(), wasm)
		if errors.Is(err, ErrRefused) {
			return
		}
		check(t, err)
		defer module.Close()
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond) // Starting has a large budget of its own.
		defer cancel()
		instance, err := module.Start(ctx, Config{MemoryBytes: 1 << 20})
		if err == nil {
			defer instance.Close()
			_, err = instance.Call(t.Context(), abi.ExportQuery, []byte("abc"), 1e5)
		}
		if _, isFault := errors.AsType[*Fault](err); !isFault && !errors.Is(err, context.DeadlineExceeded) {
			check(t, err)
		}
	})
}
