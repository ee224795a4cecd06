// Package peeruser asks the system which user of this machine holds the other
// end of a TCP connection. The parsers of each system's answers build
// everywhere, so that they are tested everywhere.
//
// It imports nothing of memrt's.
package peeruser

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"
)

var (
	errNotFound = errors.New("no open socket that this process can see is its other end")
	errLayout   = errors.New("the system describes its sockets in a form that memrt does not know")
)

// ends names a socket. One address is not enough: several users' sockets can
// share a local port while they are connected to different places.
type ends struct {
	local, remote netip.AddrPort
}

func newEnds(local, remote netip.AddrPort) ends {
	plain := func(a netip.AddrPort) netip.AddrPort {
		return netip.AddrPortFrom(a.Addr().Unmap().WithZone(""), a.Port())
	}
	return ends{plain(local), plain(remote)}
}

// Of returns the id of the user whose established socket is the other end of
// conn. It fails rather than guess.
func Of(conn *net.TCPConn) (uid int, err error) {
	here, _ := conn.LocalAddr().(*net.TCPAddr)
	there, _ := conn.RemoteAddr().(*net.TCPAddr)
	uid, err = userOf(newEnds(there.AddrPort(), here.AddrPort()))
	if err != nil {
		return 0, err
	}
	// Once a connection is reset, another user's can take its addresses. That this
	// one is still up shows that the answer was about it.
	if err := checkConnected(conn); err != nil {
		return 0, fmt.Errorf("the connection has ended: %w", err)
	}
	return uid, nil
}

func checkConnected(conn *net.TCPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var unconnected error
	err = raw.Control(func(fd uintptr) { _, unconnected = syscall.Getpeername(int(fd)) })
	return cmp.Or(err, unconnected)
}
