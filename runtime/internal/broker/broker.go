// Package broker reads and writes Kafka partitions over kafka-go's transport, without the defaults of its Reader and
// Writer that lose or repeat records. It knows nothing of events, and may import runtime/kafka.
package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/compress"

	"github.com/memrt/memrt/runtime/kafka"
)

const (
	clientID       = "memrt"
	requestTimeout = 30 * time.Second
)

// Errors that a caller may test for with errors.Is.
var (
	ErrNoTopic    error = kafkago.UnknownTopicOrPartition
	ErrOutOfRange error = kafkago.OffsetOutOfRange
	ErrTooLarge   error = kafkago.MessageSizeTooLarge
	// ErrUnknownOutcome marks a produce that failed after it was sent: its records may be in the partition.
	ErrUnknownOutcome = errors.New("the outcome is unknown")
)

// Config says which topic a Client serves, and how.
type Config struct {
	Address     kafka.Address
	Security    kafka.Security
	Compression kafka.Compression
}

// Client works on one topic. It is safe for concurrent use, and never retries: see [Insist].
type Client struct {
	// API is for the requests that Client has no method for. It reports failures in responses as well as in errors.
	API       *kafkago.Client
	address   kafka.Address
	codec     compress.Compression
	transport *transport
}

// New returns a client, which connects when it is first used.
func New(config Config) (*Client, error) {
	if len(config.Address.Brokers) == 0 || config.Address.Topic == "" {
		return nil, errors.New("a Kafka address needs a broker and a topic")
	}
	c := &Client{address: config.Address}
	if config.Compression != "" && c.codec.UnmarshalText([]byte(config.Compression)) != nil {
		return nil, fmt.Errorf("%q is not a compression: use none, gzip, snappy, lz4 or zstd", config.Compression)
	}
	mechanism, err := mechanismOf(config.Security)
	if err != nil {
		return nil, err
	}
	c.transport = newTransport(&dialer{tls: config.Security.TLS, mechanism: mechanism, given: config.Address.Brokers}, config.Address.Topic)
	c.API = &kafkago.Client{Addr: anyBroker{}, Timeout: requestTimeout, Transport: c.transport}
	return c, nil
}

// Address returns the topic and its brokers.
func (c *Client) Address() kafka.Address { return c.address }

// Close drops the connections. No call may be running or made later.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Retriable reports whether the same request may succeed later: false only when it was refused for good.
func Retriable(err error) bool {
	var code kafkago.Error
	if errors.As(err, &code) {
		return code.Temporary() || code == kafkago.BrokerNotAvailable || code == kafkago.ReplicaNotAvailable
	}
	return !errors.Is(err, kafka.ErrRefused)
}

func (c *Client) roundTrip(ctx context.Context, request kafkago.Request) (kafkago.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return c.transport.RoundTrip(ctx, c.API.Addr, request)
}

func (c *Client) failed(doing string, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the broker hung up: %w", err)
	}
	return fmt.Errorf("%s topic %s at %s: %w", doing, c.address.Topic, strings.Join(c.address.Brokers, ","), err)
}

func errorOf(code int16) error {
	if code == 0 {
		return nil
	}
	return kafkago.Error(code)
}
