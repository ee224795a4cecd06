package sandbox

import (
	"context"
	"errors"
	"math"

	"github.com/memrt/memrt/runtime/internal/sandbox/rewrite"
)

// The prices of reaching a table, beside those of a host call and of the bytes passed.
const (
	rowFuel  = 1000
	scanFuel = 4000
	stepFuel = 200
)

// Tables answers a guest's calls on its tables. Keys, rows and scans lie in the
// guest's memory, and are valid only until the method returns. An error that is
// a *Fault is the guest's, and any other is the host's.
type Tables interface {
	// Get makes a row the result.
	Get(table uint32, key []byte) (found bool, err error)
	Put(table uint32, key, row []byte) error
	Delete(table uint32, key []byte) error
	// Scan makes a page of rows the result.
	Scan(table uint32, scan []byte) error
	// Result returns what the last Get or Scan of this call found.
	Result() []byte
	// Steps counts the stored entries that have been passed so far.
	Steps() uint64
}

type tablesKey struct{}

// WithTables gives tables to the calls that are made under the returned context.
func WithTables(ctx context.Context, tables Tables) context.Context {
	return context.WithValue(ctx, tablesKey{}, tables)
}

// hostError stops a guest for a failure that is not its own.
type hostError struct{ error }

// onTables makes a host function that costs so much fuel, and more for each step that it takes.
func onTables(fuel uint64, run func(hostCall, Tables) (uint64, error)) func(hostCall) uint64 {
	return func(c hostCall) uint64 {
		tables, ok := c.ctx.Value(tablesKey{}).(Tables)
		if !ok {
			stop(faultf(Forbidden, "it called %s outside a handler or a query, or has declared no table", c.name))
		}
		c.charge(fuel)
		before := tables.Steps()
		result, err := run(c, tables)
		if fault, ok := errors.AsType[*Fault](err); ok {
			stop(faultf(fault.Kind, "%s", fault.Reason))
		} else if err != nil {
			stop(hostError{err})
		}
		c.charge(stepFuel * (tables.Steps() - before))
		return result
	}
}

// found returns the size of the result, and charges for fetching it.
func (c hostCall) found(t Tables) uint64 {
	size := uint64(len(t.Result()))
	c.charge(size / rewrite.BytesPerFuel)
	return size
}

func tableGet(c hostCall, t Tables) (uint64, error) {
	found, err := t.Get(uint32(c.u32(0)), c.bytes(c.u32(1), c.u32(2)))
	if err != nil || !found {
		return math.MaxUint32, err
	}
	return c.found(t), nil
}

func tablePut(c hostCall, t Tables) (uint64, error) {
	return 0, t.Put(uint32(c.u32(0)), c.bytes(c.u32(1), c.u32(2)), c.bytes(c.u32(3), c.u32(4)))
}

func tableDelete(c hostCall, t Tables) (uint64, error) {
	return 0, t.Delete(uint32(c.u32(0)), c.bytes(c.u32(1), c.u32(2)))
}

func tableScan(c hostCall, t Tables) (uint64, error) {
	if err := t.Scan(uint32(c.u32(0)), c.bytes(c.u32(1), c.u32(2))); err != nil {
		return 0, err
	}
	return c.found(t), nil
}

func tableResult(c hostCall, t Tables) (uint64, error) {
	copy(c.bytes(c.u32(0), uint64(len(t.Result()))), t.Result())
	return 0, nil
}
