package broker

import (
	"context"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// metadataTTL bounds how long requests go to a former leader: kafka-go refreshes on a timer only.
const metadataTTL = 2 * time.Second

// transport is kafka-go's, and tells its dialer which brokers the cluster has.
type transport struct {
	*kafkago.Transport
	dialer *dialer
	// learntAt is in Unix nanoseconds.
	learntAt atomic.Int64
}

func newTransport(d *dialer, topic string) *transport {
	return &transport{dialer: d, Transport: &kafkago.Transport{
		ClientID: clientID, Dial: d.dial, DialTimeout: dialTimeout, MetadataTTL: metadataTTL, MetadataTopics: []string{topic},
	}}
}

func (t *transport) RoundTrip(ctx context.Context, addr net.Addr, request kafkago.Request) (kafkago.Response, error) {
	if time.Since(time.Unix(0, t.learntAt.Load())) > metadataTTL {
		t.learnBrokers(ctx, addr)
	}
	return t.Transport.RoundTrip(ctx, addr, request)
}

// learnBrokers reads kafka-go's cache, and sends nothing.
func (t *transport) learnBrokers(ctx context.Context, addr net.Addr) {
	response, err := t.Transport.RoundTrip(ctx, addr, &metadata.Request{TopicNames: []string{}})
	if err != nil {
		return
	}
	var addresses []string
	for _, b := range response.(*metadata.Response).Brokers {
		addresses = append(addresses, net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port))))
	}
	t.dialer.learnt.Store(&addresses)
	t.learntAt.Store(time.Now().UnixNano())
}
