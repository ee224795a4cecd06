package sdk

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/memrt/memrt/sdk/abi"
)

// Call serves one call of the ABI, named by its export. The sandbox and
// package sdktest call it; a plugin has no reason to. The reply is good until the next call.
func (p *Plugin) Call(export string, request []byte) (reply []byte) {
	message, err := abi.Parse(request)
	switch {
	case err != nil:
	case p == nil:
		err = errors.New("no plugin is exported: call sdk.Export from init, because main never runs")
	case p.err != nil:
		err = p.err
	case export == abi.ExportDescribe:
		reply, err = jsonSection(abi.TagManifest, p.manifest)
	case export == abi.ExportApply && isSegmentCall(&message):
		reply, err = p.segmentCall(&message)
	case export == abi.ExportApply:
		reply, err = p.apply(message.Section(abi.TagEvents))
	case export == abi.ExportQuery:
		reply, err = p.query(&message)
	default:
		err = fmt.Errorf("%s is not a call of the ABI", export)
	}
	if err != nil {
		reply = abi.AppendSection(reply, abi.TagError, []byte(err.Error()))
	}
	return reply
}

// apply folds records up to the first that is rejected.
func (p *Plugin) apply(records []byte) (reply []byte, err error) {
	var applied uint32
	for batch := abi.NewReader(records); batch.More(); applied++ {
		p.record = abi.NewReader(batch.Bytes())
		if err = p.fold(&p.record, &p.event); err != nil {
			break
		}
	}
	p.record = abi.Reader{} // It would keep a large request alive.
	var count [4]byte
	binary.LittleEndian.PutUint32(count[:], applied)
	return abi.AppendSection(p.applied[:0], abi.TagApplied, count[:]), err
}

// fold hands one record to its handler. e holds the previous event, whose type
// and entity usually repeat and then need no new string.
func (p *Plugin) fold(r *abi.Reader, e *Event) error {
	read := r.Uint32()
	e.Offset, e.Timestamp, e.RecordedAt = r.Uint64(), r.Time(), r.Time()
	e.ID = string(r.Bytes())
	if eventType := r.Bytes(); string(eventType) != e.Type {
		e.Type = string(eventType)
	}
	if entity := r.Bytes(); string(entity) != e.EntityID {
		e.EntityID = string(entity)
	}
	if r.Err() != nil || uint64(read) >= uint64(len(p.handlers)) {
		return abi.ErrMalformed
	}
	return p.handlers[read](*e, r)
}

func (p *Plugin) query(message *abi.Message) ([]byte, error) {
	name := message.Section(abi.TagQuery)
	answer, ok := p.queries[string(name)]
	if !ok {
		return nil, fmt.Errorf("%s has no query %q", p.manifest.Name, name)
	}
	allow, err := parseAllow(message.Section(abi.TagAllow))
	if err != nil {
		return nil, err
	}
	asOf, err := parseAsOf(message.Section(abi.TagAsOf))
	if err != nil {
		return nil, err
	}
	arguments := abi.NewReader(message.Section(abi.TagArguments))
	result, err := answer(&arguments, allow, asOf)
	if err != nil {
		return nil, err
	}
	if hits, isArm := result.(Hits); isArm {
		if data, ok := hits.encode(); ok {
			return abi.AppendSection(make([]byte, 0, len(data)+8), abi.TagResult, data), nil
		}
	}
	if own, writesItself := result.(interface{ AppendJSON([]byte) []byte }); writesItself {
		data := own.AppendJSON(nil)
		return abi.AppendSection(make([]byte, 0, len(data)+8), abi.TagResult, data), nil
	}
	return jsonSection(abi.TagResult, result)
}

func jsonSection(tag abi.Tag, value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encode the reply: %w", err)
	}
	return abi.AppendSection(make([]byte, 0, len(data)+8), tag, data), nil
}
