package peeruser

import (
	"io"
	"net"
	"os"
	"testing"
)

// eachFamily gives a test both ends of a connection over IPv4, and of one over IPv6.
func eachFamily(t *testing.T, test func(t *testing.T, client, accepted *net.TCPConn)) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(host)})
			if err != nil {
				t.Skip(err)
			}
			defer listener.Close()
			client, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			accepted, err := listener.AcceptTCP()
			if err != nil {
				t.Fatal(err)
			}
			defer accepted.Close()
			test(t, client, accepted)
		})
	}
}

func TestOnlyAnOpenConnectionHasAUser(t *testing.T) {
	eachFamily(t, func(t *testing.T, client, accepted *net.TCPConn) {
		if uid, err := Of(accepted); uid != os.Geteuid() || err != nil {
			t.Errorf("got %d and %v, want %d", uid, err, os.Geteuid())
		}
		client.Close()
		_, _ = io.Copy(io.Discard, accepted)
		if uid, err := Of(accepted); err == nil {
			t.Errorf("a closed socket was said to be user %d's", uid)
		}
	})
}

func TestAResetConnectionIsNotConnected(t *testing.T) {
	eachFamily(t, func(t *testing.T, client, accepted *net.TCPConn) {
		_ = client.SetLinger(0)
		client.Close()
		_, _ = io.Copy(io.Discard, accepted)
		if checkConnected(accepted) == nil {
			t.Error("it passed for connected, though its addresses are free for another")
		}
	})
}
