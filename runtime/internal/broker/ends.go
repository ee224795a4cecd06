package broker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
)

// UnknownEnd stands for the end of a partition that did not answer.
const UnknownEnd = -1

const endsVersion = 2 // the first with an isolation level

// Ends is [Client.End] for the first so many partitions, in one request to each leader.
// It returns those that it could get, even along with an error.
func (c *Client) Ends(ctx context.Context, partitions int) ([]int64, error) {
	return c.ends(ctx, partitions, kafkago.ReadCommitted)
}

// HighWatermarks is [Client.Ends], but counts what open transactions hold back.
func (c *Client) HighWatermarks(ctx context.Context, partitions int) ([]int64, error) {
	return c.ends(ctx, partitions, kafkago.ReadUncommitted)
}

func (c *Client) ends(ctx context.Context, partitions int, isolation kafkago.IsolationLevel) ([]int64, error) {
	ends := slices.Repeat([]int64{UnknownEnd}, partitions)
	groups, err := c.byLeader(ctx, partitions)
	errs := make([]error, len(groups))
	var requests sync.WaitGroup
	for i, group := range groups {
		requests.Go(func() { errs[i] = c.listEnds(ctx, group, isolation, ends) })
	}
	requests.Wait()
	if p := slices.Index(ends, UnknownEnd); p >= 0 {
		return ends, c.failed(fmt.Sprintf("list the offsets of partition %d of", p), cmp.Or(err, cmp.Or(errs...), ErrNoTopic))
	}
	return ends, nil
}

func (c *Client) byLeader(ctx context.Context, partitions int) ([][]listoffsets.RequestPartition, error) {
	cached, err := c.API.Metadata(ctx, &kafkago.MetadataRequest{Topics: []string{c.address.Topic}})
	if err != nil {
		return nil, err
	}
	groups := map[kafkago.Broker][]listoffsets.RequestPartition{}
	for _, topic := range cached.Topics {
		for _, p := range topic.Partitions {
			if p.ID < partitions {
				groups[p.Leader] = append(groups[p.Leader], listoffsets.RequestPartition{Partition: int32(p.ID), Timestamp: kafkago.LastOffset})
			}
		}
	}
	return slices.Collect(maps.Values(groups)), nil
}

// listEnds fills in the ends of one leader's partitions.
func (c *Client) listEnds(ctx context.Context, group []listoffsets.RequestPartition, isolation kafkago.IsolationLevel, ends []int64) error {
	message, err := c.roundTrip(ctx, &endsRequest{listoffsets.Request{
		ReplicaID: -1, IsolationLevel: int8(isolation), Topics: []listoffsets.RequestTopic{{Topic: c.address.Topic, Partitions: group}},
	}})
	if err != nil {
		return err
	}
	for _, topic := range message.(*listoffsets.Response).Topics {
		for _, p := range topic.Partitions {
			if p.ErrorCode != 0 {
				err = errorOf(p.ErrorCode)
			} else if p.Partition >= 0 && int(p.Partition) < len(ends) {
				ends[p.Partition] = p.Offset
			}
		}
	}
	return err
}

// endsRequest goes whole to its first partition's leader. kafka-go would send a request for each partition.
type endsRequest struct{ whole listoffsets.Request }

func (*endsRequest) ApiKey() protocol.ApiKey { return protocol.ListOffsets } //nolint:revive // kafka-go's name

func (r *endsRequest) Broker(cluster protocol.Cluster) (protocol.Broker, error) {
	return r.whole.Broker(cluster)
}

func (*endsRequest) Required(map[protocol.ApiKey]int16) bool { return true }

func (r *endsRequest) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	if err := protocol.WriteRequest(conn, endsVersion, 0, clientID, &r.whole); err != nil {
		return nil, err
	}
	_, response, err := protocol.ReadResponse(conn, protocol.ListOffsets, endsVersion)
	return response, err
}
