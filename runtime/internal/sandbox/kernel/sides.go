package kernel

import "fmt"

// SidesCall holds the arguments of sides. All but Count are addresses.
type SidesCall struct{ Sides, Table, Limits, Picks, Count uint64 }

// Sides fills the last rows of a table with a bit for each component of the
// same rows of another, set if it is below its limit.
func (g Guest) Sides(call SidesCall) error {
	var tables [3]table
	for i, address := range [...]uint64{call.Sides, call.Table, call.Limits} {
		var err error
		if tables[i], err = g.table(address); err != nil {
			return err
		}
	}
	sides, t, limits := &tables[0], &tables[1], &tables[2]
	switch {
	case limits.rowBytes%lanes != 0 || limits.rowBytes > min(t.rowBytes, 8*sides.rowBytes, maxDimension):
		return fmt.Errorf("%d limits for rows of %d bytes and sides of %d", limits.rowBytes, t.rowBytes, sides.rowBytes)
	case call.Count > sides.rows:
		return fmt.Errorf("%d picks for %d rows of sides", call.Count, sides.rows)
	}
	var picks []byte
	if err := g.resolve(span{&picks, call.Picks, 4 * call.Count}); err != nil {
		return err
	}
	for i := range call.Count {
		if i%blockRows == 0 {
			g.chargeRows(min(blockRows, call.Count-i), limits.rowBytes)
		}
		// A pick is read only now, since a guest may have laid the sides over the picks.
		number, pick := sides.rows-call.Count+i, uint64(le.Uint32(picks[4*i:]))
		to, err := sides.row(number)
		if err != nil {
			return err
		}
		row, err := t.row(number)
		if err != nil {
			return err
		}
		limit, err := limits.row(pick)
		if err != nil {
			return err
		}
		chosen.sides(to, row, limit)
	}
	return nil
}

// sidesPortable reads sixteen components before it writes their bits, as SIMD does.
func sidesPortable(to, row, limits []byte) {
	for i := 0; i < len(limits); i += lanes {
		le.PutUint16(to[i/8:], eightSides(row[i:], limits[i:])|eightSides(row[i+8:], limits[i+8:])<<8)
	}
}

// eightSides compares eight signed bytes at once, and gathers their high bits by a product.
func eightSides(components, limits []byte) uint16 {
	const high = 0x8080808080808080
	x, t := le.Uint64(components), le.Uint64(limits)
	below := (x&^t | ^(x^t)&^((x|high)-(t&^high))) & high
	return uint16(below >> 7 * 0x0102040810204080 >> 56)
}
