package tables

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

// state is what all handles of one space share.
type state struct {
	id     spaceID
	module string
	head   atomic.Pointer[head]
	// writing is held by whatever changes the space.
	writing sync.Mutex
	// dropping keeps new batches and readers out while versions are dropped, or the head moves.
	dropping sync.RWMutex
}

// head is a space after one change. It is never modified.
type head struct {
	Mark
	// stored is false for an empty space.
	stored bool
	bytes  uint64
	// generation rises whenever versions are dropped. It ends each version's key, so
	// that an event which is folded again does not hide the tombstone that a scrub looks for.
	generation uint32
}

var errMalformed = errors.New("a record is malformed")

// save adds the space's head to a batch.
func (st *state) save(batch *pebble.Batch, h *head) error {
	entry := binary.BigEndian.AppendUint64(nil, h.bytes)
	entry = binary.BigEndian.AppendUint32(entry, h.generation)
	mark := binary.BigEndian.AppendUint64(nil, h.Offset)
	return errors.Join(
		batch.Set(st.id.catalogKey(), append(entry, st.module...), nil),
		batch.Set(st.id.markKey(h.Offset), append(mark, h.Header...), nil))
}

func moduleOf(entry []byte) string { return string(entry[12:]) }

func decodeMark(value []byte) Mark {
	return Mark{Offset: binary.BigEndian.Uint64(value), Header: append([]byte(nil), value[8:]...)}
}

// loadState reads a space, given its entry in the catalog.
func loadState(e *engine, key, entry []byte) (*state, error) {
	st := &state{id: spaceID(key[1:]), module: moduleOf(entry)}
	marks, err := e.within(st.id.kind(kindMark))
	if err != nil {
		return nil, err
	}
	if !marks.Last() {
		return nil, errors.Join(errMalformed, marks.Close())
	}
	st.head.Store(&head{
		Mark: decodeMark(marks.Value()), stored: true,
		bytes: binary.BigEndian.Uint64(entry), generation: binary.BigEndian.Uint32(entry[8:]),
	})
	return st, marks.Close()
}

// tenantLocked returns a tenant's spaces, which it reads once.
func (s *Store) tenantLocked(e *engine, tenant tenantID) (map[spaceID]*state, error) {
	if states, ok := s.tenants[tenant]; ok {
		return states, nil
	}
	states := map[spaceID]*state{}
	err := e.each(append([]byte{areaCatalog}, tenant[:]...), func(key, entry []byte) error {
		st, err := loadState(e, key, entry)
		if err == nil {
			states[st.id] = st
		}
		return err
	})
	if err == nil {
		s.tenants[tenant] = states
	}
	return states, err
}

func (s *Store) statesOf(e *engine, tenant tenantID) ([]*state, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	states, err := s.tenantLocked(e, tenant)
	return slices.Collect(maps.Values(states)), err
}

func (s *Store) stateOf(e *engine, id spaceID, module string) (*state, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	states, err := s.tenantLocked(e, id.tenant())
	if err != nil {
		return nil, err
	}
	if states[id] == nil {
		states[id] = &state{id: id, module: module}
		states[id].head.Store(&head{})
	}
	return states[id], nil
}

// allStates returns every space that is stored.
func (s *Store) allStates(e *engine) (all []*state, err error) {
	err = e.each([]byte{areaCatalog}, func(key, entry []byte) error {
		st, err := s.stateOf(e, spaceID(key[1:]), moduleOf(entry))
		all = append(all, st)
		return err
	})
	return all, err
}

// forgetStates makes every batch and reader stale.
func (s *Store) forgetStates() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, states := range s.tenants {
		for _, st := range states {
			st.head.Store(&head{generation: st.head.Load().generation + 1})
		}
	}
	clear(s.tenants)
}
