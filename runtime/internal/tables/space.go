package tables

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strings"
)

// Mark is how far a space has folded the log.
type Mark struct {
	Offset uint64
	// Header is the caller's, to check the mark against the log.
	Header []byte
}

// Space is the rows of one projection.
type Space struct {
	store    *Store
	id       spaceID
	module   string
	discards uint64
}

// Space returns the rows that a module keeps for a tenant. It does no I/O.
func (s *Store) Space(module, tenant string) *Space {
	return &Space{store: s, id: spaceIDOf(module, tenant), module: module, discards: s.discards.Load()}
}

// Spaces returns each of a tenant's spaces that is not empty, in the order of their modules.
func (s *Store) Spaces(tenant string) (spaces []*Space, err error) {
	err = s.use(looking, func(e *engine) error {
		states, err := s.statesOf(e, tenantIDOf(tenant))
		for _, st := range states {
			if st.head.Load().stored {
				spaces = append(spaces, s.Space(st.module, tenant))
			}
		}
		return err
	})
	slices.SortFunc(spaces, func(a, b *Space) int { return strings.Compare(a.module, b.module) })
	return spaces, err
}

// Module returns the name that the space was asked for with.
func (sp *Space) Module() string { return sp.module }

var errDiscarded = errors.New("it was emptied while in use")

func (sp *Space) checkDiscarded() error {
	if sp.discards != sp.store.discards.Load() {
		return sp.store.damaged(errDiscarded)
	}
	return nil
}

// use is [Store.use], unless the store was discarded.
func (sp *Space) use(need need, do func(*engine) error) error {
	if err := sp.checkDiscarded(); err != nil {
		return err
	}
	var discarded error
	err := sp.store.use(need, func(e *engine) error {
		discarded = sp.checkDiscarded()
		if discarded != nil {
			return nil
		}
		return do(e)
	})
	if discarded != nil {
		return discarded
	}
	return err
}

func (sp *Space) useState(need need, do func(*engine, *state) error) error {
	err := sp.use(need, func(e *engine) error {
		st, err := sp.store.stateOf(e, sp.id, sp.module)
		if err != nil {
			return err
		}
		return do(e, st)
	})
	if err != nil {
		return err
	}
	return sp.checkDiscarded()
}

func (sp *Space) head() (head, error) {
	var h head
	err := sp.useState(looking, func(_ *engine, st *state) error {
		h = *st.head.Load()
		return nil
	})
	return h, err
}

// Head returns the mark of the last commit, or the zero mark if the space is empty.
func (sp *Space) Head() (Mark, error) {
	h, err := sp.head()
	return h.clone(), err
}

func (m Mark) clone() Mark { return Mark{Offset: m.Offset, Header: append([]byte(nil), m.Header...)} }

// Bytes returns the size of every version's key, owner and row, before compression.
func (sp *Space) Bytes() uint64 {
	h, _ := sp.head() // The next commit reports damage.
	return h.bytes
}

// Owners yields, in order, each owner that has a version of a row.
func (sp *Space) Owners() iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for from := sp.id.kind(kindOwned); ; {
			owners, err := sp.ownersFrom(from)
			if err != nil {
				yield("", err)
				return
			}
			if len(owners) == 0 {
				return
			}
			for _, owner := range owners {
				if !yield(owner, nil) {
					return
				}
			}
			from = after(sp.id.owned(owners[len(owners)-1]))
		}
	}
}

func (sp *Space) ownersFrom(from []byte) (owners []string, err error) {
	const page = 256
	err = sp.useState(looking, func(e *engine, _ *state) error {
		it, err := e.within(sp.id.kind(kindOwned))
		if err != nil {
			return err
		}
		for len(owners) < page && it.SeekGE(from) {
			owner := string(appendPlain(nil, it.Key()[kindBytes:]))
			owners, from = append(owners, owner), after(sp.id.owned(owner))
		}
		return it.Close()
	})
	return owners, err
}

// HasMoreRows reports whether some owners together have had more than so many rows.
func (sp *Space) HasMoreRows(owners []string, most int) (bool, error) {
	rows := 0
	err := sp.useState(looking, func(e *engine, _ *state) error {
		it, err := e.within(sp.id.kind(kindOwned))
		if err != nil {
			return err
		}
		for _, owner := range owners {
			prefix := sp.id.owned(owner)
			for ok := it.SeekGE(prefix); ok && rows <= most && bytes.HasPrefix(it.Key(), prefix); ok = it.Next() {
				rows++
			}
		}
		return it.Close()
	})
	return rows > most, err
}
