package projection

import (
	"errors"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/tables"
)

// rowSource is a batch of rows, or a reader of them.
type rowSource interface {
	Get(table int, key []byte) (row []byte, found bool, err error)
	Scan(scan tables.Scan, visit func(key, row []byte) bool) (cursor []byte, err error)
	Steps() uint64
}

// noRows is the source of a fold that has written none, and so need not open the store.
type noRows struct{}

func (noRows) Get(int, []byte) ([]byte, bool, error)                    { return nil, false, nil }
func (noRows) Scan(tables.Scan, func(_, _ []byte) bool) ([]byte, error) { return nil, nil }
func (noRows) Steps() uint64                                            { return 0 }

// tableCalls serves a guest's calls on its tables, by the binder's rules.
type tableCalls struct {
	rowSource
	rules bind.TableRules
	// batch is nil in a query.
	batch *tables.Batch

	scan   bind.Scan
	result []byte
	wrote  bool
}

// begin starts an event, which learns nothing of the one before.
func (c *tableCalls) begin(offset uint64, owner string) {
	c.batch.Event(offset, owner)
	c.rules, c.result, c.wrote = bind.TableRules{Declared: c.rules.Declared, InHandler: true}, c.result[:0], false
}

var tableFaultKinds = map[bind.TableFaultKind]sandbox.FaultKind{
	bind.BadTableCall: sandbox.Trap, bind.PastTableLimit: sandbox.OverLimit, bind.WriteInQuery: sandbox.Forbidden,
}

// guestFault makes a broken rule the guest's fault.
func guestFault(err error) error {
	if fault, ok := errors.AsType[*bind.TableFault](err); ok {
		return &sandbox.Fault{Kind: tableFaultKinds[fault.Kind], Reason: fault.Reason}
	}
	return err
}

func (c *tableCalls) Result() []byte { return c.result }

func (c *tableCalls) Get(table uint32, key []byte) (found bool, err error) {
	if err := c.rules.CheckRead(table, key); err != nil {
		return false, guestFault(err)
	}
	row, found, err := c.rowSource.Get(int(table), key)
	if errors.Is(err, tables.ErrSeveralOwners) {
		return false, guestFault(c.rules.SeveralOwners(table))
	}
	c.result = append(c.result[:0], row...)
	return found, err
}

func (c *tableCalls) Put(table uint32, key, row []byte) error {
	if err := c.rules.CountWrite(table, key, row); err != nil {
		return guestFault(err)
	}
	c.batch.Put(int(table), key, row)
	c.wrote = true
	return nil
}

func (c *tableCalls) Delete(table uint32, key []byte) error {
	if err := c.rules.CountWrite(table, key, nil); err != nil {
		return guestFault(err)
	}
	c.batch.Delete(int(table), key)
	c.wrote = true
	return nil
}

func (c *tableCalls) Scan(table uint32, request []byte) error {
	s := &c.scan
	if err := c.rules.ReadScan(s, table, request); err != nil {
		return guestFault(err)
	}
	cursor, err := c.rowSource.Scan(tables.Scan{Table: int(table), Descending: s.Descending, From: s.From, To: s.To, Cursor: s.Cursor}, s.Add)
	if errors.Is(err, tables.ErrBadCursor) {
		return &sandbox.Fault{Kind: sandbox.Trap, Reason: "it passed a cursor that no such scan has returned"}
	}
	c.result = s.AppendPage(c.result[:0], cursor)
	return err
}
