package rewrite

import "math"

// wazero checks the bounds of every load and store, with a branch that is taken,
// unless a check on the very same address has already reached further. Go reads
// its frames and structs in rising order, so nearly every access pays.
//
// Where straight code makes several accesses through one local, the rewrite
// touches the furthest byte first. If that traps, the code would have too, and
// nothing that a guest does before a trap is kept.

// pointerLocals are added to each function, to hold i64 locals wrapped to i32.
// wazero takes each wrap for another address.
const pointerLocals = 4

// pointer is one value of a local, which a run of straight code accesses through.
type pointer struct {
	// first is the position of the first local.get that an access uses.
	first, accesses int
	// reach is the end of the furthest access.
	reach int
	// wrapped means that each local.get is followed by i32.wrap_i64.
	wrapped bool
	// local then holds the result. It is zero until first has been written.
	local int
}

// operand is a value on the stack. Its pointer is nil unless it is a local's.
type operand struct {
	pointer *pointer
	at      int
}

// findPointers returns the pointer, if any, that each position gets for an access.
func (f *function) findPointers() map[int]*pointer {
	used, current := map[int]*pointer{}, map[int]*pointer{}
	var stack []operand
	for at := 0; at < len(f.code); at++ {
		in := f.code[at]
		pops, pushes, straight := in.stackEffect()
		switch {
		case !straight || pops > len(stack):
			stack = stack[:0]
			if len(current) > 0 {
				current = map[int]*pointer{}
			}
			continue
		case in.op == opLocalGet:
			wrapped := at+1 < len(f.code) && f.code[at+1].op == opI32Wrap
			if p := current[in.arg]; p == nil || p.wrapped != wrapped {
				current[in.arg] = &pointer{first: math.MaxInt, wrapped: wrapped}
			}
			stack = append(stack, operand{current[in.arg], at})
			if wrapped {
				at++
			}
			continue
		case in.op == opLocalSet, in.op == opLocalTee:
			delete(current, in.arg)
		case in.op >= opFirstAccess && in.op <= opLastAccess:
			if o := stack[len(stack)-pops]; o.pointer != nil && in.arg < math.MaxInt32 {
				p := o.pointer
				p.first, p.accesses, p.reach = min(p.first, o.at), p.accesses+1, max(p.reach, in.arg+accessBytes(in.op))
				used[o.at] = p
			}
		}
		stack = stack[:len(stack)-pops]
		if pushes {
			stack = append(stack, operand{})
		}
	}
	return used
}

// emitPointer writes a local.get of a pointer, and returns the position of the
// last instruction that this stands for.
func (m *meter) emitPointer(p *pointer, at int) int {
	local := m.code[at].arg
	if p.wrapped && at == p.first {
		slot := m.nextSlot % pointerLocals
		m.slots[slot], m.nextSlot, p.local = p, m.nextSlot+1, m.scratch+1+slot
		m.put(opLocalGet, local)
		m.body = append(m.body, opI32Wrap)
		m.put(opLocalSet, p.local)
	}
	last := at
	if p.wrapped && m.slots[p.local-m.scratch-1] == p {
		local, last = p.local, at+1
	}
	if at == p.first {
		m.put(opLocalGet, local)
		m.body = append(appendU32(append(m.body, opI32Load8U, 0), p.reach-1), opDrop)
	}
	m.put(opLocalGet, local)
	return last
}

// accessBytes has a digit for each load and store, in the order of their opcodes.
func accessBytes(op byte) int { return int("48481122112244484812124"[op-opFirstAccess] - '0') }

// stackEffect reports false for an instruction that may branch, call or grow
// memory, and for the rare ones.
func (in instruction) stackEffect() (pops int, pushes, straight bool) {
	switch op := in.op; {
	case op == opNop:
		return 0, false, true
	case op == opLocalGet, op == opGlobalGet, op >= opI32Const && op <= opF64Const:
		return 0, true, true
	case op == opLocalSet, op == opGlobalSet, op == opDrop:
		return 1, false, true
	case op == opLocalTee, op >= opFirstAccess && op < opFirstStore, isUnary(op):
		return 1, true, true
	case op >= opFirstStore && op <= opLastAccess:
		return 2, false, true
	case op >= opFirstNumeric && op <= opLastNumeric:
		return 2, true, true
	case op == opSelect:
		return 3, true, true
	}
	return 0, false, false
}

// isUnary is true of the tests for zero, the counts of bits, the floats' abs to
// sqrt, and the conversions.
func isUnary(op byte) bool {
	within := func(first, last byte) bool { return op >= first && op <= last }
	return op == opI32Eqz || op == 0x50 || within(0x67, 0x69) || within(0x79, 0x7b) ||
		within(0x8b, 0x91) || within(0x99, 0x9f) || within(opI32Wrap, opLastNumeric)
}
