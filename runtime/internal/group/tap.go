package group

import (
	"context"
	"net"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/syncgroup"
)

// syncTap keeps the error code of one SyncGroup call.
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
