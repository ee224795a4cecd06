package rewrite

// dispatcher is how Go's compiler writes goto. A function is one loop,
//
//	loop
//	  block block ... block
//	    local.get $pc
//	    br_table ...
//	  end <code> end <code> ... end <code>
//	end
//
// and each jump, forward ones too, is "i32.const N; local.set $pc; br loop".
// Charging at that loop's header would tax every if statement. But the header
// does nothing else, so a jump may as well go where the table would send it.
type dispatcher struct {
	loop   int // the position of the loop; its blocks follow it
	blocks int
	local  int
	labels []int
}

// dispatcherAt returns nil unless the loop at that position has this shape.
func (m *meter) dispatcherAt(loop int) *dispatcher {
	at := loop + 1
	for m.code[at].op == opBlock && m.code[at].arg == blockEmpty {
		at++
	}
	if m.code[loop].arg != blockEmpty || m.code[at].op != opLocalGet || m.code[at+1].op != opBrTable {
		return nil
	}
	return &dispatcher{loop: loop, blocks: at - loop - 1, local: m.code[at].arg, labels: m.labels(m.function, at+1)}
}

// jumpTarget returns the position of the block that the br at a position ends
// up leaving, by way of the dispatcher, if that is certain.
func (m *meter) jumpTarget(d *dispatcher, at int) (block int, ok bool) {
	value, set := m.code[at-2], m.code[at-1]
	if m.code[at].op != opBr || value.op != opI32Const || set.op != opLocalSet || set.arg != d.local {
		return 0, false
	}
	label := d.labels[min(value.arg, len(d.labels)-1)]
	return d.loop + d.blocks - label, label < d.blocks
}

// skipTableForZero puts a plain branch in front of a br_table on a local, for
// the value with which every call enters a function of Go's.
func (m *meter) skipTableForZero(at int) {
	if m.options.NoShortcuts || at < 2 || m.code[at-1].op != opLocalGet {
		return
	}
	if label := m.labels(m.function, at)[0]; label == 0 && m.code[at-2].op == opBlock && m.code[at-2].arg == blockEmpty {
		m.body = append(m.body, opI32Eqz, opBrIf, 0)
		m.put(opLocalGet, m.code[at-1].arg)
	}
}
