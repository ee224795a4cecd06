package contracts

import (
	"context"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime"
)

const tablesRemedy = "A plugin with tables must keep all of its state in them, since its variables are set back after each batch and " +
	"its queries never see them. Put that state in a table."

func (s *suite) hasTables() bool { return len(s.binder.Manifest.Tables) > 0 }

// checkRows holds the rows that are left at the end to their tables' schemas.
func (s *suite) checkRows(context.Context) error {
	var failed []string
	for _, row := range s.base.Rows {
		if row.Misfit != "" && !slices.Contains(failed, row.Table) {
			failed = append(failed, row.Table)
			s.report.fail(Finding{Check: checkTables}, "%s breaks the schema of its table %s under the key %q: %s. Mend the row or the schema.",
				s.name, row.Table, brief(row.Key, 120), row.Misfit)
		}
	}
	return nil
}

// tableVariations show state that is kept outside tables. What one event leaves for
// the next is lost in batches of one, and what it leaves for a query shows only if nothing is reset.
func (s *suite) tableVariations() []variation {
	all := []variation{{checkTables, runtime.Conditions{BatchEvents: 1}, "when events come 1 to a batch"}}
	spoilsMemory := func(letter runtime.DeadLetter) bool { return letter.Kind != "rejected" && letter.Kind != "mismatch" }
	if !slices.ContainsFunc(s.base.DeadLetters, spoilsMemory) {
		all = append(all, variation{checkTables, runtime.Conditions{KeepMemory: true}, "when its variables are not set back"})
	}
	return all
}

// firstRowChange says where two runs' rows part, or returns "".
func firstRowChange(was, now []runtime.TableRow) string {
	place := func(row runtime.TableRow) string {
		return fmt.Sprintf("the row %q of the table %s", brief(row.Key, 120), row.Table)
	}
	for i := range max(len(was), len(now)) {
		switch {
		case i == len(was):
			return place(now[i]) + " is new"
		case i == len(now):
			return place(was[i]) + " is missing"
		case was[i].Table != now[i].Table || was[i].Key != now[i].Key:
			return fmt.Sprintf("%s is in the place of %s", place(now[i]), place(was[i]))
		case string(was[i].Value) != string(now[i].Value):
			return fmt.Sprintf("%s is %s instead of %s", place(was[i]), brief(string(now[i].Value), 120), brief(string(was[i].Value), 120))
		}
	}
	return ""
}
