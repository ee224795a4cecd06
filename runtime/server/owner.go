package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/peeruser"
)

const ownerOnly = "this store has no tokens, so it answers only the user who owns it"

// userKey holds a func() (int, error) that names the user at the other end of a connection.
type userKey struct{}

// withUser asks the system at most once, and only for a request that has no token.
func withUser(ctx context.Context, conn net.Conn) context.Context {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return ctx
	}
	return context.WithValue(ctx, userKey{}, sync.OnceValues(func() (int, error) { return peeruser.Of(tcp) }))
}

// ownersOf returns the users who need no token: this process's, and if that is
// root, the one whose directory it serves. Root is not one as such, since it runs
// the proxies that carry anyone's connections.
func ownersOf(dir string) []int {
	owners := []int{os.Geteuid()}
	if info, err := os.Stat(dir); err == nil && owners[0] == 0 {
		owners = append(owners, int(info.Sys().(*syscall.Stat_t).Uid))
	}
	return owners
}

// checkOwner refuses a request over TCP unless the system says that an owner made it.
func (s *Server) checkOwner(request *http.Request) error {
	uid, err := 0, errors.ErrUnsupported
	if user, ok := request.Context().Value(userKey{}).(func() (int, error)); ok {
		uid, err = user()
	}
	const remedy = "have the owner run `memrt token create`, and send that token as Authorization: Bearer, or set MEMRT_TOKEN"
	switch {
	case err != nil:
		return fault.New(runtime.ErrUnauthenticated, "%s, and the system cannot say whose connection this is (%v): %s", ownerOnly, err, remedy)
	case !slices.Contains(s.owners, uid):
		return fault.New(runtime.ErrUnauthenticated, "%s, and this connection is that of uid %d: call as the owner, or %s", ownerOnly, uid, remedy)
	}
	return nil
}
