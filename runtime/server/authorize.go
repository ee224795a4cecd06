package server

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// securityScheme names tokens in the OpenAPI document.
const securityScheme = "token"

// terms are what a route asks of its caller. The zero value lets in only an
// admin of the whole store.
type terms struct {
	id     string
	needs  wire.Need
	scoped bool
	// uncounted leaves the tenant's rate to the calls that the handler makes.
	uncounted bool
}

func termsOf[R, T any](route wire.Route[R, T]) terms {
	t := terms{id: route.ID, needs: route.Needs, scoped: route.Scoped}
	if route.Of(new(R)).Tenant == nil && !route.Tenantless && t.needs != wire.NeedNothing {
		t.needs = wire.NeedStoreAdmin // Nothing could hold it to the token's tenant.
	}
	return t
}

// strangerKey marks a request that has no valid token, on a route that needs none.
type strangerKey struct{}

// authorize is the one way to a handler. It returns the context to answer in.
func (s *Server) authorize(request *http.Request, t terms) (context.Context, func(), error) {
	ctx, done, err := s.authenticate(request)
	switch {
	case err != nil && t.needs == wire.NeedNothing:
		return context.WithValue(request.Context(), strangerKey{}, true), func() {}, nil
	case err != nil:
		return nil, nil, err
	case t.needs == wire.NeedNothing:
		return ctx, done, nil
	}
	token := runtime.TokenOf(ctx)
	if err = t.check(&token, onSocket(request)); err == nil && !t.uncounted {
		err = s.hosted.CountRequest(ctx)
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
		if !s.hosted.NeedsToken() {
			if err := s.checkOwner(request); err != nil {
				return nil, nil, err
			}
		}
		return s.hosted.Authenticate(request.Context(), "")
	}
	words := strings.Fields(headers[0])
	if len(headers) > 1 || len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return nil, nil, wire.Fail(runtime.ErrUnauthenticated, "the Authorization header must be given once, as Bearer and then the token")
	}
	return s.hosted.Authenticate(request.Context(), words[1])
}

func (t terms) check(token *runtime.Token, socket bool) error {
	switch {
	case t.id == wire.CreateToken.ID && token.ID == "" && !socket:
		return wire.Fail(wire.ErrForbidden, "the first token is made locally: run `memrt token create` on the daemon's data directory, without --server")
	case token.AllTenants:
	case t.needs == wire.NeedStoreAdmin:
		return wire.Fail(wire.ErrForbidden, "%s is for an admin of the whole store, and this token is bound to the tenant %q", t.id, token.Tenant)
	case t.needs != wire.NeedToken && !token.Has(runtime.Right(t.needs.String())):
		return wire.Fail(wire.ErrForbidden, "%s needs the right %q, and this token has %q", t.id, t.needs, token.Rights)
	case len(token.Projects) > 0 && !t.scoped:
		return wire.Fail(wire.ErrForbidden, "%s concerns all of a tenant, and this token is bound to the projects %q", t.id, token.Projects)
	}
	return nil
}

func (t terms) describe(operation *huma.Operation) {
	operation.Extensions = map[string]any{"x-memrt-needs": t.needs.String(), "x-memrt-scoped": t.scoped}
	if t.needs != wire.NeedNothing {
		operation.Security = []map[string][]string{{securityScheme: {t.needs.String()}}}
	}
}

// protect puts a plain handler behind authorize.
func (s *Server) protect(t terms, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, done, err := s.authorize(request, t)
		if err != nil {
			refuse(w, err)
			return
		}
		defer done()
		handler.ServeHTTP(w, request.WithContext(ctx))
	})
}

// confine holds a request to its token's tenant, and to the plugins that serve it.
func (s *Server) confine(ctx context.Context, layout wire.Layout) error {
	if err := bindTenant(ctx, layout); err != nil || runtime.TokenOf(ctx).AllTenants {
		return err
	}
	i := slices.IndexFunc(layout.Path, func(p wire.Param) bool { return p.Name == "plugin" })
	if i < 0 {
		return nil
	}
	plugins, err := s.plugins(ctx)
	names := make([]string, len(plugins))
	for i, p := range plugins {
		names[i] = p.Name
	}
	if name := *layout.Path[i].Value.(*string); err == nil && !slices.Contains(names, name) {
		return wire.Fail(runtime.ErrNotFound, "no plugin %.80q is installed: there are %s", name, strings.Join(names, ", "))
	}
	return err
}

func bindTenant(ctx context.Context, layout wire.Layout) error {
	own := runtime.TokenOf(ctx).Tenant
	if layout.Tenant == nil || own == "" {
		return nil
	}
	if *layout.Tenant != "" && *layout.Tenant != own {
		return wire.Fail(wire.ErrForbidden, "the request names the tenant %.80q, but its token is bound to %q", *layout.Tenant, own)
	}
	*layout.Tenant = own
	return nil
}
