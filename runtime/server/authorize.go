package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// strangerKey marks a request that has no valid token, on a route that needs none.
type strangerKey struct{}

// authorize is the one way to a handler. It returns the context to answer in.
// A request that is counted comes off its tenant's rate.
func (s *Server) authorize(request *http.Request, route *wire.Route, counted bool) (context.Context, func(), error) {
	ctx, done, err := s.authenticate(request)
	switch {
	case err != nil && route.Needs == wire.NeedNothing:
		return context.WithValue(request.Context(), strangerKey{}, true), func() {}, nil
	case err != nil:
		return nil, nil, err
	case route.Needs == wire.NeedNothing:
		return ctx, done, nil
	}
	token := runtime.TokenOf(ctx)
	err = checkRights(route, &token, onSocket(request))
	if err == nil && counted {
		err = s.hosted.Access.CountRequest(ctx)
	}
	if err != nil {
		done()
		return nil, nil, err
	}
	if request.Header.Get(wire.RouteHeader) == event.RouteMCP {
		ctx = runtime.ThroughMCP(ctx)
	}
	return ctx, done, nil
}

// authenticate takes the socket's caller for the owner, unless it shows a token.
// Until the store has had one, so is a caller over TCP who is the owner's user.
func (s *Server) authenticate(request *http.Request) (context.Context, func(), error) {
	headers := request.Header.Values("Authorization")
	switch {
	case len(headers) == 0 && onSocket(request):
		return request.Context(), func() {}, nil
	case len(headers) == 0:
		if !s.hosted.Access.NeedsToken() {
			if err := s.checkOwner(request); err != nil {
				return nil, nil, err
			}
		}
		return s.hosted.Access.Authenticate(request.Context(), "")
	}
	words := strings.Fields(headers[0])
	if len(headers) > 1 || len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return nil, nil, fault.New(runtime.ErrUnauthenticated, "the Authorization header must be given once, as Bearer and then the token")
	}
	return s.hosted.Access.Authenticate(request.Context(), words[1])
}

func checkRights(route *wire.Route, token *runtime.Token, socket bool) error {
	switch {
	case route.ID == wire.CreateToken.ID && token.ID == "" && !socket:
		return fault.Forbidden("the first token is made locally: run `memrt token create` on the daemon's data directory, without --server")
	case token.AllTenants:
	case token.Has(runtime.RightMetrics) && route.Needs != wire.NeedMetrics && route.Needs != wire.NeedToken:
		return fault.Forbidden("%s needs another token: this one is for metrics alone", route.ID)
	case route.Needs == wire.NeedStoreAdmin:
		return fault.Forbidden("%s is for an admin of the whole store, and this token is bound to the tenant %q", route.ID, token.Tenant)
	case route.Needs != wire.NeedToken && !token.Has(runtime.Right(route.Needs.String())):
		return fault.Forbidden("%s needs the right %q, and this token has %q", route.ID, route.Needs, token.Rights)
	case len(token.Projects) > 0 && !route.Scoped:
		return fault.Forbidden("%s concerns all of a tenant, and this token is bound to the projects %q", route.ID, token.Projects)
	}
	return nil
}

// protect puts a plain handler behind authorize.
func (s *Server) protect(route *wire.Route, counted bool, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, done, err := s.authorize(request, route, counted)
		if err != nil {
			refuse(w, err)
			return
		}
		defer done()
		handler.ServeHTTP(w, request.WithContext(ctx))
	})
}
