// Package client makes the calls of a [runtime.Store] against another process:
// a daemon by its URL, or the owner of a data directory by its socket. Errors
// have the kinds and the messages that the store gave them.
//
// It imports the runtime for its types, and the protocol in internal/wire.
package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// The ways in which a call can fail to get an answer. Test for them with [errors.Is].
var (
	// ErrUnreachable means that the call did not begin, so it changed nothing.
	ErrUnreachable = wire.ErrUnreachable
	// ErrBusy means that the server had no room for a large call, which changed nothing.
	ErrBusy = wire.ErrBusy
	// ErrInterrupted means that the call may or may not have taken effect.
	ErrInterrupted = errors.New("the connection was lost")
)

const (
	// greetTimeout bounds a dial, and the whole of [Client.Owner].
	greetTimeout = 10 * time.Second
	// idleTimeout is below the server's, so that the client closes first.
	idleTimeout        = time.Minute
	maxIdleConnections = 64
)

// operations keeps the embedded field private.
type operations = runtime.Operations

// Client is a store in another process, with the methods of a [runtime.Store]. It is safe
// for concurrent use. A call lasts as long as its context allows, and is never repeated
// unless the client is from package owner. A write that names its event by an ID gets a
// missing one before it is sent, as the events of [Client.Append] do.
type Client struct {
	operations
	transport http.RoundTripper
	base      string
	token     string
	// place names the server in errors.
	place string
}

// New returns a client of the daemon at a URL, or at a bare HOST:PORT. The
// token may be empty. It connects at the first call.
func New(server, token string, options ...Option) (*Client, error) {
	if !strings.Contains(server, "://") {
		server = "http://" + server
	}
	u, err := url.Parse(server)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, fault.Invalid("the server must be a URL such as http://127.0.0.1:7733, with no user or query")
	}
	base := strings.TrimRight(u.String(), "/")
	c := &Client{base: base, place: base, token: strings.TrimSpace(token), transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: greetTimeout}).DialContext,
		TLSHandshakeTimeout: greetTimeout,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: maxIdleConnections,
	}}
	c.operations = c.run
	for _, option := range options {
		option(c)
	}
	return c, nil
}

// Option changes how [New] connects.
type Option func(*Client)

// WithRootCAs trusts these authorities in place of the system's, unless nil.
func WithRootCAs(roots *x509.CertPool) Option {
	return func(c *Client) {
		if transport, ok := c.transport.(*http.Transport); ok {
			transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
		}
	}
}

// WithTransport sends every request through a transport of the caller's.
func WithTransport(transport http.RoundTripper) Option {
	return func(c *Client) { c.transport = transport }
}

// ForDir returns a client of whichever process owns a data directory at the
// time of each call.
func ForDir(dir string) (*Client, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("finding the data directory: %w", err)
	}
	c := &Client{base: "http://localhost", place: wire.SocketPath(dir), transport: wire.SocketTransport(dir)}
	c.operations = c.run
	return c, nil
}

// Close drops the client's idle connections. The server goes on. A client from
// package owner also lets go of its directory.
func (c *Client) Close() error {
	if follower, ok := c.transport.(wire.Follower); ok {
		return follower.Close()
	}
	(&http.Client{Transport: c.transport}).CloseIdleConnections()
	return nil
}

// Owner is the process that answers for a store.
type Owner struct {
	PID int
	// Address is the HOST:PORT of a daemon. It is empty for a command that has
	// the store for a while.
	Address string
}

// Owner checks that memrt is there, and gives up after ten seconds.
func (c *Client) Owner(ctx context.Context) (Owner, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, greetTimeout,
		fault.New(ErrUnreachable, "%s did not answer within %s; is memrt serve running there?", c.place, greetTimeout))
	defer cancel()
	owner, err := wire.Health.Call(ctx, c.send, wire.None{})
	return Owner{PID: owner.PID, Address: owner.Address}, err
}

// HandOver asks the owner to close the store as soon as it can, and does not
// wait for that. A daemon refuses with [runtime.ErrConflict].
func (c *Client) HandOver(ctx context.Context) error {
	_, err := wire.HandOver.Call(ctx, c.send, wire.None{})
	return err
}
