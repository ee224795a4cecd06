package broker

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
)

// identityVersion is the first Metadata with topic ids, from Kafka 2.8. kafka-go stops short of it.
const identityVersion = 10

var errNoIdentity = errors.New("the broker gives the topic no id, which needs Kafka 2.8 or later")

// Identity is what tells a topic from one made later under its name.
type Identity struct {
	ID         string // as Kafka's own tools spell it
	Partitions int
}

// Identify asks a broker, and never a cache. It fails with ErrNoTopic for a topic that does not exist.
func (c *Client) Identify(ctx context.Context) (Identity, error) {
	message, err := c.roundTrip(ctx, identityRequest(c.address.Topic))
	var identity Identity
	if err == nil {
		identity, err = decodeIdentity(message.(identityResponse))
	} else if c.predatesIdentity(ctx) {
		err = errNoIdentity
	}
	if err != nil {
		return Identity{}, c.failed("look up", err)
	}
	return identity, nil
}

// predatesIdentity tells an old broker from one that is going down, since both hang up on the request.
func (c *Client) predatesIdentity(ctx context.Context) bool {
	response, err := c.roundTrip(ctx, new(apiversions.Request))
	return err == nil && slices.ContainsFunc(response.(*apiversions.Response).ApiKeys, func(api apiversions.ApiKeyResponse) bool {
		return protocol.ApiKey(api.ApiKey) == protocol.Metadata && api.MaxVersion < identityVersion
	})
}

type (
	identityRequest  string
	identityResponse []byte
)

func (identityRequest) ApiKey() protocol.ApiKey  { return protocol.Metadata } //nolint:revive // kafka-go's name
func (identityResponse) ApiKey() protocol.ApiKey { return protocol.Metadata } //nolint:revive // kafka-go's name

func (identityRequest) Required(map[protocol.ApiKey]int16) bool { return true }

func (topic identityRequest) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	out := beginRequest(protocol.Metadata, identityVersion)
	out = append(append(out, 0, 2), make([]byte, 16)...) // no tags, one topic, no id
	out = append(binary.AppendUvarint(out, uint64(len(topic)+1)), topic...)
	out = append(out, 0, 0, 0, 0, 0) // no tags, no creation, no lists of rights, no tags
	binary.BigEndian.PutUint32(out, uint32(len(out)-4))
	if _, err := conn.Write(out); err != nil {
		return nil, err
	}
	response, err := readResponse(conn)
	return identityResponse(response), err
}

func decodeIdentity(response identityResponse) (Identity, error) {
	c := flexible{cursor{data: response}}
	c.take(4) // correlation id
	c.skipTags()
	c.take(4) // throttle time
	for brokers := c.length(); brokers > 0 && !c.short; brokers-- {
		c.take(4)          // id
		c.take(c.length()) // host
		c.take(4)          // port
		c.take(c.length()) // rack
		c.skipTags()
	}
	c.take(c.length()) // cluster id
	c.take(4)          // controller
	c.length()         // one topic
	code := c.int16()
	c.take(c.length()) // name
	id := c.take(16)
	c.take(1) // internal
	identity := Identity{base64.RawURLEncoding.EncodeToString(id), c.length()}
	switch {
	case c.short:
		return Identity{}, errMalformed
	case code == 0 && [16]byte(id) == [16]byte{}:
		return Identity{}, errNoIdentity
	}
	return identity, errorOf(code)
}

// flexible reads the types of Kafka's newer messages.
type flexible struct{ cursor }

func (c *flexible) uvarint() int {
	value, n := binary.Uvarint(c.data)
	if n <= 0 {
		n = -1
	}
	c.take(n)
	return int(value)
}

// length is that of a string or an array, and 0 for a null one.
func (c *flexible) length() int { return max(c.uvarint()-1, 0) }

func (c *flexible) skipTags() {
	for tags := c.uvarint(); tags > 0 && !c.short; tags-- {
		c.uvarint()
		c.take(c.uvarint())
	}
}
