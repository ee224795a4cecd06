package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/meter"
	"github.com/memrt/memrt/runtime/internal/wire"
)

const (
	// forwardedHeader marks a request that has made its one hop. A client that
	// sets it is answered by the daemon that it asked, which any daemon can do.
	forwardedHeader = "Memrt-Forwarded"
	// answeredHeader names the daemon that answered a forwarded request.
	answeredHeader = "Memrt-Answered-By"

	// deposedGrace is how long a daemon that has lost a tenant has to finish a request.
	deposedGrace = 5 * time.Second
	// maxPeerReplyBytes is far past any reply, and stops one that never ends.
	maxPeerReplyBytes = 1 << 30
)

// errDeposed ends the wait for a daemon that the group has given up on.
var errDeposed = errors.New("it no longer has the tenant")

// forward has a better placed daemon answer a request: its tenant's owner, or else
// a standby. It reports false if the request is left to this one.
func (r *router) forward(ctx context.Context, in *input, route *wire.Route, layout wire.Layout) (reply json.RawMessage, answered bool, err error) {
	// The socket's callers have no token to pass on.
	if layout.Tenant == nil || onSocket(in.request) || in.request.Header.Get(forwardedHeader) != "" {
		return nil, false, nil
	}
	_, tenant, err := route.Locate(ctx, layout)
	if err != nil {
		return nil, true, err
	}
	if events := layout.Appended(); tenant == "" && len(events) > 0 {
		tenant = events[0].TenantID
	}
	for _, peer := range r.hosted.Cluster.Peers(tenant) {
		call := peerCall{r, in, layout, peer, tenant, route.Needs == wire.NeedRead}
		if answered, err := call.try(ctx, &reply); answered {
			return reply, true, err
		}
	}
	return nil, false, nil
}

// peerCall is one attempt to have a peer answer.
type peerCall struct {
	*router
	in           *input
	layout       wire.Layout
	peer, tenant string
	// reads means that the request changes nothing, so it may be made twice.
	reads bool
}

// try reports false if the request is still to be answered, by someone else.
func (c peerCall) try(ctx context.Context, reply *json.RawMessage) (answered bool, err error) {
	request, ok := c.request()
	if !ok || c.peers.isResting(c.peer) {
		c.peers.missed.Add(1)
		return false, nil
	}
	began, err := c.exchange(ctx, request, reply)
	problem, refused := errors.AsType[*wire.Problem](err)
	if refused {
		err = problem.Err()
		// A daemon that another user runs does not know this one's owner.
		stranger := errors.Is(err, runtime.ErrUnauthenticated) && runtime.TokenOf(ctx).ID == ""
		began = !errors.Is(err, wire.ErrUnreachable) && !stranger
	}
	switch {
	case ctx.Err() != nil:
		return true, context.Cause(ctx)
	case err == nil, refused && began && (!c.reads || !errors.Is(err, runtime.ErrClosed)):
		c.peers.answered.Add(1)
		if runtime.TokenOf(ctx).AllTenants {
			c.in.writer.Header().Set(answeredHeader, c.peer)
		}
		return true, err
	}
	c.peers.missed.Add(1)
	isNews := c.peers.rest(c.peer)
	if isNews {
		c.config.Logger.Warn("a daemon did not answer, so its tenants are served elsewhere", "daemon", c.peer, "error", err)
	}
	if began && !c.reads {
		return true, fault.New(runtime.ErrOutcomeUnknown,
			"the daemon at %s took the request and gave no answer (%v), so it may have taken effect; events sent again with the same ids are stored once", c.peer, err)
	}
	return false, nil
}

// request returns the request as the peer is to get it, with the caller's
// credentials, or false if it must not or cannot be sent there.
func (c peerCall) request() (_ *http.Request, ok bool) {
	if c.config.TLS != nil && !strings.HasPrefix(c.peer, "https://") {
		return nil, false
	}
	came, body := c.in.request, []byte(nil)
	if c.layout.Body != nil {
		var err error
		body, err = c.layout.Body.Encode()
		if err != nil || int64(len(body)) > c.layout.Body.Limit.Bytes {
			return nil, false
		}
	}
	query := came.URL.Query()
	if *c.layout.Tenant != "" {
		query.Set(wire.TenantParam, *c.layout.Tenant)
	}
	request, err := http.NewRequest(came.Method, c.peer+came.URL.EscapedPath()+"?"+query.Encode(), bytes.NewReader(body)) //nolint:noctx // exchange gives it one.
	if err != nil {
		return nil, false
	}
	request.Header = http.Header{"Authorization": came.Header["Authorization"], wire.RouteHeader: came.Header[wire.RouteHeader], forwardedHeader: {"1"}}
	request.Header[wire.UserHeader] = came.Header[wire.UserHeader]
	request.Header[wire.PreferHeader] = came.Header[wire.PreferHeader]
	if len(body) > 0 {
		request.Header.Set("Content-Type", c.layout.Body.ContentType())
		if !c.reads {
			// A kept connection may be to a daemon that has just gone. Holding the
			// body back until it is asked for proves that the write did not begin.
			request.Header.Set("Expect", "100-continue")
		}
	}
	return request, true
}

// exchange gives a refusal as a *wire.Problem. It goes straight to the transport,
// so no redirect can lead the token elsewhere.
func (c peerCall) exchange(ctx context.Context, request *http.Request, reply *json.RawMessage) (began bool, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go c.watch(ctx, cancel)
	var sent atomic.Bool
	trace := &httptrace.ClientTrace{Got100Continue: func() { sent.Store(true) }}
	if request.Header.Get("Expect") == "" {
		trace.GotConn = func(httptrace.GotConnInfo) { sent.Store(true) }
	}
	response, err := c.peers.transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err != nil {
		return sent.Load(), cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	if response.Header.Get(wire.VersionHeader) != wire.Version {
		// Such as a proxy before the peer, which may have passed the request on.
		return true, errors.New("it answered " + response.Status + ", and not as this memrt does")
	}
	if err := meter.Add(ctx, response.ContentLength); err != nil {
		return true, err
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxPeerReplyBytes))
	if err != nil {
		return true, err
	}
	if response.StatusCode == http.StatusOK {
		return true, json.Unmarshal(data, reply)
	}
	problem := new(wire.Problem)
	if err := json.Unmarshal(data, problem); err != nil {
		return true, err
	}
	return true, problem
}

// watch ends a call to a peer that hangs. The request itself has no deadline,
// since a sync may rightly take long, so the group's verdict stands in for one.
func (c peerCall) watch(ctx context.Context, cancel context.CancelCauseFunc) {
	wasDeposed := false
	for {
		select {
		case <-time.After(deposedGrace):
		case <-ctx.Done():
			return
		}
		deposed := !slices.Contains(c.hosted.Cluster.Peers(c.tenant), c.peer)
		if wasDeposed && deposed {
			cancel(errDeposed)
		}
		wasDeposed = deposed
	}
}
