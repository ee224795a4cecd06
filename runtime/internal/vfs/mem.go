package vfs

import (
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
)

// Mem is a file system in memory that knows what a crash could take from it.
// The directories "/" and "." always exist.
type Mem struct {
	mu       sync.Mutex
	nodes    map[string]*node // by path, as a program sees them
	durable  map[string]*node // by path, as the disk has them
	unsynced []link
	fault    func(Call) error
	crashed  bool

	capacityBytes int64
}

// A link is one atomic change to a directory. A creation has no from, and a
// removal has no to.
type link struct {
	dir, from, to string
	node          *node
}

func (l link) applyTo(nodes map[string]*node) {
	delete(nodes, l.from)
	if l.to != "" {
		nodes[l.to] = l.node
	}
}

// NewMem returns an empty file system.
func NewMem() *Mem {
	return &Mem{nodes: map[string]*node{}, durable: map[string]*node{}}
}

func isDir(nodes map[string]*node, path string) bool {
	return path == filepath.Dir(path) || nodes[path] != nil && nodes[path].isDir
}

// do runs one I/O call under the lock, unless a fault takes its place.
func (m *Mem) do(op Op, path string, call func(path string) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	path = filepath.Clean(path)
	err := m.faultFor(op, path)
	if err == nil {
		err = call(path)
	}
	return pathError(op, path, err)
}

func pathError(op Op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: string(op), Path: path, Err: err}
}

func (m *Mem) link(l link) {
	l.applyTo(m.nodes)
	m.unsynced = append(m.unsynced, l)
}

func (m *Mem) add(path string, n *node) error {
	dir := filepath.Dir(path)
	if m.nodes[path] != nil || dir == path {
		return fs.ErrExist
	}
	if !isDir(m.nodes, dir) {
		return fs.ErrNotExist
	}
	n.parent = m.nodes[dir]
	m.link(link{dir: dir, to: path, node: n})
	return nil
}

// Open implements [FS].
func (m *Mem) Open(path string) (File, error) { return m.open(path, false) }

// Edit implements [FS].
func (m *Mem) Edit(path string) (File, error) { return m.open(path, true) }

func (m *Mem) open(path string, writable bool) (file File, err error) {
	err = m.do(OpOpen, path, func(path string) error {
		if m.nodes[path] == nil {
			return fs.ErrNotExist
		}
		file = &memFile{mem: m, node: m.nodes[path], path: path, writable: writable}
		return nil
	})
	return file, err
}

// Create implements [FS].
func (m *Mem) Create(path string) (file File, err error) {
	err = m.do(OpCreate, path, func(path string) error {
		if existing := m.nodes[path]; existing != nil {
			existing.change(change{truncates: true})
		} else if err := m.add(path, &node{}); err != nil {
			return err
		}
		file = &memFile{mem: m, node: m.nodes[path], path: path, writable: true}
		return nil
	})
	return file, err
}

// Rename implements [FS].
func (m *Mem) Rename(from, to string) error { return m.move(OpRename, from, filepath.Clean(to)) }

// Remove implements [FS].
func (m *Mem) Remove(path string) error { return m.move(OpRemove, path, "") }

func (m *Mem) move(op Op, from, to string) error {
	return m.do(op, from, func(from string) error {
		if m.nodes[from] == nil {
			return fs.ErrNotExist
		}
		m.link(link{dir: filepath.Dir(from), from: from, to: to, node: m.nodes[from]})
		return nil
	})
}

// Mkdir implements [FS].
func (m *Mem) Mkdir(dir string) error {
	return m.do(OpMkdir, dir, func(dir string) error { return m.add(dir, &node{isDir: true}) })
}

// List implements [FS].
func (m *Mem) List(dir string) (names []string, err error) {
	err = m.do(OpList, dir, func(dir string) error {
		if !isDir(m.nodes, dir) {
			return fs.ErrNotExist
		}
		for path := range m.nodes {
			if filepath.Dir(path) == dir {
				names = append(names, filepath.Base(path))
			}
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}

// SyncDir implements [FS].
func (m *Mem) SyncDir(dir string) error {
	return m.do(OpSyncDir, dir, func(dir string) error {
		if !isDir(m.nodes, dir) {
			return fs.ErrNotExist
		}
		var others []link
		for _, l := range m.unsynced {
			if l.dir == dir {
				l.applyTo(m.durable)
			} else {
				others = append(others, l)
			}
		}
		m.unsynced = others
		return nil
	})
}
