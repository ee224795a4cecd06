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
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/inflight"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// input is a request to an operation, and the way to answer it.
type input struct {
	request *http.Request
	writer  *inflight.Exchange
}

// handle serves an operation. Its log names the route and not the URL, which may hold ids and names.
func (r *router) handle(endpoint wire.Endpoint) {
	r.mux.HandleFunc(endpoint.Pattern, func(w http.ResponseWriter, request *http.Request) {
		start, status := time.Now(), http.StatusOK
		if problem := r.answer(endpoint.Route, endpoint.NewCall(), &input{request, w.(*inflight.Exchange)}); problem != nil {
			status = problem.Status
			writeProblem(w, problem)
		}
		took := time.Since(start)
		r.requestMetrics.observe(endpoint.ID, status, took)
		r.config.Logger.Debug("answered a request", "route", endpoint.ID, "status", status, "ms", took.Seconds()*1000, "from", request.RemoteAddr)
	})
}

// answer writes the reply, or else returns the problem.
func (r *router) answer(route *wire.Route, call wire.Call, in *input) *wire.Problem {
	ctx, done, err := r.authorize(in.request, route, true)
	if err != nil {
		return wire.NewProblem(err, route.Appends)
	}
	defer done()
	if ctx, err = wire.ReadUser(ctx, in.request.Header); err != nil {
		return wire.NewProblem(err, route.Appends)
	}
	if err := r.read(ctx, in, call.Layout); err != nil {
		return wire.NewProblem(err, route.Appends)
	}
	if call.Extension != nil {
		ctx = wire.ReadPreference(ctx, in.request.Header)
	}
	if route.Waits {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(r.stopping, func() { cancel(errStopped) })()
	}
	err = in.writer.Answer(ctx, route.Reads() && !route.NoRestart, func(ctx context.Context) (any, error) {
		if reply, answered, err := r.forward(ctx, in, route, call.Layout); answered {
			return reply, err
		}
		return r.run(ctx, route, call)
	})
	if err != nil {
		return r.problem(ctx, route, err)
	}
	return nil
}

// run answers from this daemon's store, once that knows what the others have set up.
func (r *router) run(ctx context.Context, route *wire.Route, call wire.Call) (any, error) {
	if route.Needs != wire.NeedNothing {
		r.hosted.Setup.KeepCurrent(ctx)
		if err := context.Cause(ctx); err != nil {
			return nil, err // Another daemon may have revoked the token.
		}
	}
	token := runtime.TokenOf(ctx)
	if err := confineEvents(token, call.Appended()); err != nil {
		return nil, err
	}
	reply, err := call.Run(ctx, r.services)
	confineReply(token, reply)
	return wire.ReplyBody(reply), err
}

func (r *router) problem(ctx context.Context, route *wire.Route, err error) *wire.Problem {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errStopped):
		err = errStopped
	case errors.Is(cause, runtime.ErrUnauthenticated):
		return wire.NewProblem(cause, false) // A write that had begun may have been stored.
	}
	problem := wire.NewProblem(err, route.Appends)
	if problem.Status == http.StatusInternalServerError && ctx.Err() == nil {
		r.config.Logger.Error("a request failed", "route", route.ID, "error", err)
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
		return fault.Invalid("the URL's query is malformed (%.200v); percent-encode its values", err)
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
	return fault.Invalid("there is no parameter %.80q here; this route takes [%s]",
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
			return fault.Invalid("the request names two tenants, %.80q and %.80q; give one", *tenant, name)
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
		return fault.Invalid("this route takes no body; its options go in the URL's query")
	}
	return nil
}

func (in *input) readBody(limit wire.Limit) ([]byte, error) {
	data, err := in.writer.ReadBody(limit.Bytes)
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, limit.Exceeded()
	case err == nil, errors.Is(err, wire.ErrBusy), errors.Is(err, errStopped):
		return data, err
	}
	return nil, fault.Invalid("the request's body did not arrive whole: %v", err)
}
