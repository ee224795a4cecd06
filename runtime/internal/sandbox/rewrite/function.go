package rewrite

// function is a decoded function body. Positions in it are indices into code.
type function struct {
	code []instruction
	// ends gives, for each block, loop and if, the position of its end.
	ends map[int]int
	// scratch is a new i32 local, after the guest's own. The pointerLocals follow it.
	scratch int
	calls   bool
}

func (w *rewriter) rewriteCode() {
	w.out[sectionCode].items = make([]byte, 0, (len(w.wasm)-w.pos)*9/8)
	f := function{ends: map[int]int{}}
	var body []byte
	index := len(w.module.Imports)
	w.each("functions", maxFunctions, func() {
		if index == len(w.functionTypes) {
			w.malformed("code without a function")
			return
		}
		w.sized(func() { body = w.rewriteBody(body[:0], &f, w.signature(index)) })
		w.out[sectionCode].add()
		w.out[sectionCode].items = appendSized(w.out[sectionCode].items, body)
		index++
	})
}

func (w *rewriter) rewriteBody(out []byte, f *function, signature Signature) []byte {
	if len(w.wasm)-w.pos > maxFunctionBytes {
		w.tooLarge("the bytes of a function", maxFunctionBytes)
	}
	groups := w.count("a function's locals", maxFunctionLocals)
	start := w.pos
	f.scratch = len(signature.Params)
	for range groups {
		f.scratch += w.u32()
		w.valueType()
	}
	w.locals += f.scratch
	if f.scratch > maxFunctionLocals {
		w.tooLarge("a function's locals", maxFunctionLocals)
	} else if w.locals > maxModuleLocals {
		w.tooLarge("all locals", maxModuleLocals)
	}
	out = append(append(appendU32(out, groups+1), w.wasm[start:w.pos]...), 1+pointerLocals, I32)

	w.decode(f)
	if w.err != nil {
		return out
	}
	w.boundEffort(f)
	if w.err != nil {
		return out
	}
	m := meter{rewriter: w, function: f, body: out}
	return m.emit()
}

// decode reads instructions up to the end that closes the function.
func (w *rewriter) decode(f *function) {
	f.code, f.calls, f.ends = f.code[:0], false, map[int]int{}
	var open []int
	weight := 0
	for w.err == nil {
		in := w.readInstruction(f.scratch)
		in.weightBefore, weight = weight, weight+in.weight()
		at := len(f.code)
		f.code = append(f.code, in)
		if len(f.code) > maxFunctionInstructions {
			w.tooLarge("a function's instructions", maxFunctionInstructions)
		}
		switch in.op {
		case opCall, opCallIndirect:
			f.calls = true
		case opBlock, opLoop, opIf:
			open = append(open, at)
			if len(open) > maxNesting {
				w.tooLarge("nested blocks", maxNesting)
			}
		case opEnd:
			if len(open) == 0 {
				return
			}
			f.ends[open[len(open)-1]] = at
			open = open[:len(open)-1]
		}
	}
}

// source returns the bytes of the instruction at a position of the function
// that was decoded last.
func (w *rewriter) source(f *function, at int) []byte {
	if at+1 == len(f.code) {
		return w.wasm[f.code[at].start:w.pos]
	}
	return w.wasm[f.code[at].start:f.code[at+1].start]
}

// labels returns the labels of a br_table, with the default last.
func (w *rewriter) labels(f *function, at int) []int {
	r := reader{wasm: w.source(f, at), pos: 1}
	labels := make([]int, r.u32()+1)
	for i := range labels {
		labels[i] = r.u32()
	}
	return labels
}
