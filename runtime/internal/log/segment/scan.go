package segment

import (
	"bytes"
	"slices"
)

const scanWindowBytes = 256 << 10

// A scanner parses the frames of a segment, from a position up to a limit.
type scanner struct {
	segment   *segment
	keys      *identity
	at, limit int64
	// head returns the last offset that a tenant has before the next frame.
	head func(tenant string) uint64
	// syncedBytes is the highest mark among the frames so far.
	syncedBytes int64

	window   []byte
	windowAt int64
	// entries are those of the last frame. The next one overwrites them.
	entries []entry
}

// peek returns at least n bytes from a position, or all that lie before the
// limit. Positions must not go back.
func (sc *scanner) peek(at, n int64) ([]byte, error) {
	if min(at+n, sc.limit) > sc.windowAt+int64(len(sc.window)) {
		size := int(min(max(n, scanWindowBytes), sc.limit-at))
		sc.window, sc.windowAt = slices.Grow(sc.window[:0], size)[:size], at
		if err := sc.segment.readAt(sc.window, at); err != nil {
			return nil, err
		}
	}
	return sc.window[at-sc.windowAt:], nil
}

// run visits each frame, and stops at the limit or before the first frame that
// is not whole. Whether that one is torn or damaged is for the caller to say.
func (sc *scanner) run(visit func(frame) error) error {
	for sc.at < sc.limit {
		data, err := sc.peek(sc.at, frameHeaderBytes)
		if err != nil {
			return err
		}
		header, ok := sc.segment.decodeFrameHeader(data, sc.at)
		size := frameHeaderBytes + header.bodyBytes
		if !ok || sc.at+size > sc.limit {
			return nil
		}
		if data, err = sc.peek(sc.at, size); err != nil {
			return err
		}
		body := data[frameHeaderBytes:size]
		if checksum(body) != header.bodyChecksum {
			return nil
		}
		f, ok := sc.segment.decodeFrameBody(body, sc.at, sc.head, sc.keys, sc.entries[:0])
		if !ok {
			// No torn write has a right checksum.
			return sc.segment.damage(sc.at, "the frame has malformed records or offsets out of order")
		}
		sc.at, sc.entries = f.end, f.entries
		sc.syncedBytes = max(sc.syncedBytes, header.syncedBytes)
		if err := visit(f); err != nil {
			return err
		}
	}
	return nil
}

func (sc *scanner) badFrame() error {
	return sc.segment.damage(sc.at, "the frame fails its checksum")
}

// checkTail looks at what follows the last whole frame. If a later header says
// that the file had been synced past that point, no crash explains the bad
// frame. Otherwise the tail is torn, or blank if it has only zeros.
func (sc *scanner) checkTail() (blank bool, err error) {
	blank = true
	for at := sc.at; at < sc.limit; {
		data, err := sc.peek(at, 2*frameHeaderBytes)
		if err != nil {
			return false, err
		}
		blank = blank && bytes.Count(data, []byte{0}) == len(data)
		for _, header := range sc.segment.headersIn(data, at) {
			if header.syncedBytes > sc.at {
				return false, sc.badFrame()
			}
		}
		at += int64(len(data))
		if at < sc.limit {
			at -= frameHeaderBytes // A header may straddle two windows.
		}
	}
	return blank, nil
}
