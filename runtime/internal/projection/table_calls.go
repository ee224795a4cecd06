package projection

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/internal/sandbox"
	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/sdk/abi"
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

// tableCalls holds a guest's calls on its tables to the ABI's limits.
type tableCalls struct {
	rowSource
	declared []abi.Table
	// batch is nil in a query.
	batch *tables.Batch

	result, page []byte
	writtenBytes int
}

// begin starts an event, which learns nothing of the one before.
func (c *tableCalls) begin(offset uint64, owner string) {
	c.batch.Event(offset, owner)
	c.result, c.writtenBytes = nil, 0
}

func guestFault(kind sandbox.FaultKind, format string, args ...any) error {
	return &sandbox.Fault{Kind: kind, Reason: fmt.Sprintf(format, args...)}
}

func (c *tableCalls) check(table uint32, keys ...[]byte) error {
	if int(table) >= len(c.declared) {
		return guestFault(sandbox.Trap, "it used table %d, but has declared %d", table, len(c.declared))
	}
	for _, key := range keys {
		if len(key) > abi.MaxKeyBytes {
			return guestFault(sandbox.OverLimit, "a key of the table %s is %d bytes, and the limit is %d", c.declared[table].Name, len(key), abi.MaxKeyBytes)
		}
	}
	return nil
}

func (c *tableCalls) checkWrite(table uint32, key, row []byte) error {
	if err := c.check(table, key); err != nil {
		return err
	}
	name := c.declared[table].Name
	c.writtenBytes += len(key) + len(row) + abi.WriteOverheadBytes
	switch {
	case c.batch == nil:
		return guestFault(sandbox.Forbidden, "a query cannot write, but it wrote to the table %s", name)
	case len(row) > abi.MaxRowBytes:
		return guestFault(sandbox.OverLimit, "a row of the table %s is %d bytes, and the limit is %d", name, len(row), abi.MaxRowBytes)
	case c.writtenBytes > abi.MaxEventBytes:
		return guestFault(sandbox.OverLimit, "it wrote more than %d MiB to its tables for one event", abi.MaxEventBytes>>20)
	}
	return nil
}

func (c *tableCalls) Result() []byte { return c.result }

func (c *tableCalls) Get(table uint32, key []byte) (found bool, err error) {
	if err := c.check(table, key); err != nil {
		return false, err
	}
	row, found, err := c.rowSource.Get(int(table), key)
	if errors.Is(err, tables.ErrSeveralOwners) {
		return false, guestFault(sandbox.Trap,
			"several entities have a row under the key that it asked the table %s for: put the entity in the key, or scan for them all", c.declared[table].Name)
	}
	c.result = append(c.result[:0], row...)
	return found, err
}

func (c *tableCalls) Put(table uint32, key, row []byte) error {
	if err := c.checkWrite(table, key, row); err != nil {
		return err
	}
	c.batch.Put(int(table), key, row)
	return nil
}

func (c *tableCalls) Delete(table uint32, key []byte) error {
	if err := c.checkWrite(table, key, nil); err != nil {
		return err
	}
	c.batch.Delete(int(table), key)
	return nil
}

func (c *tableCalls) Scan(table uint32, request []byte) error {
	r := abi.NewReader(request)
	left, descending := min(r.Uint32(), abi.MaxScanRows), r.Uint32() == 1
	scan := tables.Scan{Table: int(table), Descending: descending, From: r.Bytes(), To: r.Bytes(), Cursor: r.Bytes()}
	if r.Err() != nil || left == 0 {
		return guestFault(sandbox.Trap, "it asked for a scan that is malformed, or of no rows")
	}
	if err := c.check(table, scan.From, scan.To); err != nil {
		return err
	}
	c.page = c.page[:0]
	cursor, err := c.rowSource.Scan(scan, func(key, row []byte) bool {
		c.page = abi.AppendBytes(abi.AppendBytes(c.page, key), row)
		left--
		return left > 0 && len(c.page) < abi.MaxScanBytes
	})
	if errors.Is(err, tables.ErrBadCursor) {
		return guestFault(sandbox.Trap, "it passed a cursor that no such scan has returned")
	}
	c.result = append(append(binary.LittleEndian.AppendUint32(c.result[:0], uint32(len(cursor))), cursor...), c.page...)
	return err
}
