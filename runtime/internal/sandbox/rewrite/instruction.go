package rewrite

import "fmt"

const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableGet     = 0x25
	opTableSet     = 0x26
	opFirstAccess  = 0x28
	opI32Load8U    = 0x2d
	opFirstStore   = 0x36
	opLastAccess   = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opFirstNumeric = 0x45
	opI32Eqz       = 0x45
	opI32LtU       = 0x49
	opI64LtS       = 0x53
	opI32Sub       = 0x6b
	opI64Sub       = 0x7d
	opI64ShrU      = 0x88
	opI32Wrap      = 0xa7
	opI64ExtendU   = 0xad
	opLastNumeric  = 0xc4
	opRefNull      = 0xd0
	opRefIsNull    = 0xd1
	opRefFunc      = 0xd2
	opMiscPrefix   = 0xfc
	opVectorPrefix = 0xfd
	opAtomicPrefix = 0xfe

	miscLastTruncation = 7
	miscMemoryInit     = 8
	miscDataDrop       = 9
	miscMemoryCopy     = 10
	miscMemoryFill     = 11
	miscTableSize      = 16
	miscTableFill      = 17

	vectorConst = 12

	blockEmpty = 0x40
)

// instruction is one decoded instruction.
type instruction struct {
	op byte
	// bulk is set for memory.init, memory.copy and memory.fill.
	bulk bool
	// arg is the index, label, offset or i32 constant of an instruction that has one.
	// For a block, loop or if it is blockEmpty or zero.
	arg int
	// start is where it begins in the module.
	start int
	// weightBefore is the weight of the function's earlier instructions.
	weightBefore int
}

// readInstruction decodes an instruction of a function that has the given
// number of locals, and refuses those that the sandbox does not allow.
func (w *rewriter) readInstruction(locals int) instruction {
	in := instruction{start: w.pos}
	in.op = w.byte()
	switch in.op {
	case opUnreachable, opNop, opElse, opEnd, opReturn, opDrop, opSelect, opRefIsNull:
	case opBlock, opLoop, opIf:
		in.arg = w.readBlockType()
	case opBr, opBrIf, opTableGet:
		in.arg = w.u32()
	case opBrTable:
		w.each("branch targets", maxFunctionBytes, func() { w.u32() })
		w.u32()
	case opCall:
		in.arg = w.function()
	case opCallIndirect:
		w.index("type", len(w.types))
		w.u32()
	case opSelectTyped:
		w.each("the types of a select", 1, func() { w.valueType() })
	case opLocalGet, opLocalSet, opLocalTee:
		in.arg = w.index("local", locals)
	case opGlobalGet, opGlobalSet:
		w.index("global", w.globals)
	case opMemorySize, opMemoryGrow:
		w.readMemoryIndex()
	case opI32Const, opI64Const, opF32Const, opF64Const:
		in.arg = w.skipNumber(in.op)
	case opRefNull:
		w.valueType()
	case opMiscPrefix:
		in.bulk = w.readMisc()
	case opVectorPrefix:
		w.readVector()
	default:
		in.arg = w.readOther(in.op)
	}
	return in
}

// readOther returns the offset of a load or store.
func (w *rewriter) readOther(op byte) int {
	switch {
	case op >= opFirstNumeric && op <= opLastNumeric:
	case op >= opFirstAccess && op <= opLastAccess:
		return w.readAccess()
	case op == opTableSet:
		w.refuseTableMutation()
	case op == opRefFunc:
		// wazero keeps an allocation for each one executed, outside any limit.
		w.refuse("it makes function references at run time (ref.func); call through a table instead")
	case op == opAtomicPrefix:
		w.refuseThreads()
	default:
		w.unsupported(fmt.Sprintf("instruction %#x", op))
	}
	return 0
}

func (w *rewriter) refuseTableMutation() {
	w.refuse("it changes a table at byte %d, which a checkpoint cannot capture; link it statically", w.pos)
}

func (w *rewriter) readBlockType() int {
	start := w.pos
	switch first := w.byte(); {
	case first == blockEmpty:
		return blockEmpty
	case w.err == nil && typeNames[first] == "":
		w.pos = start
		if index := w.signed(5); index < 0 || index >= int64(len(w.types)) {
			w.malformed("there is no such block type")
		}
	}
	return 0
}

// skipNumber passes over a constant's value, and returns that of an i32.
func (w *rewriter) skipNumber(op byte) int {
	switch op {
	case opI32Const:
		return int(uint32(w.signed(5)))
	case opI64Const:
		w.signed(10)
	case opF32Const:
		w.bytes(4)
	case opF64Const:
		w.bytes(8)
	}
	return 0
}

// readMemoryIndex takes a single zero byte. wazero's validator accepts a
// padded zero where its compiler skips one byte, and would run the rest as code.
func (w *rewriter) readMemoryIndex() {
	if w.byte() != 0 {
		w.unsupported("a second memory")
	}
}

func (w *rewriter) readAccess() (offset int) {
	w.index("alignment", 5)
	return w.u32()
}

func (w *rewriter) readMisc() (bulk bool) {
	switch op := w.u32(); {
	case op <= miscLastTruncation:
	case op == miscMemoryInit:
		w.u32()
		w.readMemoryIndex()
		return true
	case op == miscMemoryCopy:
		w.readMemoryIndex()
		w.readMemoryIndex()
		return true
	case op == miscMemoryFill:
		w.readMemoryIndex()
		return true
	case op == miscDataDrop:
		w.refuse("it drops a data segment, which a checkpoint cannot capture; build without threads")
	case op == miscTableSize:
		w.u32()
	case op <= miscTableFill:
		w.refuseTableMutation()
	default:
		w.unsupported(fmt.Sprintf("instruction 0xfc %d", op))
	}
	return false
}

// readVector passes over a SIMD instruction. Its number must be in the
// shortest form, because wazero reads only the first byte of it.
func (w *rewriter) readVector() {
	start := w.pos
	op := w.u32()
	switch {
	case op > 0xff || op < 0x80 && w.pos != start+1 || w.pos > start+2:
		w.unsupported(fmt.Sprintf("instruction 0xfd %d", op))
	case op < vectorConst, op == 92, op == 93: // loads and stores
		w.readAccess()
	case op <= 13: // v128.const and i8x16.shuffle
		w.bytes(16)
	case op >= 21 && op <= 34: // a lane is extracted or replaced
		w.byte()
	case op >= 84 && op <= 91: // a lane is loaded or stored
		w.readAccess()
		w.byte()
	}
}
