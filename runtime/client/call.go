package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// maxReplyBytes is far past any reply, and stops one that never ends.
const maxReplyBytes = 1 << 30

// run is the [wire.Runner] behind each of the store's methods.
func (c *Client) run(ctx context.Context, endpoint wire.Endpoint, call wire.Call) (reply any, err error) {
	if call.NewID != nil && *call.NewID == "" {
		*call.NewID = event.NewID()
		defer func() { clearDuplicate(reply) }()
	}
	follower, ok := c.transport.(wire.Follower)
	if !ok {
		return c.send(ctx, endpoint, call)
	}
	reply = endpoint.NewReply()
	err = follower.Try(ctx, endpoint.Route, call.Layout, func(ctx context.Context, local wire.Services) (err error) {
		if local != nil {
			reply, err = call.Run(ctx, local)
		} else {
			reply, err = c.send(ctx, endpoint, call)
		}
		return err
	})
	return reply, err
}

// clearDuplicate is for a reply to a request whose id was made here. Only an attempt
// whose answer was lost can have stored that, so to the caller it is no duplicate.
func clearDuplicate(reply any) {
	if duplicate := reflect.ValueOf(reply).Elem().FieldByName("Duplicate"); duplicate.IsValid() {
		duplicate.SetBool(false)
	}
}

// send makes one attempt over HTTP.
func (c *Client) send(ctx context.Context, endpoint wire.Endpoint, call wire.Call) (any, error) {
	reply := endpoint.NewReply()
	if err := endpoint.Prepare(call.Layout); err != nil {
		return reply, err
	}
	data, err := c.exchange(ctx, endpoint.Route, call.Layout)
	if err != nil {
		return reply, err
	}
	if err := json.Unmarshal(data, wire.ReplyBody(reply)); err != nil {
		return reply, fmt.Errorf("reading the answer of %s to %s: %w", c.place, endpoint.ID, err)
	}
	return reply, nil
}

// exchange returns the body of a reply that is not a problem. It goes straight
// to the transport, so no redirect can lead events or the token elsewhere.
func (c *Client) exchange(ctx context.Context, route *wire.Route, layout wire.Layout) ([]byte, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	request, err := c.newRequest(httptrace.WithClientTrace(ctx, trace), route, layout)
	if err != nil {
		return nil, err
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, c.noAnswer(ctx, connected.Load(), err)
	}
	defer response.Body.Close()

	switch version := response.Header.Get(wire.VersionHeader); version {
	case wire.Version:
	case "":
		if response.StatusCode == http.StatusBadRequest && response.TLS == nil {
			return nil, fmt.Errorf("%s is not a memrt server, or else speaks TLS: it answered 400 Bad Request; check the address, or try https://", c.place)
		}
		return nil, fmt.Errorf("%s is not a memrt server: it answered %d %s; check the address",
			c.place, response.StatusCode, http.StatusText(response.StatusCode))
	default:
		return nil, fmt.Errorf("%s speaks version %.20q of memrt's API, and this program version %s; upgrade the older", c.place, version, wire.Version)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, c.noAnswer(ctx, true, err)
	}
	if response.StatusCode == http.StatusOK {
		return data, nil
	}
	var problem wire.Problem
	if json.Unmarshal(data, &problem) != nil || problem.Type == "" {
		return nil, fmt.Errorf("%s answered %d %s", c.place, response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil, problem.Err()
}

func (c *Client) newRequest(ctx context.Context, route *wire.Route, layout wire.Layout) (*http.Request, error) {
	var body []byte
	if layout.Body != nil {
		var err error
		if body, err = layout.Body.Encode(); err != nil {
			return nil, err
		}
		if int64(len(body)) > layout.Body.Limit.Bytes {
			return nil, layout.Body.Limit.Exceeded()
		}
	}
	method, path := route.Split()
	request, err := http.NewRequestWithContext(ctx, method, c.base+target(path, layout), bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("making a request to %s: %w", c.place, err)
	}
	if len(body) > 0 {
		request.Header.Set("Content-Type", layout.Body.ContentType())
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if layout.Tenant != nil {
		wire.SetUser(ctx, request.Header)
	}
	if layout.Extension != nil {
		request.Header.Set(wire.PreferHeader, wire.Minimal)
	}
	if runtime.IsThroughMCP(ctx) {
		request.Header.Set(wire.RouteHeader, event.RouteMCP)
	}
	return request, nil
}

// target fills in a route's path and adds its query. The tenant goes there too,
// since a header cannot hold every name.
func target(path string, layout wire.Layout) string {
	for _, p := range layout.Path {
		path = strings.Replace(path, "{"+p.Name+"}", wire.EscapeSegment(*p.Value.(*string)), 1)
	}
	query := url.Values{}
	if layout.Tenant != nil && *layout.Tenant != "" {
		query.Set(wire.TenantParam, *layout.Tenant)
	}
	for _, p := range layout.Query {
		query[p.Name] = p.Format()
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

func (c *Client) noAnswer(ctx context.Context, connected bool, err error) error {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, ErrUnreachable):
		return cause
	case cause != nil:
		return ctx.Err()
	case connected:
		return fmt.Errorf("%w: %s gave no whole answer (%w)", ErrInterrupted, c.place, err)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w at %s (%w); if its certificate is from a private CA, name that with --ca-file", ErrUnreachable, c.place, err)
	default:
		return fmt.Errorf("%w at %s (%w); is memrt serve running there?", ErrUnreachable, c.place, err)
	}
}
