package rewrite

// The flags of an element or data segment.
const (
	segmentPassive     = 1
	segmentHasIndex    = 2
	segmentExpressions = 4
)

// rewriteElements renumbers the functions that tables are filled with.
func (w *rewriter) rewriteElements() {
	entries := 0
	w.each("element segments", maxSegments, func() {
		flags := w.index("kind of element segment", 2*segmentExpressions)
		out := appendU32(nil, flags)
		if flags&segmentPassive == 0 {
			if flags&segmentHasIndex != 0 {
				out = appendU32(out, w.u32())
			}
			out = w.appendConstant(out)
		}
		if flags&(segmentPassive|segmentHasIndex) != 0 {
			out = append(out, w.byte())
		}
		n := w.count("table elements", maxTableEntries)
		entries += n
		if entries > maxTableEntries {
			w.tooLarge("table elements", maxTableEntries)
		}
		for out = appendU32(out, n); n > 0 && w.err == nil; n-- {
			if flags&segmentExpressions != 0 {
				out = w.appendConstant(out)
			} else {
				out = appendU32(out, w.function())
			}
		}
		w.out[sectionElement].add(out...)
	})
}

type dataSegment struct {
	offset  int
	content []byte
}

// extractData moves active segments to Module.Data. Where code may refer to
// segments, an empty passive one takes the place of each: that is what an
// active segment is once it has been loaded.
func (w *rewriter) extractData() {
	var active []dataSegment
	w.each("data segments", maxSegments, func() {
		var passive []byte
		if flags := w.index("kind of data segment", segmentHasIndex+1); flags == segmentPassive {
			passive = w.bytes(w.u32())
		} else if segment := w.readActiveData(flags); len(segment.content) > 0 {
			active = append(active, segment)
		}
		if w.hasDataCount {
			w.out[sectionData].add(appendSized([]byte{segmentPassive}, passive)...)
		}
	})
	if w.err == nil && len(active) > 0 {
		w.flatten(active)
	}
}

func (w *rewriter) readActiveData(flags int) dataSegment {
	if flags == segmentHasIndex {
		w.index("memory", 1)
	}
	op, offset := w.byte(), int(uint32(w.signed(5)))
	if op != opI32Const || w.byte() != opEnd {
		w.malformed("the address of data is not a constant")
	}
	content := w.bytes(w.u32())
	if offset+len(content) > w.module.MinPages*PageBytes {
		w.malformed("data lies outside the memory")
	}
	return dataSegment{offset, content}
}

func (w *rewriter) flatten(segments []dataSegment) {
	start, end := segments[0].offset, 0
	for _, s := range segments {
		start, end = min(start, s.offset), max(end, s.offset+len(s.content))
	}
	start, end = start&^(PageBytes-1), (end+PageBytes-1)&^(PageBytes-1)
	if end-start > maxDataBytes {
		w.tooLarge("the bytes that initial data spans", maxDataBytes)
		return
	}
	w.module.Data, w.module.DataOffset = make([]byte, end-start), start
	for _, s := range segments {
		copy(w.module.Data[s.offset-start:], s.content)
	}
}
