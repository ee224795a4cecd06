package vfs

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"syscall"
)

var (
	// ErrInjected is the failure of a call chosen by [Mem.FailNth].
	ErrInjected = fmt.Errorf("injected fault: %w", syscall.EIO)
	// ErrCrashed is the failure of every call after [Mem.Crash].
	ErrCrashed = errors.New("the file system crashed")
)

// Op is a kind of I/O call.
type Op string

// The kinds of I/O call.
const (
	OpOpen     Op = "open"
	OpList     Op = "list"
	OpRead     Op = "read"
	OpSize     Op = "size"
	OpClose    Op = "close"
	OpCreate   Op = "create"
	OpRename   Op = "rename"
	OpRemove   Op = "remove"
	OpMkdir    Op = "mkdir"
	OpWrite    Op = "write"
	OpTruncate Op = "truncate"
	OpSync     Op = "sync"
	OpSyncDir  Op = "syncdir"
)

// Changes reports whether the call writes to the disk.
func (op Op) Changes() bool {
	return !slices.Contains([]Op{OpOpen, OpList, OpRead, OpSize, OpClose}, op)
}

// Call is one I/O call.
type Call struct {
	Op   Op
	Path string
}

// Intercept shows each later call to fault, and fails it with the error that
// fault returns. Nil ends that. The function must not call the file system.
func (m *Mem) Intercept(fault func(Call) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fault = fault
}

// FailNth fails the nth call from now, counting from 1, with [ErrInjected].
// The function that it returns reports whether that call has come.
func (m *Mem) FailNth(n int) (failed func() bool) {
	m.Intercept(func(Call) error {
		n--
		if n == 0 {
			return ErrInjected
		}
		return nil
	})
	return func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		return n <= 0
	}
}

func (m *Mem) faultFor(op Op, path string) error {
	switch {
	case m.crashed:
		return ErrCrashed
	case m.fault != nil:
		return m.fault(Call{op, path})
	}
	return nil
}

// Crash cuts the power, and returns the file system as the next boot finds it:
// all that was synced, and a part of the rest that the seed picks, in no order.
func (m *Mem) Crash(seed uint64) *Mem {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.crashed = true
	return m.afterCrash(seed)
}

// IfCrashed returns what [Mem.Crash] would, and leaves the power on.
func (m *Mem) IfCrashed(seed uint64) *Mem {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.afterCrash(seed)
}

func (m *Mem) afterCrash(seed uint64) *Mem {
	random := rand.New(rand.NewPCG(seed, 0))
	keptShare := []float64{0, 0.5, 0.9, 1}[random.IntN(4)]
	keep := func() bool { return random.Float64() < keptShare }

	found := maps.Clone(m.durable)
	for _, l := range m.unsynced {
		if keep() {
			l.applyTo(found)
		}
	}
	next := NewMem()
	for _, path := range slices.Sorted(maps.Keys(found)) { // Parents come first.
		// What a removed directory held is not in a new one of the same name.
		if dir := filepath.Dir(path); isDir(next.nodes, dir) && found[path].parent == found[dir] {
			data := found[path].afterCrash(random, keep)
			next.nodes[path] = &node{isDir: found[path].isDir, parent: next.nodes[dir], data: data, durable: slices.Clone(data)}
		}
	}
	next.durable = maps.Clone(next.nodes)
	return next
}

// afterCrash tears each unsynced write into a few pieces at arbitrary bytes.
func (n *node) afterCrash(random *rand.Rand, keep func() bool) []byte {
	data := slices.Clone(n.durable)
	for _, c := range n.unsynced {
		if c.truncates && keep() {
			data = c.applyTo(data)
		}
		for done := 0; done < len(c.data); {
			end := min(len(c.data), done+1+random.IntN(len(c.data)))
			if keep() {
				data = change{at: c.at + done, data: c.data[done:end]}.applyTo(data)
			}
			done = end
		}
	}
	return data
}
