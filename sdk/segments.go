package sdk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/memrt/memrt/sdk/abi"
)

// Segments has the host store a plugin's state in pieces, each for one range of
// the log, and not as an image of its memory. Forgetting an event then folds
// only that event's range again.
//
// The host folds a range in a fresh instance, and calls seal for all that it has
// folded. It hands the segments to load in the order of the log. load may keep
// and change the bytes. An error must have changed nothing.
//
// The plugin promises that loading a segment gives the same answers as folding
// its range, after any earlier loads and folds, and that whether it rejects an
// event does not depend on earlier events.
func Segments(p *Plugin, seal func() []byte, load func(segment []byte) error) {
	switch {
	case seal == nil || load == nil:
		p.refuse("Segments", errors.New("it needs both seal and load"))
	case p.manifest.Segments:
		p.refuse("Segments", errors.New("a plugin declares its segments once"))
	default:
		p.manifest.Segments, p.seal, p.load = true, seal, load
	}
}

// isSegmentCall reports whether an apply seals or loads, in place of folding.
func isSegmentCall(message *abi.Message) bool {
	return message.Section(abi.TagSeal) != nil || message.Section(abi.TagSegment) != nil
}

func (p *Plugin) segmentCall(message *abi.Message) (reply []byte, err error) {
	reply = abi.AppendSection(nil, abi.TagApplied, make([]byte, 4))
	switch {
	case !p.manifest.Segments:
		return reply, fmt.Errorf("%s does not declare segments", p.manifest.Name)
	case message.Section(abi.TagSeal) != nil:
		return abi.AppendSection(reply, abi.TagSegment, p.seal()), nil
	default:
		return reply, p.load(message.Section(abi.TagSegment))
	}
}

// AsOf is the moment that a query asks about. A query whose arguments have a
// field of this type promises to answer as if the log ended there, so the host
// asks the present state and replays nothing. Its zero value is the present.
type AsOf struct {
	offset uint64
	past   bool
}

// Offset returns the last offset that the answer may depend on. For the present
// it is the largest uint64.
func (a AsOf) Offset() uint64 {
	if !a.past {
		return math.MaxUint64
	}
	return a.offset
}

func parseAsOf(data []byte) (AsOf, error) {
	switch {
	case data == nil:
		return AsOf{}, nil
	case len(data) != 8:
		return AsOf{}, fmt.Errorf("the as-of section has %d bytes, not 8", len(data))
	}
	return AsOf{binary.LittleEndian.Uint64(data), true}, nil
}
