package sandbox

import (
	"context"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/memrt/memrt/runtime/internal/sandbox/kernel"
	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
	"github.com/memrt/memrt/sdk/abi"
)

// hostCallFuel is the price of calling the host, before any work.
const hostCallFuel = 200

// hostModules is everything that a guest may import.
var hostModules = map[string]map[string]hostFunction{
	wasiModule:     wasiFunctions,
	abi.HostModule: kernels,
}

// kernels are the functions of abi.HostModule. A kernel reaches guest memory
// through hostCall.bytes, which checks bounds and charges by size. It must be
// deterministic, keep no state, and write to guest memory only from the
// calling goroutine, whose page faults tell a view what to put back.
var kernels = map[string]hostFunction{
	// log(address, size) writes to stderr.
	"log": {signature("ii", ""), func(c hostCall) uint64 {
		c.print(stderr, c.bytes(c.u32(0), c.u32(1)))
		return 0
	}},
	"dot":          {signature("iiiiii", ""), dotKernel},
	"hamming_top":  {signature("iiiiIiiii", "i"), hammingTopKernel},
	"sides":        {signature("iiiii", ""), sidesKernel},
	"postings_top": {signature("iiiiiiiiii", "i"), postingsTopKernel},

	abi.ImportTableGet:    {signature("iii", "i"), onTables(rowFuel, tableGet)},
	abi.ImportTablePut:    {signature("iiiii", ""), onTables(rowFuel, tablePut)},
	abi.ImportTableDelete: {signature("iii", ""), onTables(rowFuel, tableDelete)},
	abi.ImportTableScan:   {signature("iii", "i"), onTables(scanFuel, tableScan)},
	abi.ImportTableResult: {signature("i", ""), onTables(0, tableResult)},
}

// hostFunction returns its one result, which is dropped if it declares none.
type hostFunction struct {
	signature rewrite.Signature
	run       func(hostCall) uint64
}

// hostCall is one call from the guest. Its methods stop the guest rather than
// return an error.
type hostCall struct {
	*machine
	ctx  context.Context
	name string
	args []uint64
}

// u32 returns the nth argument, an i32, widened so that products cannot wrap.
func (c hostCall) u32(n int) uint64 { return uint64(uint32(c.args[n])) }

func (c hostCall) charge(fuel uint64) { c.tank.burn(c.ctx, fuel) }

// bytes returns guest memory, in place, and charges for its size.
func (c hostCall) bytes(address, size uint64) []byte {
	memory, ok := c.memory.slice(address, size)
	if !ok {
		stop(faultf(Trap, "it passed %s an address outside its memory", c.name))
	}
	if size >= rewrite.BytesPerFuel {
		c.charge(size / rewrite.BytesPerFuel)
	}
	return memory
}

func (c hostCall) print(stream uint64, text []byte) {
	c.charge(uint64(len(text)))
	c.output.write(stream, text)
}

func machineOf(ctx context.Context) *machine { return ctx.Value(machineKey{}).(*machine) }

// linkHost instantiates refuel, and those host functions that are imported.
func linkHost(ctx context.Context, runtime wazero.Runtime, imports []rewrite.Import) error {
	builders := map[string]wazero.HostModuleBuilder{}
	add := func(imported rewrite.Import, function api.GoFunc) {
		if builders[imported.Module] == nil {
			builders[imported.Module] = runtime.NewHostModuleBuilder(imported.Module)
		}
		builders[imported.Module].NewFunctionBuilder().
			WithGoFunction(function, imported.Signature.Params, imported.Signature.Results).Export(imported.Name)
	}
	add(rewrite.Import{Module: rewrite.RefuelModule, Name: rewrite.RefuelName},
		func(ctx context.Context, _ []uint64) { machineOf(ctx).tank.burn(ctx, 0) })
	for _, imported := range imports {
		add(imported, hostModules[imported.Module][imported.Name].adapt(imported.Name))
	}
	for name, builder := range builders {
		if _, err := builder.Instantiate(ctx); err != nil {
			return fmt.Errorf("link %s: %w", name, err)
		}
	}
	return nil
}

func (f hostFunction) adapt(name string) api.GoFunc {
	return func(ctx context.Context, stack []uint64) {
		c := hostCall{machine: machineOf(ctx), ctx: ctx, name: name, args: stack}
		c.charge(hostCallFuel)
		if result := f.run(c); len(f.signature.Results) > 0 {
			stack[0] = result
		}
	}
}

// guest hands a kernel all of memory, since a table's pages may be anywhere in
// it. Package kernel checks every address, and charges as it goes.
func (c hostCall) guest() kernel.Guest {
	return kernel.Guest{Memory: c.memory.bytes(), Charge: c.charge}
}

func (c hostCall) trapOn(err error) {
	if err != nil {
		stop(faultf(Trap, "it passed %s %v", c.name, err))
	}
}

func dotKernel(c hostCall) uint64 {
	c.trapOn(c.guest().Dot(kernel.DotCall{
		Bits: c.u32(0), Query: c.u32(1), Table: c.u32(2), Rows: c.u32(3), Count: c.u32(4), Products: c.u32(5),
	}))
	return 0
}

func hammingTopKernel(c hostCall) uint64 {
	count, err := c.guest().HammingTop(kernel.HammingCall{
		Query: c.u32(0), Mask: c.u32(1), Table: c.u32(2),
		Keys: c.u32(3), MaxKey: c.args[4], Allow: c.u32(5), AllowBytes: c.u32(6),
		Limit: c.u32(7), Top: c.u32(8),
	})
	c.trapOn(err)
	return uint64(count)
}

func sidesKernel(c hostCall) uint64 {
	c.trapOn(c.guest().Sides(kernel.SidesCall{Sides: c.u32(0), Table: c.u32(1), Limits: c.u32(2), Picks: c.u32(3), Count: c.u32(4)}))
	return 0
}

func postingsTopKernel(c hostCall) uint64 {
	count, err := c.guest().PostingsTop(kernel.PostingsCall{
		Parts: c.u32(0), PartCount: c.u32(1), Weights: c.u32(2), TermCount: c.u32(3), Spans: c.u32(4), Damping: c.u32(5),
		Allow: c.u32(6), AllowBytes: c.u32(7), Limit: c.u32(8), Top: c.u32(9),
	})
	c.trapOn(err)
	return uint64(count)
}
