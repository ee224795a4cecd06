package peeruser

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"testing"
)

func TestNetlinkAndProcAgree(t *testing.T) {
	for name, lookUp := range map[string]func(ends) (int, error){"netlink": askNetlink, "proc": searchProc} {
		t.Run(name, func(t *testing.T) {
			eachFamily(t, func(t *testing.T, client, _ *net.TCPConn) {
				socket := between(client.LocalAddr().String(), client.RemoteAddr().String())
				if uid, err := lookUp(socket); uid != os.Geteuid() || err != nil {
					t.Errorf("got %d and %v, want %d", uid, err, os.Geteuid())
				}
				elsewhere := netip.AddrPortFrom(socket.remote.Addr(), 1)
				client.Close()
				for what, other := range map[string]ends{"closed": socket, "listening": {socket.remote, elsewhere}} {
					if uid, err := lookUp(other); !errors.Is(err, errNotFound) {
						t.Errorf("a %s socket: got %d and %v", what, uid, err)
					}
				}
			})
		})
	}
}
