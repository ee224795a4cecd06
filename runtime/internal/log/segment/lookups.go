package segment

import (
	"cmp"
	"slices"
	"sync"

	"github.com/memrt/memrt/sdk/abi"
)

// lookups find a tenant's rows by id, entity and type. Each is derived from the
// rows when it is used, so a process pays only for those it needs. They return
// rising row numbers, which may run past the caller's snapshot.
type lookups struct {
	mu            sync.Mutex
	ids, entities hashTable
	types         map[string]*[]uint32
	typedRows     int

	timeline timeline
	tallies  tallies
}

func (k *lookups) withID(r *rows, hash uint32) []uint32 {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ids.prefersScan(r) {
		return scanFor(r, row.idHash, hash)
	}
	k.ids.reserve(r.count())
	k.ids.catchUp(r, row.idHash)
	return k.ids.get(hash)
}

func (k *lookups) withEntity(r *rows, hash uint32) []uint32 {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.entities.prefersScan(r) {
		return scanFor(r, row.entityHash, hash)
	}
	k.entities.catchUp(r, row.entityHash)
	return k.entities.get(hash)
}

// withTypes returns a list for each type that fits a pattern.
func (k *lookups) withTypes(r *rows, patterns []string) (lists [][]uint32) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for k.typedRows < r.count() {
		k.addTypes(r.sectionOf(k.typedRows))
	}
	for eventType, list := range k.types {
		if fitsAny(patterns, eventType) {
			lists = append(lists, *list)
		}
	}
	return lists
}

func (k *lookups) addTypes(sec *section) {
	if k.types == nil {
		k.types = map[string]*[]uint32{}
	}
	lists := make([]*[]uint32, len(sec.types))
	for ; k.typedRows < sec.end(); k.typedRows++ {
		number := sec.row(k.typedRows).typeNumber()
		if lists[number] == nil {
			lists[number] = cmp.Or(k.types[sec.types[number]], new([]uint32))
			k.types[sec.types[number]] = lists[number]
		}
		*lists[number] = append(*lists[number], uint32(k.typedRows))
	}
}

func fitsAny(patterns []string, eventType string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return abi.Match(pattern, eventType) })
}
