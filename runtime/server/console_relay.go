package server

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/inflight"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// relayPrefix tells the page that a token dies with its command, and so may be shared among tabs.
const relayPrefix = "console_"

// Relay serves the console on loopback for a data directory, and passes the
// page's calls to the directory's socket. There they count as the owner's, so
// the relay takes only the console's own calls, and only with a token of its own.
type Relay struct {
	// Address is the HOST:PORT that was bound.
	Address string
	// Token is random, and is worth nothing once the relay is closed.
	Token string

	http   *http.Server
	routes *http.ServeMux
	room   *inflight.Room
}

// StartRelay listens on a free port until [Relay.Close]. It calls reach before
// each call that it passes on, to see to it that the directory has an owner.
func StartRelay(dir string, reach func(context.Context) error) (*Relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listening for the console: %w", err)
	}
	relay := &Relay{Address: listener.Addr().String(), Token: relayPrefix + rand.Text(), routes: http.NewServeMux(), room: inflight.NewRoom()}
	socket := socketProxy(dir)
	pass := func(w http.ResponseWriter, r *http.Request) {
		if err := reach(r.Context()); err != nil {
			refuse(w, err)
			return
		}
		socket.ServeHTTP(w, r)
	}
	for _, endpoint := range wire.Endpoints {
		if endpoint.Console {
			relay.routes.HandleFunc(endpoint.Pattern, pass)
		}
	}
	relay.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, fault.Forbidden("memrt console passes on only the console's own calls; run memrt serve for the whole API"))
	})
	relay.http = newHTTPServer(relay.serve)
	go func() { _ = relay.http.Serve(listener) }() // It ends only with Close.
	return relay, nil
}

// Close drops the listener and its connections.
func (relay *Relay) Close() error { return relay.http.Close() }

func (relay *Relay) serve(w http.ResponseWriter, r *http.Request) {
	exchange := relay.room.Begin(w, r)
	defer exchange.End()
	w, r = exchange, exchange.Request
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	switch origin := r.Header.Get("Origin"); {
	case r.Host != relay.Address || origin != "" && origin != "http://"+relay.Address:
		refuse(w, fault.Forbidden("only the page at http://%s may call this console", relay.Address))
	case r.Method == http.MethodGet && !strings.HasPrefix(r.URL.Path, "/api/"):
		serveConsole(w, r)
	case subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+relay.Token)) != 1:
		w.Header().Set("Memrt-Relay", "1") // The page must not ask for a token of the store.
		refuse(w, fault.New(runtime.ErrUnauthenticated, "this console takes only its own token; open the link that memrt console printed"))
	default:
		relay.routes.ServeHTTP(w, r)
	}
}

func socketProxy(dir string) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "localhost"
			r.Out.Header.Del("Authorization")
		},
		Transport: wire.SocketTransport(dir),
		ErrorLog:  slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, fault.New(wire.ErrUnreachable, "the store's owner did not answer (%v); try again", err))
		},
	}
}
