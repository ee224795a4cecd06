package rewrite

import (
	"strings"
	"unicode/utf8"
)

const (
	formFunction = 0x60

	kindFunction = 0
	kindMemory   = 2
	kindGlobal   = 3

	limitsHaveMax = 1
	limitsShared  = 2

	subsectionFunctionNames = 1
)

func (w *rewriter) readType() {
	if w.byte() != formFunction {
		w.unsupported("a garbage-collected type")
	}
	list := func() (types []byte) {
		w.each("parameters or results", maxTypeValues, func() { types = append(types, w.valueType()) })
		return types
	}
	w.types = append(w.types, Signature{Params: list(), Results: list()})
}

func (w *rewriter) readImport() {
	module, name, kind := w.name(), w.name(), w.byte()
	if kind == kindMemory {
		w.readLimits() // A threaded build imports its memory; say that first.
	}
	if kind != kindFunction || strings.HasPrefix(module, reservedPrefix) {
		w.refuse("it has the forbidden import %q %q; import only the host's functions, and define memory in the module",
			module, name)
	}
	w.readFunction()
	if w.err == nil {
		w.module.Imports = append(w.module.Imports, Import{module, name, w.signature(len(w.functionTypes) - 1)})
	}
}

func (w *rewriter) readFunction() {
	w.functionTypes = append(w.functionTypes, w.index("type", len(w.types)))
}

func (w *rewriter) signature(function int) Signature { return w.types[w.functionTypes[function]] }

func (w *rewriter) readLimits() (least, most int) {
	flags := w.byte()
	switch {
	case flags&limitsShared != 0:
		w.refuseThreads()
	case flags > limitsHaveMax:
		w.unsupported("64-bit addresses")
	case flags == limitsHaveMax:
		return w.u32(), w.u32()
	}
	return w.u32(), MaxPages
}

func (r *reader) refuseThreads() {
	r.refuse("it uses threads, which a checkpoint cannot capture; build without atomics and shared memory")
}

func (w *rewriter) readTable() {
	w.valueType()
	entries, _ := w.readLimits()
	w.tableEntries += entries
	if w.tableEntries > maxTableEntries {
		w.tooLarge("the entries of all tables", maxTableEntries)
	}
}

// rewriteMemory leaves out the maximum. The host enforces it with its own, and
// so learns of every refusal.
func (w *rewriter) rewriteMemory() {
	least, most := w.readLimits()
	if least > MaxPages {
		w.tooLarge("pages of memory", MaxPages)
	} else if least > most {
		w.malformed("the memory's minimum is above its maximum")
	}
	w.module.MinPages, w.module.MaxPages = least, min(most, MaxPages)
	w.out[sectionMemory].add(appendU32([]byte{0}, least)...)
}

func (w *rewriter) rewriteGlobal() {
	valueType, mutable := w.valueType(), w.byte()
	w.out[sectionGlobal].add(w.appendConstant([]byte{valueType, mutable})...)
	if mutable != 0 {
		if valueType < f64 {
			w.refuse("it has a mutable %s global, which a checkpoint cannot capture; keep that state in memory",
				typeNames[valueType])
		}
		w.export(ExportGlobal(w.module.MutableGlobals), kindGlobal, w.globals)
		w.module.MutableGlobals++
	}
	w.globals++
}

// appendConstant copies a constant expression. No global is imported, so none
// may be read.
func (w *rewriter) appendConstant(out []byte) []byte {
	start := w.pos
	switch op := w.byte(); {
	case op == opRefFunc:
		out = appendU32(append(out, op), w.function())
		start = w.pos
	case op == opRefNull:
		w.valueType()
	case op >= opI32Const && op <= opF64Const:
		w.skipNumber(op)
	case op == opVectorPrefix && w.u32() == vectorConst:
		w.bytes(16)
	default:
		w.malformed("not a constant")
	}
	if w.byte() != opEnd {
		w.unsupported("an extended constant")
	}
	return append(out, w.wasm[start:w.pos]...)
}

// rewriteExport keeps functions only: the host needs no name for the rest.
func (w *rewriter) rewriteExport() {
	name, kind := w.name(), w.byte()
	if strings.HasPrefix(name, reservedPrefix) {
		w.refuse("it exports %q, but names that start with %q are the host's; rename it", name, reservedPrefix)
	}
	if kind != kindFunction {
		w.u32()
		return
	}
	if function := w.index("function", len(w.functionTypes)); w.err == nil {
		w.module.Exports[name] = w.signature(function)
		w.export(name, kind, w.renumber(function))
	}
}

func (w *rewriter) export(name string, kind byte, index int) {
	w.out[sectionExport].add(appendU32(append(appendSized(nil, name), kind), index)...)
}

func (w *rewriter) rewriteStart() {
	function := w.index("function", len(w.functionTypes))
	if w.err != nil {
		return
	}
	if s := w.signature(function); len(s.Params)+len(s.Results) > 0 {
		w.malformed("the start function takes or returns values")
	}
	w.export(ExportStart, kindFunction, w.renumber(function))
}

// readCustom keeps the names of functions, for faults, and drops every other
// custom section. Damage in one does not make a module invalid.
func (w *rewriter) readCustom() {
	r := reader{wasm: w.bytes(len(w.wasm) - w.pos)}
	if r.name() != "name" || w.names.count > 0 {
		return
	}
	for r.more() && r.byte() != subsectionFunctionNames {
		r.bytes(r.u32())
	}
	r.u32()
	for n := r.count("names", maxFunctions); n > 0 && r.err == nil; n-- {
		function, name := r.index("function", len(w.functionTypes)), r.bytes(r.u32())
		if r.err == nil && len(name) <= maxNameBytes && utf8.Valid(name) {
			w.names.add()
			w.names.items = appendSized(appendU32(w.names.items, w.renumber(function)), name)
		}
	}
}
