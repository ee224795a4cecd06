package server

import (
	"net/http"
	"path"
	"strings"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// router answers the requests that have passed a server's guard.
type router struct {
	*Server
	mux            *http.ServeMux
	services       wire.Services
	requestMetrics requestMetrics
}

// The routes whose replies are not those of an operation.
var (
	metricsRoute  = &wire.Route{ID: "metrics", Pattern: "GET /metrics", Summary: "Read metrics in Prometheus's format", Needs: wire.NeedMetrics}
	documentRoute = &wire.Route{ID: "openapi", Pattern: "GET /openapi.json", Summary: "Read this document", Needs: wire.NeedNothing}
)

func (s *Server) buildRoutes() http.Handler {
	r := &router{Server: s, mux: http.NewServeMux(), services: append(wire.Services{process{s}}, s.hosted.Services...), requestMetrics: newRequestMetrics()}
	for _, endpoint := range wire.Endpoints {
		r.handle(endpoint)
	}
	r.mux.Handle(metricsRoute.Pattern, r.protect(metricsRoute, true, r.metricsHandler()))
	r.mux.Handle(documentRoute.Pattern, r.protect(documentRoute, true, http.HandlerFunc(serveDocument)))
	r.addMounts()
	return r
}

// ServeHTTP does not let the mux redirect a deletion of the id "." to that of all the others.
func (r *router) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if last := path.Base(request.URL.EscapedPath()); request.Method == http.MethodDelete && (last == "." || last == "..") {
		refuse(w, fault.NotFound("there is no route %.200q: write the name %s as =%s", request.URL.Path, last, last))
		return
	}
	r.mux.ServeHTTP(w, request)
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
		refuse(w, fault.NotFound("there is no route %.200q; /openapi.json lists them", request.URL.Path))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	refuse(w, fault.New(wire.ErrMethod, "%.200q takes %s, not %.20s", request.URL.Path, strings.Join(allowed, " or "), request.Method))
}
