package broker

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/segmentio/kafka-go/protocol"
)

// This file frames the requests and responses that do not go through kafka-go's own codec.

var errMalformed = errors.New("the broker's answer is malformed")

// beginRequest returns a request's header, after four bytes that are kept for its size.
func beginRequest(key protocol.ApiKey, version uint16) []byte {
	be := binary.BigEndian
	header := be.AppendUint16(be.AppendUint16(make([]byte, 4, 128), uint16(key)), version)
	return appendString(be.AppendUint32(header, 0), clientID)
}

func appendString(out []byte, text string) []byte {
	return append(binary.BigEndian.AppendUint16(out, uint16(len(text))), text...)
}

func readResponse(conn io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxBatchBytes {
		return nil, fmt.Errorf("the broker's answer is over %d MiB", maxBatchBytes>>20)
	}
	response := make([]byte, size)
	_, err := io.ReadFull(conn, response)
	return response, err
}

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
