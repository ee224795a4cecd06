package server

import (
	"context"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// router is what a route needs to be registered.
type router struct {
	*Server
	mux *http.ServeMux
	api huma.API
}

// routeGroups holds the routes of the other files, which add to it from init.
var routeGroups []func(*router)

func (s *Server) buildRoutes() http.Handler {
	r := &router{Server: s, mux: http.NewServeMux()}
	r.api = newAPI(r.mux)
	r.addMetrics()
	r.api.UseMiddleware(r.logRequest)
	r.addEvents()
	r.addPlugins()
	for _, add := range routeGroups {
		add(r)
	}

	handle(r, wire.Query, s.store.Query)
	handle(r, wire.Recall, s.store.Recall)
	handle(r, wire.Expand, s.store.Expand)
	handle(r, wire.Context, s.store.Context)
	handle(r, wire.Evaluate, s.store.Evaluate)
	handle(r, wire.Status, tenantsStatus(s.store.Status))
	handle(r, wire.Sync, tenantsStatus(s.store.Sync))
	handle(r, wire.Verify, func(ctx context.Context, _ wire.None) (runtime.Verified, error) { return s.store.Verify(ctx) })
	handle(r, wire.Work, func(ctx context.Context, _ wire.None) (wire.Activity, error) {
		work, err := s.store.Activity(ctx)
		return wire.Activity{Work: work}, err
	})
	handle(r, wire.Health, s.health)
	handle(r, wire.Ready, s.ready)
	handle(r, wire.HandOver, s.handOver)

	r.addDocument()
	r.addMounts()
	return r.mux
}

func (r *router) addEvents() {
	handle(r, wire.AppendOne, func(ctx context.Context, one wire.Single) (event.Ack, error) {
		appended, err := r.append(ctx, one.Tenant, one.Event)
		if err != nil {
			return event.Ack{}, err
		}
		return appended.Events[0], nil
	})
	handle(r, wire.Append, func(ctx context.Context, batch wire.Batch) (runtime.Appended, error) {
		return r.append(ctx, batch.Tenant, batch.Events...)
	})
	handle(r, wire.Events, r.store.Events)
	handle(r, wire.Event, func(ctx context.Context, lookup wire.Lookup) (event.Event, error) {
		return r.store.Event(ctx, lookup.Tenant, lookup.ID)
	})
	handle(r, wire.Remember, r.store.Remember)
}

func (r *router) addPlugins() {
	handle(r, wire.Plugins, func(ctx context.Context, _ wire.None) (wire.PluginList, error) {
		plugins, err := r.plugins(ctx)
		return wire.PluginList{Plugins: plugins}, err
	})
	handle(r, wire.Install, r.store.Install)
	handle(r, wire.Rollback, r.store.Rollback)
	handle(r, wire.Rebuild, r.store.Rebuild)
	handle(r, wire.Remove, r.store.Remove)
	handle(r, wire.Inspect, r.inspect)
	handle(r, wire.PluginLog, r.store.PluginLog)
	handle(r, wire.DeadLetters, r.store.DeadLetters)
	handle(r, wire.Skip, r.store.Skip)
	handle(r, wire.Retry, r.store.Retry)
	handle(r, wire.Diff, r.store.Diff)

	handle(r, wire.Schemas, func(ctx context.Context, _ wire.None) (wire.SchemaList, error) {
		schemas, err := r.store.Schemas(ctx)
		return wire.SchemaList{Schemas: schemas}, err
	})
	handle(r, wire.SetSchema, r.store.SetSchema)
	handle(r, wire.RemoveSchema, r.store.RemoveSchema)
	handle(r, wire.Impact, func(ctx context.Context, change wire.Change) (runtime.Impact, error) {
		return r.store.Impact(ctx, runtime.ImpactRequest{Schemas: change.Schemas, Events: change.Events})
	})
}

// logRequest names the route and not the URL, which may hold ids and names.
func (s *Server) logRequest(ctx huma.Context, next func(huma.Context)) {
	start := time.Now()
	next(ctx)
	s.config.Logger.Debug("answered a request", "route", ctx.Operation().OperationID, "status", ctx.Status(),
		"ms", time.Since(start).Seconds()*1000, "from", ctx.RemoteAddr())
}

func (s *Server) health(ctx context.Context, _ wire.None) (wire.Owner, error) {
	if !runtime.TokenOf(ctx).AllTenants || ctx.Value(strangerKey{}) != nil {
		return wire.Owner{Status: "ok"}, nil
	}
	return wire.Owner{Status: "ok", PID: os.Getpid(), Address: s.address}, nil
}

// ready reads the log, as any call would have to.
func (s *Server) ready(ctx context.Context, _ wire.None) (wire.Owner, error) {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	if _, err := s.store.Limits(ctx, ""); err != nil {
		return wire.Owner{}, wire.Fail(runtime.ErrUnavailable, "the log cannot be read")
	}
	return wire.Owner{Status: "ok"}, nil
}

func (s *Server) handOver(context.Context, wire.None) (wire.None, error) {
	if s.config.HandOver == nil {
		return wire.None{}, wire.Fail(runtime.ErrConflict, "process %d keeps its data directory until it is stopped", os.Getpid())
	}
	s.config.HandOver()
	return wire.None{}, nil
}

// noRoute tells a wrong method from a wrong path.
func (r *router) noRoute(w http.ResponseWriter, request *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		other := *request
		other.Method = method
		if _, pattern := r.mux.Handler(&other); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		refuse(w, wire.Fail(runtime.ErrNotFound, "there is no route %.200q; /openapi.json lists them", request.URL.Path))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	refuse(w, wire.Fail(wire.ErrMethod, "%.200q takes %s, not %.20s", request.URL.Path, strings.Join(allowed, " or "), request.Method))
}
