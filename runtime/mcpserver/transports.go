package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memrt/memrt/runtime/server"
)

// followEvery is how soon a client on streams hears of a plugin's install or removal.
const followEvery = 2 * time.Second

// Serve answers one client on a pair of streams, until it hangs up or ctx ends.
// Each call gets its memory from reach, so the handshake waits for none.
func Serve(ctx context.Context, in io.Reader, out io.Writer, reach func(context.Context) (Memory, error), options Options) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	o := newOffer(options, reach, true)
	o.server.AddReceivingMiddleware(endingWith(ctx))
	if len(options.Plugins) > 0 {
		following.Go(func() {
			for ctx.Err() == nil {
				if err := o.followPlugins(ctx); err != nil {
					o.Logger.Debug("cannot follow the plugins", "error", err)
				}
				select {
				case <-ctx.Done():
				case <-time.After(followEvery):
				}
			}
		})
	}
	err := o.server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: leftOpen{out}})
	if ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type leftOpen struct{ io.Writer }

func (leftOpen) Close() error { return nil }

// endingWith ends the calls that the SDK would let run on.
func endingWith(life context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(life, cancel)()
			return next(ctx, method, request)
		}
	}
}

// Mount serves the tools at /mcp, for [server.Config.Mounts]. It keeps no session,
// so any daemon of a cluster can take any request. Each call is made with the
// request's credentials, and the URL's "project" takes the place of Options.Project.
func Mount(options Options) server.Mount {
	return server.Mount{Pattern: "/mcp", Handler: func(front *server.Server) http.Handler {
		handler := mcp.NewStreamableHTTPHandler(func(request *http.Request) *mcp.Server {
			own, memory := options, front.Client(request)
			own.Project, own.Workspace = cmp.Or(request.URL.Query().Get("project"), own.Project), nil
			o := newOffer(own, func(context.Context) (Memory, error) { return memory, nil }, false)
			o.server.AddReceivingMiddleware(endingWith(request.Context()))
			return o.server
		}, &mcp.StreamableHTTPOptions{
			Stateless: true, JSONResponse: true,
			// The server has checked Host, and knows when a proxy's name is safe.
			DisableLocalhostProtection: true,
		})
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			for _, name := range []string{"project", "tenant"} {
				if slices.Contains(request.URL.Query()[name], "") {
					http.Error(w, "the parameter "+name+" is empty: give a name, or leave it out", http.StatusBadRequest)
					return
				}
			}
			handler.ServeHTTP(w, request)
		})
	}}
}
