// Package rewrite turns an untrusted WebAssembly module into one that burns
// fuel and whose whole state the host can read and replace.
//
// It does not check types: the result must still be validated. It does check
// every index, so that the guest cannot name anything that is added here.
//
// It imports only the standard library.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
)

const (
	// Version changes whenever a guest's state takes another form. Images of
	// another version are not used.
	Version = 3
	// CodeVersion changes whenever the same input gives another output. Cached
	// code of another version is not used.
	CodeVersion = 4
)

// Names that the rewrite adds. A guest may use none with this prefix.
const (
	reservedPrefix = "memrt:"

	// RefuelModule and RefuelName are the import, () -> (), that the guest
	// calls when the fuel global is below zero.
	RefuelModule = reservedPrefix + "meter"
	RefuelName   = "refuel"

	// ExportFuel is the fuel global, an i64.
	ExportFuel = reservedPrefix + "fuel"
	// ExportStart is the module's start function, if it has one. It no longer
	// runs on instantiation.
	ExportStart = reservedPrefix + "start"
	// ExportProbe is () -> (). It returns in Module.Wasm and traps in
	// Module.Outline.
	ExportProbe = reservedPrefix + "probe"
)

// ExportGlobal is the name of the guest's nth mutable global.
func ExportGlobal(n int) string { return reservedPrefix + "global" + strconv.Itoa(n) }

// Sizes of memory.
const (
	// PageBytes is the unit in which a memory grows.
	PageBytes = 1 << 16
	// MaxPages is one short of 4 GiB, so that a size always fits 32 bits.
	MaxPages = 1<<16 - 1
	// BytesPerFuel is how much a bulk operation moves for one unit of fuel.
	BytesPerFuel = 1 << bytesPerFuelLog2

	bytesPerFuelLog2 = 3
)

// Bounds on what a module declares. They are far above what compilers emit.
const (
	maxTypes          = 1 << 14
	maxTypeValues     = 256
	maxImports        = 1024
	maxFunctions      = 1 << 18
	maxExports        = 1 << 14
	maxGlobals        = 256
	maxTables         = 16
	maxTableEntries   = 1 << 19
	maxSegments       = 1 << 18
	maxDataBytes      = 128 << 20
	maxFunctionBytes  = 8 << 20
	maxFunctionLocals = 1 << 14
	maxModuleLocals   = 1 << 23
	maxNesting        = 1 << 16
	maxNameBytes      = 1024
)

// Module is a rewritten module.
type Module struct {
	// Wasm has no active data segments: the host loads Data itself.
	Wasm []byte
	// Outline is Wasm with every function's body replaced by a trap.
	Outline []byte

	// Data is the initial memory from DataOffset on; the rest is zero. Both
	// ends are multiples of PageBytes.
	Data       []byte
	DataOffset int

	MinPages, MaxPages int
	MutableGlobals     int
	// Imports and Exports are the guest's own functions.
	Imports []Import
	Exports map[string]Signature
}

// Import is an imported function.
type Import struct {
	Module, Name string
	Signature    Signature
}

// Options turn parts of the rewrite off, to measure them. A module without
// fuel checks is not safe to run.
type Options struct {
	NoFuel      bool
	NoShortcuts bool
}

// Rewrite rewrites a binary core module. An error says why the module cannot
// be used and what to do about it.
func Rewrite(wasm []byte, options Options) (*Module, error) {
	if err := checkHeader(wasm); err != nil {
		return nil, err
	}
	w := &rewriter{options: options, module: Module{Exports: map[string]Signature{}}}
	if err := w.rewriteSections(wasm); err != nil {
		return nil, err
	}
	module := w.module
	module.Wasm = w.assemble(w.out[sectionCode])
	module.Outline = w.assemble(w.outlineCode())
	return &module, nil
}

const header = "\x00asm\x01\x00\x00\x00"

func checkHeader(wasm []byte) error {
	text := bytes.TrimLeft(wasm, "\ufeff \t\r\n")
	switch {
	case bytes.HasPrefix(wasm, []byte(header)):
		return nil
	case len(wasm) == 0:
		return errors.New("the file is empty, not WebAssembly; pass the .wasm file that the build wrote")
	case bytes.HasPrefix(text, []byte("(")), bytes.HasPrefix(text, []byte(";;")):
		return errors.New("it is in the WebAssembly text format; assemble it first, for example with wat2wasm")
	case len(wasm) < len(header) || string(wasm[:4]) != header[:4]:
		return errors.New("it is not WebAssembly; pass the .wasm file that the build wrote")
	case wasm[6] == 1:
		return errors.New("it is a component, not a core module; build for wasip1 or wasm32-unknown-unknown")
	default:
		return fmt.Errorf("it has WebAssembly binary version % x; build a version 1 module", wasm[4:8])
	}
}
