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
