package server

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/internal/inflight"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Mount is a handler that is served beside the API, behind the same guards, and
// with the same bounds on a client that stalls.
type Mount struct {
	// Pattern is as for [http.ServeMux]. "/" gets every GET that no route takes,
	// outside /api/.
	Pattern string
	// Public serves it to anyone, as suits static pages. Otherwise it needs a
	// token wherever the API does, and its request ends with that token.
	Public bool
	// Handler is called once, for the first request. What it returns reaches the
	// store through [Server.Client], which checks each call's rights.
	Handler func(*Server) http.Handler
}

// addMounts comes after the routes, and answers whatever is left.
func (r *router) addMounts() {
	front := http.Handler(http.HandlerFunc(r.noRoute))
	for _, mount := range r.config.Mounts {
		route := &wire.Route{ID: mount.Pattern, Needs: wire.NeedToken, Scoped: true}
		if mount.Public {
			route.Needs = wire.NeedNothing
		}
		// The tenant's rate is left to the calls that the handler makes.
		handler := r.protect(route, false, mount.Handler(r.Server))
		if mount.Pattern == "/" {
			front = handler
		} else {
			r.mux.Handle(mount.Pattern, handler)
		}
	}
	r.mux.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		if (request.Method == http.MethodGet || request.Method == http.MethodHead) && !strings.HasPrefix(request.URL.Path, "/api/") {
			front.ServeHTTP(w, request)
			return
		}
		r.noRoute(w, request)
	})
}

// Client returns a client that calls this server in process, with no more rights
// than a request that the server has received. It may outlive that request: the
// token is checked at each call. A call that names no tenant gets the request's.
func (s *Server) Client(request *http.Request) *client.Client {
	came := request.Context()
	base := context.WithValue(s.base, http.LocalAddrContextKey, came.Value(http.LocalAddrContextKey))
	base = context.WithValue(base, userKey{}, came.Value(userKey{}))
	transport := &inProcess{server: s, header: request.Header.Clone(), base: inflight.Within(base, request)}
	c, _ := client.New("http://localhost", "", client.WithTransport(transport)) // That URL is valid.
	return c
}

// inProcess is a transport with one request's credentials.
type inProcess struct {
	server *Server
	header http.Header
	// base has the address that the request came in on, and the user that it came from.
	base context.Context
}

func (t *inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	// The call's context lends its end, and none of its values: they could hold a caller.
	ctx, cancel := context.WithCancel(t.base)
	defer cancel()
	defer context.AfterFunc(request.Context(), cancel)()

	inner := request.Clone(ctx)
	if inner.Body == nil {
		inner.Body = http.NoBody
	}
	defer inner.Body.Close()
	inner.Header["Authorization"] = t.header.Values("Authorization")
	if tenant := t.header.Get(wire.TenantHeader); tenant != "" && !inner.URL.Query().Has(wire.TenantParam) {
		inner.Header.Set(wire.TenantHeader, tenant)
	}
	if users := t.header[wire.UserHeader]; users != nil {
		inner.Header[wire.UserHeader] = users
	}
	reply := &recorder{header: http.Header{}, status: http.StatusOK}
	t.server.serve(reply, inner)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: reply.status, Header: reply.header, Body: io.NopCloser(&reply.Buffer), Request: request}, nil
}

// recorder keeps a reply in memory.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
