package conformance

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// These come from docs/internals/abi.md, and not from the host's code.
const (
	tagEvents, tagApplied, tagError             uint32 = 2, 3, 4
	tagQuery, tagArguments, tagAllow, tagResult uint32 = 5, 6, 7, 8
	tagUnknown                                  uint32 = 1 << 31

	kindInt, kindString, kindList, kindObject byte = 4, 7, 10, 12
)

// encode writes numbers as they are, and strings and bytes after their length.
func encode(values ...any) (message []byte) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		if content, ok := value.([]byte); ok {
			message = binary.LittleEndian.AppendUint32(message, uint32(len(content)))
		}
		var err error
		if message, err = binary.Append(message, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
	return message
}

// guest is a module in bare wazero, for requests that the host never makes.
type guest struct {
	t      *testing.T
	module api.Module
}

// instantiate offers only log unless it is given more, so it fails for a plugin that imports what it does not use.
func instantiate(t *testing.T, module []byte, more ...func(wazero.HostModuleBuilder)) guest {
	engine := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	t.Cleanup(func() { must(t, engine.Close(t.Context())) })
	wasi_snapshot_preview1.MustInstantiate(t.Context(), engine)
	host := engine.NewHostModuleBuilder("memrt_v1").NewFunctionBuilder().WithFunc(func(_, _ uint32) {}).Export("log")
	for _, offer := range more {
		offer(host)
	}
	_, err := host.Instantiate(t.Context())
	must(t, err)
	instance, err := engine.InstantiateWithConfig(t.Context(), module, wazero.NewModuleConfig().WithStartFunctions("_initialize"))
	must(t, err)
	return guest{t, instance}
}

func (g guest) call(name string, request []byte) []byte {
	g.t.Helper()
	export := func(name string) uint64 {
		results, err := g.module.ExportedFunction("memrt_v1_"+name).Call(g.t.Context(), uint64(len(request)))
		must(g.t, err)
		return results[0]
	}
	if !g.module.Memory().Write(uint32(export("buffer")), request) {
		g.t.Fatal("the buffer is outside memory")
	}
	place := export(name)
	reply, _ := g.module.Memory().Read(uint32(place>>32), uint32(place))
	return bytes.Clone(reply)
}

func wantBytes(t *testing.T, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("got the reply %q, want %q", got, want)
	}
}

// wordRecord ends in bytes that a later host might add.
func wordRecord(offset uint64, word string) []byte {
	const read = uint32(0)
	var times [24]byte
	return encode(read, offset, times, "id", "word", "thing:1",
		kindObject, uint32(1), kindObject, uint32(1), kindString, word, "from the future")
}

func TestWhatALaterHostAddsIsSkipped(t *testing.T) {
	eachSDK(t, func(t *testing.T, module []byte) {
		g := instantiate(t, module)
		records := encode(wordRecord(1, "a"), wordRecord(1<<63, "b"))
		wantBytes(t, g.call("apply", encode(tagUnknown, "new", tagEvents, records, uint32(0), "")), encode(tagApplied, encode(uint32(2))))
		wantBytes(t, g.call("apply", encode(tagEvents, "")), encode(tagApplied, encode(uint32(0))))

		search := encode(kindObject, uint32(2), kindInt, uint64(9), kindString, "b")
		reply := g.call("query", encode(tagArguments, search, tagUnknown, "new", tagQuery, "search"))
		wantBytes(t, reply, encode(tagResult, `{"hits":[{"offset":9223372036854775808,"score":0.5}]}`))
		wantBytes(t, g.call("describe", encode(tagUnknown, "new")), g.call("describe", nil))
	})
}

func TestARequestCutShortIsAnErrorAndNoTrap(t *testing.T) {
	eachSDK(t, func(t *testing.T, module []byte) {
		g := instantiate(t, module)
		arguments := encode(kindObject, uint32(1), kindString, "tea")
		wantBytes(t, g.call("query", encode(tagQuery, "echo", tagArguments, arguments)), encode(tagResult, `"tea"`))
		for length := range arguments {
			if reply := g.call("query", encode(tagQuery, "echo", tagArguments, arguments[:length])); !bytes.HasPrefix(reply, encode(tagError)) {
				t.Errorf("%d bytes of the arguments gave %q, want an error", length, reply)
			}
		}
	})
}
