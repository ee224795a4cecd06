package broker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/segmentio/kafka-go/protocol/saslauthenticate"
	"github.com/segmentio/kafka-go/protocol/saslhandshake"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"

	"github.com/memrt/memrt/runtime/kafka"
)

func mechanismOf(s kafka.Security) (sasl.Mechanism, error) {
	algorithm := scram.SHA512
	switch s.Mechanism {
	case "":
		return nil, nil
	case kafka.Plain:
		return plain.Mechanism{Username: s.Username, Password: s.Password.Reveal()}, nil
	case kafka.OAuthBearer:
		if s.OAuth.Token == nil {
			return nil, fmt.Errorf("%s needs a source of tokens: set OAuth.Token", kafka.OAuthBearer)
		}
		return bearer(s.OAuth), nil
	case kafka.ScramSHA256:
		algorithm = scram.SHA256
	case kafka.ScramSHA512:
	default:
		return nil, fmt.Errorf("the SASL mechanism must be %s, %s, %s or %s", kafka.Plain, kafka.ScramSHA256, kafka.ScramSHA512, kafka.OAuthBearer)
	}
	mechanism, err := scram.Mechanism(algorithm, s.Username, s.Password.Reveal())
	if err != nil {
		// The library's error quotes the password.
		return nil, errors.New("the user name or password has a character that SCRAM does not allow")
	}
	return mechanism, nil
}

// authenticate returns the life that the broker gives the session, or 0 if it has no end.
func authenticate(ctx context.Context, raw net.Conn, mechanism sasl.Mechanism) (life time.Duration, err error) {
	exchange, message, err := mechanism.Start(ctx)
	if err != nil {
		return 0, err
	}
	conn := protocol.NewConn(raw, clientID)
	deadline, _ := ctx.Deadline()
	if err := errors.Join(conn.SetDeadline(deadline), shakeHands(conn, mechanism.Name())); err != nil {
		return 0, err
	}
	for done := false; !done; {
		response, err := conn.RoundTrip(&saslauthenticate.Request{AuthBytes: message})
		if err != nil {
			return 0, err
		}
		answer := response.(*saslauthenticate.Response)
		if answer.ErrorCode != 0 {
			return 0, fmt.Errorf("%w: %s", kafkago.Error(answer.ErrorCode), answer.ErrorMessage)
		}
		life = time.Duration(min(answer.SessionLifetimeMs, longestLife.Milliseconds())) * time.Millisecond
		if done, message, err = exchange.Next(ctx, answer.AuthBytes); err != nil {
			return 0, err
		}
	}
	return life, conn.SetDeadline(time.Time{})
}

// longestLife keeps the life of a token that never expires from overflowing.
const longestLife = 365 * 24 * time.Hour

func shakeHands(conn *protocol.Conn, mechanism string) error {
	response, err := conn.RoundTrip(new(apiversions.Request))
	if err != nil {
		return err
	}
	versions := map[protocol.ApiKey]int16{}
	for _, api := range response.(*apiversions.Response).ApiKeys {
		key := protocol.ApiKey(api.ApiKey)
		versions[key] = key.SelectVersion(api.MinVersion, api.MaxVersion)
	}
	conn.SetVersions(versions)
	if response, err = conn.RoundTrip(&saslhandshake.Request{Mechanism: mechanism}); err != nil {
		return err
	}
	answer := response.(*saslhandshake.Response)
	switch failure := errorOf(answer.ErrorCode); {
	case failure == nil:
		return nil
	case len(answer.Mechanisms) == 0:
		return fmt.Errorf("the broker takes no SASL at this port: %w", failure)
	default:
		return fmt.Errorf("%w: the broker offers %v", failure, answer.Mechanisms)
	}
}

// bearer is OAUTHBEARER, of RFC 7628.
type bearer kafka.OAuth

func (bearer) Name() string { return "OAUTHBEARER" }

func (b bearer) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	token, err := b.Token(ctx)
	if err != nil {
		return nil, nil, err
	}
	message := fmt.Appendf(nil, "n,,\x01auth=Bearer %s\x01", token.Reveal())
	for _, name := range slices.Sorted(maps.Keys(b.Extensions)) {
		message = fmt.Appendf(message, "%s=%s\x01", name, b.Extensions[name])
	}
	return b, append(message, 1), nil
}

// Next gets nothing from a broker that accepts the token, and its reason from one that does not.
func (bearer) Next(_ context.Context, reason []byte) (done bool, _ []byte, _ error) {
	if len(reason) > 0 {
		return false, nil, fmt.Errorf("%w: the broker says %.200s of the token; check that it has not expired, and its issuer, audience and scope",
			kafkago.SASLAuthenticationFailed, reason)
	}
	return true, nil, nil
}
