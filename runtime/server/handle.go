package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/inflight"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// input hands the raw request to a handler. Left to itself, huma would read a
// body through float64, and insist on its media type.
type input struct {
	request *http.Request
	writer  *inflight.Exchange
}

func (in *input) Resolve(ctx huma.Context) []error {
	request, writer := humago.Unwrap(ctx)
	in.request, in.writer = request, writer.(*inflight.Exchange)
	return nil
}

// output tells huma the shape of a reply. The exchange is what writes one.
type output[T any] struct {
	Body T
}

// handle answers a route with one method of the store.
func handle[R, T any](r *router, route wire.Route[R, T], method func(context.Context, R) (T, error)) {
	operation := huma.Operation{OperationID: route.ID, Method: route.Method, Path: route.Path, Summary: route.Summary}
	terms := termsOf(route)
	huma.Register(r.api, operation, func(_ context.Context, in *input) (*output[T], error) {
		ctx, done, err := r.authorize(in.request, terms)
		if err != nil {
			return nil, wire.NewProblem(err, route.Appends)
		}
		defer done()
		var request R
		if err := r.read(ctx, in, route.Of(&request)); err != nil {
			return nil, wire.NewProblem(err, route.Appends)
		}
		if route.Waits {
			var cancel context.CancelCauseFunc
			ctx, cancel = context.WithCancelCause(ctx)
			defer cancel(nil)
			defer context.AfterFunc(r.stopping, func() { cancel(errStopped) })()
		}
		err = in.writer.Answer(ctx, route.Repeatable(), func(ctx context.Context) (any, error) {
			return placed(ctx, r, in, route, method, request)
		})
		if err != nil {
			return nil, r.problem(ctx, route.ID, route.Appends, err)
		}
		return nil, nil
	})
	r.describe(route.Method, route.Path, route.Of(new(R)), terms)
}

func (r *router) problem(ctx context.Context, routeID string, appends bool, err error) *wire.Problem {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errStopped):
		err = errStopped
	case errors.Is(cause, runtime.ErrUnauthenticated):
		return wire.NewProblem(cause, false) // A write that had begun may have been stored.
	}
	problem := wire.NewProblem(err, appends)
	if problem.Status == http.StatusInternalServerError && ctx.Err() == nil {
		r.config.Logger.Error("a request failed", "route", routeID, "error", err)
	}
	if problem.Status >= http.StatusInternalServerError && !errors.Is(err, wire.ErrBusy) && !runtime.TokenOf(ctx).AllTenants {
		// The cause may name files, brokers or other tenants.
		problem.Detail, problem.Message = problem.Title+"; an admin of the whole store can see why", ""
	}
	return problem
}

// read fills a request from its path, query, headers and body, and holds it to
// the caller's tenant.
func (r *router) read(ctx context.Context, in *input, layout wire.Layout) error {
	for _, p := range layout.Path {
		*p.Value.(*string) = wire.SegmentName(in.request.PathValue(p.Name))
	}
	if err := in.readQuery(layout); err != nil {
		return err
	}
	if layout.Tenant != nil {
		if err := in.readTenant(layout.Tenant); err != nil {
			return err
		}
	}
	if err := r.confine(ctx, layout); err != nil {
		return err
	}
	if err := in.readContent(layout); err != nil {
		return err
	}
	// The body may name a tenant too, and the token may have ended while it came.
	return cmp.Or(context.Cause(ctx), bindTenant(ctx, layout))
}

func (in *input) readContent(layout wire.Layout) error {
	if layout.Body == nil {
		return in.readNothing()
	}
	data, err := in.readBody(layout.Body.Limit)
	if err != nil {
		return err
	}
	return layout.Body.Decode(data)
}

// readQuery refuses a parameter that it does not know, since a mistyped filter
// would otherwise select everything.
func (in *input) readQuery(layout wire.Layout) error {
	query, err := url.ParseQuery(in.request.URL.RawQuery)
	if err != nil {
		return wire.Fail(runtime.ErrInvalid, "the URL's query is malformed (%.200v); percent-encode its values", err)
	}
	params := queryParams(layout)
	for _, p := range params {
		if err := p.Parse(query[p.Name]); err != nil {
			return err
		}
		delete(query, p.Name)
	}
	if len(query) == 0 {
		return nil
	}
	names := []string{}
	for _, p := range params {
		names = append(names, p.Name)
	}
	return wire.Fail(runtime.ErrInvalid, "there is no parameter %.80q here; this route takes [%s]",
		slices.Min(slices.Collect(maps.Keys(query))), strings.Join(names, ", "))
}

func queryParams(layout wire.Layout) []wire.Param {
	if layout.Tenant == nil {
		return layout.Query
	}
	return append(layout.Query, wire.Param{
		Name: wire.TenantParam, Value: layout.Tenant, Doc: "The tenant, for a name that a header cannot hold.",
	})
}

func (in *input) readTenant(tenant *string) error {
	for _, name := range in.request.Header.Values(wire.TenantHeader) {
		switch {
		case name == "":
			return wire.RefuseEmpty("the header " + wire.TenantHeader)
		case *tenant == "":
			*tenant = name
		case *tenant != name:
			return wire.Fail(runtime.ErrInvalid, "the request names two tenants, %.80q and %.80q; give one", *tenant, name)
		}
	}
	return nil
}

// readNothing takes an empty body or {}, and refuses options that would be ignored.
func (in *input) readNothing() error {
	data, err := in.readBody(wire.Limit{Bytes: 1 << 20, Basis: "this route takes none"})
	if err != nil {
		return err
	}
	if text := strings.Join(strings.Fields(strings.TrimPrefix(string(data), "\ufeff")), ""); !slices.Contains([]string{"", "{}", "null"}, text) {
		return wire.Fail(runtime.ErrInvalid, "this route takes no body; its options go in the URL's query")
	}
	return nil
}

func (in *input) readBody(limit wire.Limit) ([]byte, error) {
	data, err := in.writer.ReadBody(limit.Bytes)
	switch _, past := errors.AsType[*http.MaxBytesError](err); {
	case past:
		return nil, limit.Exceeded()
	case err == nil, errors.Is(err, wire.ErrBusy), errors.Is(err, errStopped):
		return data, err
	}
	return nil, wire.Fail(runtime.ErrInvalid, "the request's body did not arrive whole: %v", err)
}
