package rewrite

const (
	// weightPerFuel makes a unit of fuel a nanosecond or a few.
	weightPerFuel = 32
	// A function that calls nothing and is this light is left to its caller's
	// charge, and a bulk operation of a constant size this small to its weight.
	freeWeight    = 128
	freeBulkBytes = 128
)

// weight is the time that an instruction takes, where a plain one is 1. Were all
// equal, a loop of slow ones would stretch a budget of seconds into days.
func (in instruction) weight() int {
	switch {
	case in.op == opCall, in.op == opCallIndirect:
		return 16
	case in.bulk:
		return 64
	case in.op == opMemoryGrow: // It leaves the guest, even to grow by nothing.
		return 1024
	default:
		return 1
	}
}

// meter writes one function with its fuel charges.
//
// Code runs twice only through a call or a backward branch. So a function is
// charged on entry for its weight, and each turn of a loop for the weight that
// it may repeat. The balance is checked at the same places.
type meter struct {
	*rewriter
	*function
	body []byte
	// open holds the enclosing blocks, innermost last.
	open []frame
	// slots holds the pointer that each of the pointerLocals was last given.
	slots    [pointerLocals]*pointer
	nextSlot int
}

type frame struct {
	// dispatcher is set for a loop that is charged at the branches to it, not
	// at its header.
	dispatcher *dispatcher
}

func (m *meter) emit() []byte {
	if last := len(m.code) - 1; m.calls || m.code[last].weightBefore > freeWeight {
		m.charge(0, last)
		m.check()
	}
	pointers := m.findPointers()
	for at := 0; at < len(m.code); at++ {
		switch in := m.code[at]; in.op {
		case opLocalGet:
			if p := pointers[at]; p != nil && p.accesses > 1 && !m.options.NoShortcuts {
				at = m.emitPointer(p, at)
				continue
			}
		case opBlock, opIf:
			m.open = append(m.open, frame{})
		case opLoop:
			m.emitLoop(at)
			continue
		case opEnd:
			m.open = m.open[:max(len(m.open)-1, 0)]
		case opBr, opBrIf:
			m.emitBranch(at)
			continue
		case opBrTable:
			m.chargeTable(at)
			m.skipTableForZero(at)
		case opCall:
			m.put(opCall, in.arg)
			continue
		case opMemoryGrow:
			m.clampGrowth()
		case opMiscPrefix:
			m.chargeBulk(at)
		}
		m.body = append(m.body, m.source(m.function, at)...)
	}
	return m.body
}

func (m *meter) emitLoop(at int) {
	d := m.dispatcherAt(at)
	m.open = append(m.open, frame{dispatcher: d})
	m.body = append(m.body, m.source(m.function, at)...)
	if d == nil {
		m.charge(at, m.ends[at])
		m.check()
	}
}

// dispatcherOf returns the dispatcher that a label names, or nil.
func (m *meter) dispatcherOf(label int) *dispatcher {
	if label >= len(m.open) {
		return nil
	}
	return m.open[len(m.open)-1-label].dispatcher
}

func (m *meter) emitBranch(at int) {
	op, label := m.code[at].op, m.code[at].arg
	if d := m.dispatcherOf(label); d != nil {
		switch block, known := m.jumpTarget(d, at); {
		case !known:
			m.charge(d.loop, at)
			m.check()
		case m.ends[block] < at:
			m.charge(m.ends[block], at)
			m.checkBeforeBranch(label)
		case !m.options.NoShortcuts:
			label -= block - d.loop
		}
	}
	m.put(op, label)
}

// chargeTable charges for a br_table that may lead back to a dispatcher.
func (m *meter) chargeTable(at int) {
	first := at
	for _, label := range m.labels(m.function, at) {
		if d := m.dispatcherOf(label); d != nil {
			first = min(first, d.loop)
		}
	}
	if first < at {
		m.charge(first, at)
		m.check()
	}
}

// chargedBySize reports whether a position has a bulk operation that may be large.
func (f *function) chargedBySize(at int) bool {
	small := at > 0 && f.code[at-1].op == opI32Const && f.code[at-1].arg <= freeBulkBytes
	return f.code[at].bulk && !small
}

// chargeBulk charges for the length that is on top of the stack.
func (m *meter) chargeBulk(at int) {
	if !m.chargedBySize(at) || m.options.NoFuel {
		return
	}
	m.put(opLocalTee, m.scratch)
	m.put(opGlobalGet, m.globals)
	m.put(opLocalGet, m.scratch)
	m.body = append(m.body, opI64ExtendU, opI64Const, bytesPerFuelLog2, opI64ShrU, opI64Sub)
	m.put(opGlobalSet, m.globals)
	m.check()
}

// clampGrowth lowers a request that passes 4 GiB to exactly 4 GiB. That is
// still too much, but wazero then asks the host instead of refusing it unseen.
func (m *meter) clampGrowth() {
	room := func() {
		m.body = append(appendSigned(append(m.body, opI32Const), MaxPages+1), opMemorySize, 0, opI32Sub)
	}
	m.put(opLocalTee, m.scratch)
	room()
	m.put(opLocalGet, m.scratch)
	room()
	m.body = append(m.body, opI32LtU, opSelect)
}

// charge pays for the instructions between two positions.
func (m *meter) charge(from, to int) {
	if m.options.NoFuel {
		return
	}
	weight := m.code[to].weightBefore - m.code[from].weightBefore
	m.put(opGlobalGet, m.globals)
	m.body = append(appendSigned(append(m.body, opI64Const), 1+weight/weightPerFuel), opI64Sub)
	m.put(opGlobalSet, m.globals)
}

func (m *meter) check() { m.checkThen(func() {}) }

// checkBeforeBranch is check for a place that a branch to label follows. The
// way through the call takes that branch by itself. Were it to rejoin the usual
// way, a tight loop would pay on each turn for registers saved around the call.
func (m *meter) checkBeforeBranch(label int) { m.checkThen(func() { m.put(opBr, label+1) }) }

func (m *meter) checkThen(afterRefuel func()) {
	if m.options.NoFuel {
		return
	}
	m.put(opGlobalGet, m.globals)
	m.body = append(m.body, opI64Const, 0, opI64LtS, opIf, blockEmpty)
	m.put(opCall, m.refuelFunction())
	afterRefuel()
	m.body = append(m.body, opEnd)
}

func (m *meter) put(op byte, index int) { m.body = appendU32(append(m.body, op), index) }
