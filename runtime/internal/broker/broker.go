// Package broker reads and writes Kafka partitions over kafka-go's transport, without the defaults of its Reader and
// Writer that lose or repeat records. It knows nothing of events, and may import runtime/kafka.
package broker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/compress"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"github.com/memrt/memrt/runtime/kafka"
)

const (
	clientID       = "memrt"
	requestTimeout = 30 * time.Second
	// metadataTTL bounds how long requests go to a former leader: the transport refreshes on a timer only.
	metadataTTL = 2 * time.Second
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

// Client works on one topic. It is safe for concurrent use, and never retries.
type Client struct {
	// API is for the requests that Client has no method for. It reports failures in responses as well as in errors.
	API       *kafkago.Client
	address   kafka.Address
	codec     compress.Compression
	transport *kafkago.Transport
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
	c.transport = &kafkago.Transport{
		ClientID: clientID, TLS: config.Security.TLS, SASL: mechanism,
		MetadataTTL: metadataTTL, MetadataTopics: []string{config.Address.Topic},
	}
	c.API = &kafkago.Client{Addr: kafkago.TCP(config.Address.Brokers...), Timeout: requestTimeout, Transport: c.transport}
	return c, nil
}

func mechanismOf(s kafka.Security) (sasl.Mechanism, error) {
	algorithm := scram.SHA512
	switch s.Mechanism {
	case "":
		return nil, nil
	case kafka.Plain:
		return plain.Mechanism{Username: s.Username, Password: s.Password.Reveal()}, nil
	case kafka.ScramSHA256:
		algorithm = scram.SHA256
	case kafka.ScramSHA512:
	default:
		return nil, fmt.Errorf("the SASL mechanism must be %s, %s or %s", kafka.Plain, kafka.ScramSHA256, kafka.ScramSHA512)
	}
	mechanism, err := scram.Mechanism(algorithm, s.Username, s.Password.Reveal())
	if err != nil {
		// The library's error quotes the password.
		return nil, errors.New("the user name or password has a character that SCRAM does not allow")
	}
	return mechanism, nil
}

// Address returns the topic and its brokers.
func (c *Client) Address() kafka.Address { return c.address }

// Close drops the connections. No call may be running or made later.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Retriable reports whether the same request may succeed later: false only when a broker refused it for good.
func Retriable(err error) bool {
	var code kafkago.Error
	if errors.As(err, &code) {
		return code.Temporary() || code == kafkago.BrokerNotAvailable || code == kafkago.ReplicaNotAvailable
	}
	return true
}

func (c *Client) roundTrip(ctx context.Context, request kafkago.Request) (kafkago.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return c.transport.RoundTrip(ctx, c.API.Addr, request)
}

func (c *Client) failed(doing string, err error) error {
	return fmt.Errorf("%s topic %s at %s: %w", doing, c.address.Topic, strings.Join(c.address.Brokers, ","), err)
}

func errorOf(code int16) error {
	if code == 0 {
		return nil
	}
	return kafkago.Error(code)
}
