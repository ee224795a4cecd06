package sources

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/schemaregistry"
	"github.com/memrt/memrt/runtime/internal/source"
)

const (
	// sourceWorkers bounds a source's requests under way, and so its memory.
	sourceWorkers = 8
	// sourceTimeout bounds a request, so that one dead broker does not stop the others' partitions.
	sourceTimeout = 10 * time.Second
)

// sourceTopic reads a source's topic. It knows nothing of a store.
type sourceTopic struct {
	name    string
	mapping *source.Mapping
	client  *broker.Client
	// decoder is nil if the source has no registry.
	decoder *schemaregistry.Decoder
}

func openSourceTopic(options SourceOptions) (*sourceTopic, error) {
	mapping, err := options.mapping()
	if err != nil {
		return nil, fault.Invalid("%w", err)
	}
	var decoder *schemaregistry.Decoder
	if options.Registry != nil {
		registry, err := schemaregistry.New(options.Registry)
		if err != nil {
			return nil, fault.Invalid("the source %s: %w", options.name(), err)
		}
		decoder = schemaregistry.NewDecoder(registry)
	}
	client, err := broker.New(broker.Config{Address: options.Address, Security: options.Security})
	if err != nil {
		return nil, fault.Invalid("the source %s: %w", options.name(), err)
	}
	return &sourceTopic{name: options.name(), mapping: mapping, client: client, decoder: decoder}, nil
}

// caller is who the topic's events are written by.
func (t *sourceTopic) caller() access.Caller {
	return access.Caller{Name: "source:" + t.name, Projects: t.mapping.Projects, Origins: t.mapping.Origins, Sources: t.mapping.Sources}
}

func (t *sourceTopic) identify(ctx context.Context) (_ source.Topic, partitions int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	identity, err := t.client.Identify(ctx)
	if errors.Is(err, broker.ErrNoTopic) {
		err = fmt.Errorf("there is no topic at %s", t.client.Address())
	}
	return source.Topic{Name: t.client.Address().Topic, ID: identity.ID}, identity.Partitions, err
}

// eachPartition calls do for every partition, and returns the first failure.
func eachPartition(partitions int, do func(partition int) error) error {
	var group errgroup.Group
	group.SetLimit(sourceWorkers)
	for partition := range partitions {
		group.Go(func() error { return do(partition) })
	}
	return group.Wait()
}

// unknownEnd is the end of a partition that did not answer.
const unknownEnd = -1

// ends returns how far each partition can be read, even along with an error.
func (t *sourceTopic) ends(ctx context.Context, partitions int) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	ends := make([]int64, partitions)
	return ends, eachPartition(partitions, func(p int) (err error) {
		if ends[p], err = t.client.End(ctx, p); err != nil {
			ends[p] = unknownEnd
		}
		return err
	})
}

// starts resolves the mapping's start position.
func (t *sourceTopic) starts(ctx context.Context, partitions int) ([]int64, error) {
	starts, err := t.ends(ctx, partitions)
	if err != nil || t.mapping.Start.Latest {
		return starts, err
	}
	return starts, eachPartition(partitions, func(p int) (err error) {
		if t.mapping.Start.Time.IsZero() {
			starts[p], err = t.client.Start(ctx, p)
			return err
		}
		// Below zero, Kafka would take the time for a request of another kind.
		offset, err := t.client.OffsetAt(ctx, p, max(t.mapping.Start.Time.UnixMilli(), 0))
		if offset >= 0 {
			starts[p] = offset
		}
		return err
	})
}

// sourcePage is the committed records from an offset up to next.
type sourcePage struct {
	records []source.Record
	next    int64
	// lost means that the broker has deleted the whole stretch.
	lost bool
}

// fetch reads a partition of one life of the topic.
func (t *sourceTopic) fetch(ctx context.Context, topic source.Topic, partition int, from int64) (page sourcePage, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 3*sourceTimeout)
	defer cancel()
	fetched, err := t.client.Fetch(ctx, partition, from, 0)
	if errors.Is(err, broker.ErrOutOfRange) {
		if start, errStart := t.client.Start(ctx, partition); errStart == nil && start > from {
			fetched.Next, page.lost, err = start, true, nil
		}
	}
	if err != nil {
		return page, err
	}
	// A fetch goes by name, so only a look afterwards says whose records these are.
	if now, _, err := t.identify(ctx); err != nil {
		return page, err
	} else if now != topic {
		return page, fmt.Errorf("the topic %s has been deleted and created again", topic.Name)
	}
	page.next, page.records = fetched.Next, make([]source.Record, len(fetched.Records))
	for i, r := range fetched.Records {
		page.records[i] = source.Record{Partition: partition, Offset: r.Offset, Key: r.Key, Value: r.Value}
		if r.Time.UnixMilli() > 0 {
			page.records[i].Time = r.Time.UTC()
		}
		for _, h := range r.Headers {
			page.records[i].Headers = append(page.records[i].Headers, source.Header{Name: h.Key, Value: h.Value})
		}
	}
	return page, nil
}

func lostLetter(topic source.Topic, partition int, from, next int64, reason string) source.Letter {
	return source.Letter{
		TopicID: topic.ID, Partition: partition, Offset: from, Last: next - 1,
		Records: uint64(next - from), Kind: source.KindLost, Reason: reason,
	}
}

const (
	lostToRetention  = "the broker deleted these offsets, by retention or on request, before they were known to be admitted"
	lostToTruncation = "the partition lost these offsets after they were read, so records that it stores there anew are not admitted"
)
