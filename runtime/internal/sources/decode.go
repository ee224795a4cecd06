package sources

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/source"
)

// decoder turns a record's key and value into JSON, before the mapping sees them. It
// is safe for concurrent use.
type decoder interface {
	// Decode replaces r.Key or r.Value by compact, valid JSON in a slice of its own, and
	// sets r.KeyDecoded or r.ValueDecoded. What it leaves alone is read as usual.
	//
	// A refusal makes the record a dead letter. An error means "try later": the source
	// waits at this record, and shows the error to its operator.
	Decode(ctx context.Context, topic string, r *source.Record) (*source.Refusal, error)
}

// mapRecord is the one way from a fetched record to its event. It leaves the record as it was.
func (t *sourceTopic) mapRecord(ctx context.Context, topic source.Topic, r source.Record) (*source.Mapped, *source.Refusal, error) {
	if t.decoder != nil {
		if refusal, err := t.decoder.Decode(ctx, topic.Name, &r); refusal != nil || err != nil {
			return nil, refusal, err
		}
	}
	mapped, refusal := t.mapping.Map(topic, &r)
	return mapped, refusal, nil
}
