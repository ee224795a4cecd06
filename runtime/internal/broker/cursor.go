package broker

import "encoding/binary"

// cursor reads Kafka's wire types. Past the end it sets short, and returns zeros.
type cursor struct {
	data  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.data) {
		c.data, c.short = nil, true
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) fixed(bytes int) (n int64) {
	for _, b := range c.take(bytes) {
		n = n<<8 | int64(b)
	}
	return n
}

func (c *cursor) int8() int8   { return int8(c.fixed(1)) }
func (c *cursor) int16() int16 { return int16(c.fixed(2)) }
func (c *cursor) int32() int32 { return int32(c.fixed(4)) }
func (c *cursor) int64() int64 { return c.fixed(8) }

func (c *cursor) varint() int64 {
	value, n := binary.Varint(c.data)
	if n <= 0 {
		n = -1
	}
	c.take(n)
	return value
}

func (c *cursor) varBytes() []byte {
	if n := c.varint(); n >= 0 {
		return c.take(int(n))
	}
	return nil
}
