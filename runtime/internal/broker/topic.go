package broker

import (
	"context"
	"errors"
	"fmt"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
)

// Metadata describes a topic and its cluster.
type Metadata struct {
	Brokers    int
	Partitions int
	Replicas   int // of the partition that has the fewest
}

// Metadata is at most a few seconds old while a broker answers, and the last that was seen while none does.
// It fails with ErrNoTopic for a topic that does not exist, and still fills in the cluster's part.
func (c *Client) Metadata(ctx context.Context) (Metadata, error) {
	response, err := c.API.Metadata(ctx, &kafkago.MetadataRequest{Topics: []string{c.address.Topic}})
	if err != nil {
		return Metadata{}, c.failed("look up", err)
	}
	topic := response.Topics[0]
	m := Metadata{Brokers: len(response.Brokers), Partitions: len(topic.Partitions)}
	if topic.Error != nil {
		return m, c.failed("look up", topic.Error)
	}
	for i, partition := range topic.Partitions {
		if i == 0 || len(partition.Replicas) < m.Replicas {
			m.Replicas = len(partition.Replicas)
		}
	}
	return m, nil
}

// Create makes the topic, and does nothing if it exists.
func (c *Client) Create(ctx context.Context, partitions, replicas int, settings map[string]string) error {
	topic := kafkago.TopicConfig{Topic: c.address.Topic, NumPartitions: partitions, ReplicationFactor: replicas}
	for name, value := range settings {
		topic.ConfigEntries = append(topic.ConfigEntries, kafkago.ConfigEntry{ConfigName: name, ConfigValue: value})
	}
	response, err := c.API.CreateTopics(ctx, &kafkago.CreateTopicsRequest{Topics: []kafkago.TopicConfig{topic}})
	if err == nil {
		err = response.Errors[topic.Topic]
	}
	if err != nil && !errors.Is(err, kafkago.TopicAlreadyExists) {
		return c.failed("create", err)
	}
	return nil
}

// RefusesSettings reports whether a cluster would not create a topic because of the settings that were asked for.
func RefusesSettings(err error) bool {
	return errors.Is(err, kafkago.PolicyViolation) || errors.Is(err, kafkago.InvalidConfiguration)
}

// Settings returns the topic's configuration, defaults included.
func (c *Client) Settings(ctx context.Context) (map[string]string, error) {
	response, err := c.API.DescribeConfigs(ctx, &kafkago.DescribeConfigsRequest{
		Resources: []kafkago.DescribeConfigRequestResource{{ResourceType: kafkago.ResourceTypeTopic, ResourceName: c.address.Topic}},
	})
	if err != nil {
		return nil, c.failed("read the settings of", err)
	}
	settings := map[string]string{}
	for _, resource := range response.Resources {
		if resource.Error != nil {
			return nil, c.failed("read the settings of", resource.Error)
		}
		for _, entry := range resource.ConfigEntries {
			settings[entry.ConfigName] = entry.ConfigValue
		}
	}
	return settings, nil
}

// Start returns the first offset that retention has left in a partition.
func (c *Client) Start(ctx context.Context, partition int) (int64, error) {
	return c.OffsetAt(ctx, partition, kafkago.FirstOffset)
}

// End returns the offset up to which a partition can be read: its high watermark, or the start of an open transaction.
func (c *Client) End(ctx context.Context, partition int) (int64, error) {
	return c.OffsetAt(ctx, partition, kafkago.LastOffset)
}

// OffsetAt returns the offset of the first record at or after a time, or -1 if there is none.
func (c *Client) OffsetAt(ctx context.Context, partition int, unixMs int64) (int64, error) {
	message, err := c.roundTrip(ctx, &listoffsets.Request{
		ReplicaID: -1, IsolationLevel: int8(kafkago.ReadCommitted),
		Topics: []listoffsets.RequestTopic{{
			Topic:      c.address.Topic,
			Partitions: []listoffsets.RequestPartition{{Partition: int32(partition), CurrentLeaderEpoch: -1, Timestamp: unixMs}},
		}},
	})
	if err == nil {
		err = ErrNoTopic
		for _, topic := range message.(*listoffsets.Response).Topics {
			for _, p := range topic.Partitions {
				if err = errorOf(p.ErrorCode); err == nil {
					return p.Offset, nil
				}
			}
		}
	}
	return 0, c.failed(fmt.Sprintf("list the offsets of partition %d of", partition), err)
}
