package sdktest

import (
	"encoding/binary"
	"errors"

	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

// NextRange starts a fresh plugin on the events that follow those given so far, to be
// sealed and then loaded. The offsets and the texts of nodes go on from there.
func (p *Projection) NextRange(fresh *sdk.Plugin) *Projection {
	p.t.Helper()
	next := New(p.t, fresh)
	next.position = p.position
	return next
}

// Seal returns the segment of all that the plugin has folded, or fails the test.
// The host seals only a fresh plugin that has folded one range, and then drops it.
func (p *Projection) Seal() []byte {
	p.t.Helper()
	reply, err := p.applySection(abi.TagSeal, nil)
	if err != nil {
		p.t.Fatalf("seal: %v", err)
	}
	return reply.Section(abi.TagSegment)
}

// Load hands the plugin a segment, and returns why it refuses it.
func (p *Projection) Load(segment []byte) error {
	_, err := p.applySection(abi.TagSegment, segment)
	return err
}

func (p *Projection) applySection(tag abi.Tag, content []byte) (abi.Message, error) {
	reply, err := abi.Parse(p.plugin.Call(abi.ExportApply, abi.AppendSection(nil, tag, content)))
	if refusal := reply.Section(abi.TagError); refusal != nil {
		err = errors.New(string(refusal))
	}
	return reply, err
}

// AsOf returns the same plugin, for queries about the log up to an offset. They
// must take an sdk.AsOf.
func (p *Projection) AsOf(offset uint64) *Projection {
	past := *p
	past.asOf = abi.AppendSection(nil, abi.TagAsOf, binary.LittleEndian.AppendUint64(nil, offset))
	return &past
}
