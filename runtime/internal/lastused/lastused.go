// Package lastused keeps in memory the few things, over all tenants, that were last asked for.
//
// It imports nothing of memrt's.
package lastused

import (
	"slices"
	"sync"
)

// List holds things by tenant and name. The zero value is ready.
type List[T any] struct {
	mu      sync.Mutex
	entries []entry[T] // the most recently used last
}

type entry[T any] struct {
	tenant, name string
	thing        T
}

// Use returns the thing of a tenant and a name. If there is none it keeps
// blank, and lets go of the one used longest ago if it has most already.
func (l *List[T]) Use(tenant, name string, blank T, most int) T {
	l.mu.Lock()
	defer l.mu.Unlock()
	used := entry[T]{tenant, name, blank}
	if i := slices.IndexFunc(l.entries, func(e entry[T]) bool { return e.tenant == tenant && e.name == name }); i >= 0 {
		used = l.entries[i]
		l.entries = slices.Delete(l.entries, i, i+1)
	} else if len(l.entries) == most {
		l.entries = slices.Delete(l.entries, 0, 1)
	}
	l.entries = append(l.entries, used)
	return used.thing
}

// Drop lets go of all that a tenant has.
func (l *List[T]) Drop(tenant string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = slices.DeleteFunc(l.entries, func(e entry[T]) bool { return e.tenant == tenant })
}
