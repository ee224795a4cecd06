package sandbox

import (
	"slices"
	"sync"
)

// Overlays lie outside Go's heap, where the collector would let as much garbage
// gather again beside them. A mapping for each would be too many for the kernel,
// so they are cut into cells of larger ones.
const (
	cellBytes  = 256
	arenaCells = 4096
)

// arena is one mapping of cells.
type arena struct {
	bytes []byte
	free  []uint16
}

// arenas lists those that have a free cell.
var arenas struct {
	sync.Mutex
	open []*arena
}

// cellRun is consecutive cells of an arena.
type cellRun struct {
	arena        *arena
	first, count uint16
}

func (r cellRun) bytes() []byte {
	return r.arena.bytes[int(r.first)*cellBytes:][:int(r.count)*cellBytes]
}

// cellList holds some bytes. Its zero value holds none.
type cellList struct {
	runs []cellRun
	size int
}

func (l *cellList) heldBytes() int { return (l.size + cellBytes - 1) / cellBytes * cellBytes }

// fill stores content in an empty list.
func (l *cellList) fill(content []byte) error {
	l.size = len(content)
	if err := l.allocate(l.heldBytes() / cellBytes); err != nil {
		l.free()
		return err
	}
	for _, run := range l.runs {
		content = content[copy(run.bytes(), content):]
	}
	return nil
}

func (l *cellList) allocate(cells int) error {
	arenas.Lock()
	defer arenas.Unlock()
	for range cells {
		if len(arenas.open) == 0 {
			a, err := newArena()
			if err != nil {
				return err
			}
			arenas.open = append(arenas.open, a)
		}
		a := arenas.open[0]
		cell := a.free[len(a.free)-1]
		a.free = a.free[:len(a.free)-1]
		if len(a.free) == 0 {
			arenas.open = slices.Delete(arenas.open, 0, 1)
		}
		if last := len(l.runs) - 1; last >= 0 && l.runs[last].arena == a && l.runs[last].first+l.runs[last].count == cell {
			l.runs[last].count++
		} else {
			l.runs = append(l.runs, cellRun{a, cell, 1})
		}
	}
	return nil
}

func newArena() (*arena, error) {
	bytes, err := mapAnonymous(arenaCells * cellBytes)
	a := &arena{bytes: bytes, free: make([]uint16, arenaCells)}
	for n := range a.free {
		a.free[n] = uint16(arenaCells - 1 - n)
	}
	return a, err
}

func (l *cellList) appendTo(to []byte) []byte {
	end := len(to) + l.size
	for _, run := range l.runs {
		to = append(to, run.bytes()...)
	}
	return to[:end]
}

// free wipes the cells and gives them back. An arena is unmapped with its last.
func (l *cellList) free() {
	runs := l.runs
	*l = cellList{}
	for _, run := range runs {
		clear(run.bytes())
		run.free()
	}
}

func (r cellRun) free() {
	arenas.Lock()
	defer arenas.Unlock()
	a := r.arena
	if len(a.free) == 0 {
		arenas.open = append(arenas.open, a)
	}
	for n := range r.count {
		a.free = append(a.free, r.first+r.count-1-n)
	}
	if len(a.free) == arenaCells {
		arenas.open = slices.DeleteFunc(arenas.open, func(other *arena) bool { return other == a })
		unmap(a.bytes)
	}
}
