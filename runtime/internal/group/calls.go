package group

import (
	"context"
	"net"
	"strconv"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/syncgroup"
)

// The calls here make up for faults of kafka-go v0.4.51.

// findCoordinator returns the broker that takes a group's heartbeats. kafka-go
// finds it for the group's other calls, but sends a heartbeat to any broker.
func findCoordinator(ctx context.Context, client *kafka.Client, group string) (net.Addr, error) {
	found, err := client.FindCoordinator(ctx, &kafka.FindCoordinatorRequest{Key: group, KeyType: kafka.CoordinatorKeyTypeConsumer})
	if err != nil {
		return nil, err
	}
	if found.Error != nil {
		return nil, found.Error
	}
	return kafka.TCP(net.JoinHostPort(found.Coordinator.Host, strconv.Itoa(found.Coordinator.Port))), nil
}

// heartbeat returns the broker's refusal too. kafka-go reads the reply's two
// fields in the wrong order, which puts the error code in the low half of the
// throttle time, so that its caller would never hear of a rebalance.
func heartbeat(ctx context.Context, client *kafka.Client, request *kafka.HeartbeatRequest) error {
	reply, err := client.Heartbeat(ctx, request)
	if err != nil {
		return err
	}
	if code := int16(reply.Throttle.Milliseconds()); code != 0 {
		return kafka.Error(code)
	}
	return nil
}

// syncGroup returns the broker's refusal too. A refusal has no assignment, which
// kafka-go fails to decode before it looks at the error code.
func syncGroup(ctx context.Context, client kafka.Client, request *kafka.SyncGroupRequest) (*kafka.SyncGroupResponse, error) {
	tap := &syncTap{RoundTripper: client.Transport}
	client.Transport = tap
	synced, err := client.SyncGroup(ctx, request)
	if tap.refusal != nil {
		return nil, tap.refusal
	}
	return synced, err
}

type syncTap struct {
	kafka.RoundTripper
	refusal error
}

func (t *syncTap) RoundTrip(ctx context.Context, address net.Addr, request kafka.Request) (kafka.Response, error) {
	response, err := t.RoundTripper.RoundTrip(ctx, address, request)
	if synced, ok := response.(*syncgroup.Response); ok && synced.ErrorCode != 0 {
		t.refusal = kafka.Error(synced.ErrorCode)
	}
	return response, err
}
