// Package server answers for a [runtime.Store] over HTTP: on TCP, and on the
// Unix socket of its data directory. It decides who may make which call, and
// holds no other logic.
//
// It imports the runtime, the client, the protocol in internal/wire, and what
// guards a connection: internal/peeruser and internal/inflight.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/hosting"
	"github.com/memrt/memrt/runtime/internal/inflight"
	"github.com/memrt/memrt/runtime/internal/wire"
)

const (
	readyTimeout = 2 * time.Second
	// lastWords is how long cancelled requests have to say so.
	lastWords = 250 * time.Millisecond
)

var errStopped = fault.New(runtime.ErrClosed, "the server stopped before the request was done")

// Config says where a server listens.
type Config struct {
	// Dir is the store's data directory, whose socket is served. Empty serves none.
	Dir string
	// Listen is a HOST:PORT, where port 0 picks one. Empty serves none. Any but a
	// loopback address needs a store that has had a token, and TLS or PlainHTTP.
	// Until it has had one, only the user who owns the store is answered.
	Listen string
	// TLS, unless nil, is spoken on that address.
	TLS *tls.Config
	// PlainHTTP lets tokens and memories leave the machine unencrypted, as to a
	// proxy that ends TLS on a private network.
	PlainHTTP bool
	// Mounts are served beside the API.
	Mounts []Mount
	// HandOver is called when a daemon asks for the directory, and must not
	// block. If it is nil the daemon is refused.
	HandOver func()
	// Logger is told of failures that are not the caller's.
	Logger *slog.Logger
}

// Server is a store that is being served.
type Server struct {
	store   *runtime.Store
	hosted  hosting.Store
	peers   *peers
	room    *inflight.Room
	config  Config
	owners  []int
	address string
	http    *http.Server
	// routes are built for the first request, which most commands never get.
	routes     func() http.Handler
	socket     *wire.Socket
	dropSocket func() error

	// stopping ends when Shutdown begins, and abort ends base, and so every request.
	base     context.Context
	stopping context.Context
	stop     context.CancelFunc
	abort    context.CancelCauseFunc
	// gate orders the counting of a request and the start of Shutdown.
	gate     sync.RWMutex
	requests sync.WaitGroup
}

// Start serves the store until [Server.Shutdown], which must come before the
// store is closed. Requests are answered once it has returned.
func Start(store *runtime.Store, config Config) (*Server, error) {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	s := &Server{store: store, hosted: hosting.Of(store), peers: newPeers(config.TLS), room: inflight.NewRoom(), config: config, owners: ownersOf(config.Dir)}
	listeners, err := s.listen()
	if err != nil {
		return nil, err
	}
	s.base, s.abort = context.WithCancelCause(context.Background())
	s.stopping, s.stop = context.WithCancel(context.Background())
	// The others of its group take over while its last requests finish.
	context.AfterFunc(s.stopping, store.Leave)
	s.routes = sync.OnceValue(s.buildRoutes)
	s.dropSocket = sync.OnceValue(s.removeSocket)
	s.http = newHTTPServer(s.serve)
	s.http.BaseContext = func(net.Listener) context.Context { return s.base }
	s.http.ErrorLog = slog.NewLogLogger(config.Logger.Handler(), slog.LevelError)
	for _, listener := range listeners {
		go func() {
			if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				config.Logger.Error("no longer accepting connections", "address", listener.Addr(), "error", err)
			}
		}()
	}
	return s, nil
}

func (s *Server) listen() (listeners []net.Listener, err error) {
	if s.config.Listen != "" {
		address, err := s.config.bindable(s.hosted.Access.NeedsToken())
		if err != nil {
			return nil, err
		}
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			return nil, fmt.Errorf("%w; choose another address to listen on", err)
		}
		s.address = tcp.Addr().String()
		if s.config.TLS != nil {
			tcp = tls.NewListener(tcp, s.config.TLS)
		}
		listeners = append(listeners, tcp)
	}
	if s.config.Dir != "" {
		s.socket, err = wire.Listen(wire.SocketPath(s.config.Dir))
		if err != nil {
			for _, listener := range listeners {
				listener.Close()
			}
			return nil, fmt.Errorf("making the socket %s: %w", wire.SocketPath(s.config.Dir), err)
		}
		listeners = append(listeners, s.socket)
	}
	return listeners, nil
}

// Address returns the HOST:PORT that was bound, or "" if Config.Listen was empty.
func (s *Server) Address() string { return s.address }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	admitted := s.admit()
	if admitted {
		defer s.requests.Done()
	}
	exchange := s.room.Begin(w, r)
	defer exchange.End()
	w, r = exchange, exchange.Request
	w.Header().Set(wire.VersionHeader, wire.Version)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if err := s.guard(r); err != nil {
		refuse(w, err)
		return
	}
	if !admitted {
		w.Header().Set("Connection", "close")
		refuse(w, fault.New(wire.ErrUnreachable, "the server is stopping, and did not begin the request"))
		return
	}
	defer s.answerPanic(w, r)
	s.routes().ServeHTTP(w, r)
}

// answerPanic answers where net/http would hang up, which a client would take
// for the death of the server, and so send the request again.
func (s *Server) answerPanic(w http.ResponseWriter, r *http.Request) {
	if cause := recover(); cause != nil {
		s.config.Logger.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
		if s.hosted.Access.NeedsToken() && !onSocket(r) {
			cause = "the server's log has the cause"
		}
		refuse(w, fmt.Errorf("memrt has a bug, and the request panicked: %v", cause))
	}
}

func (s *Server) admit() bool {
	s.gate.RLock()
	defer s.gate.RUnlock()
	if s.stopping.Err() != nil {
		return false
	}
	s.requests.Add(1)
	return true
}

// Shutdown refuses new requests, ends those that are following the log, and
// lets the rest finish until ctx ends. It leaves the store open.
func (s *Server) Shutdown(ctx context.Context) error {
	err := s.dropSocket()
	s.gate.Lock()
	s.stop()
	s.gate.Unlock()

	finished := make(chan struct{})
	go func() {
		s.requests.Wait()
		close(finished)
	}()
	select {
	case <-finished:
	case <-ctx.Done():
	}
	s.abort(errStopped)

	// http.Server would wait five seconds for a connection that has sent nothing.
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
	defer cancel()
	if s.http.Shutdown(brief) != nil {
		s.http.Close()
	}
	s.peers.transport.CloseIdleConnections()
	return err
}

func (s *Server) removeSocket() error {
	if s.socket == nil {
		return nil
	}
	return s.socket.Remove()
}
