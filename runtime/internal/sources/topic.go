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

// ends returns how far each partition can be read, even along with an error.
func (t *sourceTopic) ends(ctx context.Context, partitions int) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	return t.client.Ends(ctx, partitions)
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
