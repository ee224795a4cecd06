package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go/sasl"
)

const (
	connectTimeout = 3 * time.Second
	// dialTimeout covers TLS and SASL too, and trying several brokers.
	dialTimeout = 5 * time.Second
)

// anyBroker is the address of a cluster, for requests that any of its brokers can answer.
type anyBroker struct{}

func (anyBroker) Network() string { return "cluster" }
func (anyBroker) String() string  { return "any:0" }

// A dialer makes the transport's connections. It does TLS and SASL itself, since
// kafka-go ignores the lifetime that a broker gives a session.
type dialer struct {
	tls       *tls.Config
	mechanism sasl.Mechanism
	// given are the brokers of the address, and learnt those that the cluster last listed.
	given  []string
	learnt atomic.Pointer[[]string]
}

func (d *dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if network != (anyBroker{}).Network() {
		return d.open(ctx, address)
	}
	// The learnt ones let a client find a new leader when every broker that it was given is down.
	addresses := shuffled(d.given)
	if learnt := d.learnt.Load(); learnt != nil {
		addresses = append(addresses, slices.DeleteFunc(shuffled(*learnt), func(a string) bool { return slices.Contains(d.given, a) })...)
	}
	var first error
	for _, address := range addresses {
		conn, err := d.open(ctx, address)
		if err == nil || !Retriable(err) {
			return conn, err
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

func shuffled(list []string) []string {
	list = slices.Clone(list)
	rand.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func (d *dialer) open(ctx context.Context, address string) (net.Conn, error) {
	s, err := d.begin(ctx, address)
	switch {
	case err != nil:
		return nil, err
	case s.ends.IsZero():
		return s.Conn, nil
	}
	return &renewing{session: s, dialer: d, address: address}, nil
}

// A session is an authenticated connection. A broker hangs up on a request that comes after its end.
type session struct {
	net.Conn
	// These are zero if it has no end.
	renewAt, ends time.Time
}

func (d *dialer) begin(ctx context.Context, address string) (s session, err error) {
	plain := &net.Dialer{Timeout: connectTimeout}
	if d.tls == nil {
		s.Conn, err = plain.DialContext(ctx, "tcp", address)
	} else {
		s.Conn, err = (&tls.Dialer{NetDialer: plain, Config: d.tls}).DialContext(ctx, "tcp", address)
	}
	if err != nil || d.mechanism == nil {
		return s, err
	}
	began := time.Now()
	life, err := authenticate(ctx, s.Conn, d.mechanism)
	if err != nil {
		_ = s.Close() // The failure says more.
		return session{}, fmt.Errorf("authenticate by %s: %w", strings.ToLower(d.mechanism.Name()), err)
	}
	if life > 0 {
		s.renewAt, s.ends = time.Now().Add(life/2), began.Add(life)
	}
	return s, nil
}

// errUnsent marks a request of which nothing was written.
var errUnsent = errors.New("the session with the broker has ended")

// renewing is a connection that moves to a new session between two requests, from half
// the old one's life on. The transport uses it from one goroutine at a time, and reads
// each answer before it writes the next request.
type renewing struct {
	session
	dialer   *dialer
	address  string
	deadline time.Time
	// asking means that a request has begun, and its answer has not.
	asking bool
}

func (c *renewing) SetDeadline(t time.Time) error {
	c.deadline = t
	return c.Conn.SetDeadline(t)
}

func (c *renewing) Read(to []byte) (int, error) {
	c.asking = false
	return c.Conn.Read(to)
}

func (c *renewing) Write(data []byte) (int, error) {
	if !c.asking && !c.ends.IsZero() && time.Now().After(c.renewAt) {
		if err := c.renew(); err != nil {
			return 0, err
		}
	}
	c.asking = true
	return c.Conn.Write(data)
}

// renew keeps the old session while that lasts, if there is no new one to be had.
func (c *renewing) renew() error {
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	next, err := c.dialer.begin(ctx, c.address)
	if err == nil {
		_ = c.Close() // It has nothing in flight.
		c.session = next
		return c.SetDeadline(c.deadline)
	}
	left := time.Until(c.ends)
	if left <= 0 {
		return fmt.Errorf("%w: %w", errUnsent, err)
	}
	c.renewAt = time.Now().Add(left / 2)
	return nil
}
