package sources

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/source"
)

// mapRecord is the one way from a fetched record to its event. It leaves the record as it was.
// An error is the registry's, and means "try later": the source waits at this record.
func (t *sourceTopic) mapRecord(ctx context.Context, topic source.Topic, fetched *source.Record) (*source.Mapped, *source.Refusal, error) {
	r := *fetched
	t.mapping.DecodeKey(&r)
	if t.decoder != nil {
		if refusal, err := t.decoder.Decode(ctx, &r); refusal != nil || err != nil {
			return nil, refusal, err
		}
	}
	mapped, refusal := t.mapping.Map(topic, &r)
	return mapped, refusal, nil
}
