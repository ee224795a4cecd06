package server

import (
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// router is what a route needs to be registered.
type router struct {
	*Server
	mux *http.ServeMux
	api huma.API
}

func (s *Server) buildRoutes() http.Handler {
	r := &router{Server: s, mux: http.NewServeMux()}
	r.api = newAPI(r.mux)
	r.addMetrics()
	r.api.UseMiddleware(r.logRequest)
	r.addEvents()
	r.addRecall()
	r.addClaims()
	r.addErasure()
	r.addPlugins()
	r.addSources()
	r.addArchive()
	r.addAccess()
	r.addOperations()
	r.addDocument()
	r.addMounts()
	return r.mux
}

// logRequest names the route and not the URL, which may hold ids and names.
func (s *Server) logRequest(ctx huma.Context, next func(huma.Context)) {
	start := time.Now()
	next(ctx)
	s.config.Logger.Debug("answered a request", "route", ctx.Operation().OperationID, "status", ctx.Status(),
		"ms", time.Since(start).Seconds()*1000, "from", ctx.RemoteAddr())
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
