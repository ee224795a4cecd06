package erasure

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/abi"
)

// Written is an event of a plan that is not one of the runtime's own. Those, such as
// vectors and the record of what a session was told, come by themselves at any time.
type Written struct {
	Offset uint64
	// Derived means that it was not asked for, and goes with one that was.
	Derived bool
}

func (p *Plan) note(e *event.Event) {
	if !strings.HasPrefix(e.Type, abi.ReservedPrefix) {
		p.written = append(p.written, Written{Offset: e.Offset, Derived: p.Selected > 0})
	}
}

// Written returns them in the order that they were found.
func (p *Plan) Written() []Written { return p.written }

// Digest is the same for two plans that take the same [Written] events. It tells nothing of their content.
func (p *Plan) Digest() string {
	offsets := make([]uint64, len(p.written))
	for i, e := range p.written {
		offsets[i] = e.Offset
	}
	slices.Sort(offsets)
	named := []byte(p.tenant)
	for _, offset := range offsets {
		named = binary.BigEndian.AppendUint64(named, offset)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(named))
}
