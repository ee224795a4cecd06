package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/sdk/abi"
)

// addTables checks how a plugin says that it keeps its state, and compiles its rows.
func (b *Binder) addTables() error {
	m := b.Manifest
	asOf := slices.IndexFunc(m.Queries, func(q abi.Query) bool { return q.AsOf })
	switch {
	case len(m.Tables) == 0 && m.PerEntity:
		return fmt.Errorf("%s keeps its rows per entity, but declares no table: declare one, or leave out per_entity", m.Name)
	case len(m.Tables) == 0:
		return nil
	case len(m.Tables) > abi.MaxTables:
		return fmt.Errorf("%s declares %d tables, past the limit of %d", m.Name, len(m.Tables), abi.MaxTables)
	case m.Segments:
		return fmt.Errorf("%s declares both tables and segments: a plugin keeps its state in one way, so leave out one", m.Name)
	case asOf >= 0:
		return fmt.Errorf("%s declares as_of on the query %q, but the host answers about the past of tables by itself: leave out as_of",
			m.Name, m.Queries[asOf].Name)
	}
	for i, table := range m.Tables {
		if err := b.addTable(table, m.Tables[:i]); err != nil {
			return fmt.Errorf("%s has the table %.80q: %w", m.Name, table.Name, err)
		}
	}
	return nil
}

func (b *Binder) addTable(table abi.Table, earlier []abi.Table) error {
	switch {
	case !queryName.MatchString(table.Name):
		return errors.New("a table's name is up to 64 letters, digits, dots, - and _, starting with a letter")
	case slices.ContainsFunc(earlier, func(other abi.Table) bool { return other.Name == table.Name }):
		return errors.New("it is declared twice")
	case table.Row == nil:
		return errors.New("it has no schema for its rows: give one, or {} for any JSON")
	}
	s, err := new(compiler).compile(table.Row, "row", -1, 0)
	b.rows = append(b.rows, s)
	return err
}
