package inflight

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

const (
	// A handler that reads a body itself is taken to gather up to gatheredBytes of
	// it on the heap, where growth and garbage multiply them by heapFactor.
	gatheredBytes = 4 << 20
	heapFactor    = 4
)

// body is a request's body. Its first freeBytes are read with no claim, so a
// client has to send that much before it holds any room.
type body struct {
	request *http.Request
	// inProcess means that the body is in memory, under the claim of the request that made it.
	inProcess bool
	claim     claim
	// claimBytes is what Read claims, once it is past freeBytes.
	claimBytes int64
	claimed    bool
	readBytes  int64
	failure    error
}

func (b *body) Read(into []byte) (int, error) {
	if b.failure == nil && b.readBytes >= freeBytes && !b.claimed && !b.inProcess {
		b.claimed = true
		wanted := cmp.Or(b.claimBytes, heapFactor*b.mostBytes(gatheredBytes))
		b.failure = b.claim.await(b.request.Context(), wanted, time.Now().Add(maxRoomWait))
	}
	if b.failure != nil {
		return 0, b.failure
	}
	if !b.claimed && !b.inProcess {
		into = into[:min(int64(len(into)), freeBytes-b.readBytes)]
	}
	n, err := b.claim.pace.step(func() (int, error) { return b.request.Body.Read(into) })
	b.readBytes += int64(n)
	b.failure = err
	if err == nil {
		b.claim.pace.arm() // net/http reads on if the handler does not.
	}
	return n, err
}

func (b *body) Close() error { return b.request.Body.Close() }

// mostBytes is the body's length, or limitBytes if that is less or none is given.
func (b *body) mostBytes(limitBytes int64) int64 {
	if b.request.ContentLength < 0 {
		return limitBytes
	}
	return min(b.request.ContentLength, limitBytes)
}

// ReadBody returns the whole body, whose room is held until the handler returns.
// One that is past limitBytes gives an [*http.MaxBytesError], unread if it says so.
func (x *Exchange) ReadBody(limitBytes int64) ([]byte, error) {
	b := &x.body
	if b.request.ContentLength > limitBytes {
		return nil, &http.MaxBytesError{Limit: limitBytes}
	}
	// The claim is for all of it at once: bodies that each held a part could fill
	// the pool with none of them able to finish.
	b.claimBytes = b.mostBytes(limitBytes)
	source := http.MaxBytesReader(x.ResponseWriter, x.Request.Body, limitBytes)
	head, err := io.ReadAll(io.LimitReader(source, freeBytes+1))
	if err != nil || len(head) <= freeBytes {
		return head, err
	}
	gather := gatherInMemory
	if b.claimBytes > bodyPoolBytes {
		gather = gatherInFile
	}
	data, err := gather(io.MultiReader(bytes.NewReader(head), source), b.claimBytes)
	if !b.inProcess {
		b.claim.set(int64(len(data)))
	}
	return data, err
}

func gatherInMemory(source io.Reader, mostBytes int64) ([]byte, error) {
	gathered, err := newBuffer(int(mostBytes) + 1) // The read that finds the end needs room too.
	if err != nil {
		return nil, err
	}
	defer gathered.free()
	for filled := 0; ; {
		n, err := source.Read(gathered[filled:])
		filled += n
		if err == io.EOF {
			return bytes.Clone(gathered[:filled]), nil
		} else if err != nil {
			return nil, err
		}
	}
}

// gatherInFile keeps a body that is larger than the pool out of memory until it is whole.
func gatherInFile(source io.Reader, _ int64) ([]byte, error) {
	file, err := os.CreateTemp("", "memrt-body-")
	if err != nil {
		return nil, fmt.Errorf("making a file for it: %w", err)
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil {
		return nil, err
	}
	sizeBytes, err := io.Copy(file, source)
	if err != nil {
		return nil, err
	}
	data := make([]byte, sizeBytes)
	_, err = file.ReadAt(data, 0)
	return data, err
}
