package schemaregistry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/memrt/memrt/runtime/internal/codec"
	"github.com/memrt/memrt/runtime/internal/source"
)

const (
	// maxSchemas bounds the cache.
	maxSchemas = 1000
	// A schema that is missing or unusable is asked for again soon, since a retry may follow its repair.
	missFor = time.Second
)

// Decoder turns the records that name a schema into JSON. A schema never changes, so
// one that it has fetched needs the registry no more. It is safe for concurrent use.
type Decoder struct {
	client  *Client
	fetches singleflight.Group

	mu      sync.RWMutex
	schemas map[schemaID]cached
}

// cached has a codec, or else why there is none and until when that stands.
type cached struct {
	codec   codec.Codec
	refusal source.Refusal
	until   time.Time
}

// NewDecoder returns a decoder with an empty cache.
func NewDecoder(client *Client) *Decoder {
	return &Decoder{client: client, schemas: map[schemaID]cached{}}
}

// Decode replaces a record's key and value by JSON, where they name a schema. An error means that the
// registry did not answer. A key that cannot be read is only marked, since the mapping may not need it.
func (d *Decoder) Decode(ctx context.Context, r *source.Record) (*source.Refusal, error) {
	if f, ok := frameOf(r, valueHeader, r.Value); ok {
		value, refusal, err := d.decode(ctx, f)
		if refusal != nil {
			refusal.Reason = "the value " + refusal.Reason
		}
		if value.document == nil {
			return refusal, err
		}
		r.Value, r.Message, r.ValueDecoded = value.document, value.message, true
	}
	if f, ok := frameOf(r, keyHeader, r.Key); ok && !r.KeyDecoded && r.KeyRefusal == nil {
		key, refusal, err := d.decode(ctx, f)
		if key.document == nil {
			r.KeyRefusal = refusal
			return nil, err
		}
		r.Key, r.KeyDecoded = key.document, true
	}
	return nil, nil
}

type decoded struct {
	document []byte
	message  string
}

// decode's refusal continues a sentence that begins "the value" or "the key".
func (d *Decoder) decode(ctx context.Context, f frame) (decoded, *source.Refusal, error) {
	schema, err := d.lookUp(ctx, f.id)
	if err != nil {
		return decoded{}, nil, err
	}
	if schema.codec == nil {
		return decoded{}, new(schema.refusal), nil
	}
	document, message, err := schema.codec.Decode(f.header, f.data)
	if err != nil {
		return decoded{}, &source.Refusal{Reason: fmt.Sprintf("does not fit the registry's schema %s", f.id), Detail: err.Error()}, nil
	}
	return decoded{document, message}, nil, nil
}

func (d *Decoder) lookUp(ctx context.Context, id schemaID) (cached, error) {
	if !id.isPossible() {
		return cached{refusal: unknown(id)}, nil
	}
	d.mu.RLock()
	schema := d.schemas[id]
	d.mu.RUnlock()
	if schema.codec != nil || time.Now().Before(schema.until) {
		return schema, nil
	}
	fetched, err, _ := d.fetches.Do(string(id), func() (any, error) { return d.fetch(ctx, id) })
	return fetched.(cached), err
}

func (d *Decoder) fetch(ctx context.Context, id schemaID) (schema cached, err error) {
	schema.codec, err = d.client.compile(ctx, id.path())
	if unusable, ok := errors.AsType[*UnusableError](err); ok {
		schema.refusal = source.Refusal{Reason: fmt.Sprintf("has the registry's schema %s, which memrt cannot use", id), Detail: fmt.Sprintf("%.500v", unusable)}
	} else if errors.Is(err, ErrNotFound) {
		schema.refusal = unknown(id)
	} else if err != nil {
		return schema, err
	}
	schema.until = time.Now().Add(missFor)
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.schemas) >= maxSchemas {
		d.evict()
	}
	d.schemas[id] = schema
	return schema, nil
}

// unknown keeps the id out of what is stored, since it may really be a piece of the record.
func unknown(id schemaID) source.Refusal {
	return source.Refusal{Reason: "names a schema that the registry does not have", Detail: fmt.Sprintf("its schema id is %s", id)}
}

// evict drops the misses, so that bad records do not cost the good ones their schemas.
func (d *Decoder) evict() {
	maps.DeleteFunc(d.schemas, func(_ schemaID, schema cached) bool { return schema.codec == nil })
	if len(d.schemas) >= maxSchemas {
		clear(d.schemas)
	}
}
