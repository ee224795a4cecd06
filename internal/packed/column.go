// Package packed holds the containers that the built-in plugins and the rules keep
// their state in. A checkpoint is an image of a plugin's memory, and that memory
// never shrinks, so they grow without leaving large copies behind and give the
// collector few pointers to follow.
//
// It imports only the standard library.
package packed

const (
	pageBits = 10
	pageLen  = 1 << pageBits
)

// Column is a list that grows a page at a time. The zero value is empty.
type Column[T any] struct {
	pages []*[pageLen]T
	count uint32
}

// Len returns the number of rows.
func (c *Column[T]) Len() uint32 { return c.count }

// At returns row i, which must exist. Rows never move.
func (c *Column[T]) At(i uint32) *T { return &c.pages[i>>pageBits][i%pageLen] }

// Append adds a row and returns its index.
func (c *Column[T]) Append(row T) uint32 {
	i := c.count
	if i%pageLen == 0 {
		c.pages = append(c.pages, new([pageLen]T))
	}
	c.count++
	*c.At(i) = row
	return i
}

// Reach returns row i, after appending zero rows until it exists.
func (c *Column[T]) Reach(i uint32) *T {
	for int(i>>pageBits) >= len(c.pages) {
		c.pages = append(c.pages, new([pageLen]T))
	}
	c.count = max(c.count, i+1)
	return c.At(i)
}
